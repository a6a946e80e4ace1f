"""Contrast, names and focus order, by axe-core and by the Tab key."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR
from annotation.projects import catalogue
from pages import labeller
from pages.shell.screens import SCREENS
from rncrf.text.labels import ASPECT, BOTH, Labels, QuadConfidence
from tests.annotation.crew import Crew
from tests.browser.bench import KINDLY, NOT_WARM, ONION_SOUP, SOUP, STAFF, WARM, queue, task
from tests.browser.labeller import Labeller
from tests.browser.navigation import go_to
from tests.browser.test_labelling_quads import QUADS, SOUP_QUAD, STAFF_QUAD, suggesting

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
THEMES = Path(__file__).parents[2] / ".streamlit" / "config.toml"
CHECK = """async (within) => {
  const standard = axe.getRules(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]);
  const rules = [...standard.map(rule => rule.ruleId), "tabindex", "aria-dialog-name"];
  const {violations} = await axe.run(within, {runOnly: rules, resultTypes: ["violations"]});
  const describe = (id, node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`;
  return violations.flatMap(({id, nodes}) => nodes.map(node => describe(id, node)));
}"""

pytestmark = pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed: npm ci")


def violations(page, within="main"):
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=AXE)
    return page.evaluate(CHECK, within)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_labeller_is_legible_and_named_in_each_of_its_states(bench, theme):
    colours = tomllib.loads(THEMES.read_text())["theme"][theme]
    variables = "".join(f"--st-{name}: {value};" for name, value in colours.items())
    variables = re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", variables)
    bench.page.add_style_tag(content=f"body {{{variables} background: var(--st-background-color)}}")
    unsure = replace(SOUP_QUAD, confidence=QuadConfidence(0.7, 0.6, 0.9))
    rated = replace(SOUP, columns={"stars": "2"})
    given = task(rated, [ONION_SOUP], key=2, before=("We came late.",))
    queue(suggesting(unsure, STAFF_QUAD), given, status="Ready", **QUADS)
    found = violations(bench.ready().page)
    for keys in (["j"], ["j", "e"], ["Escape", "?"], ["Escape", "f"], ["Escape", "Enter", "o"]):
        bench.press(*keys)
        found += violations(bench.page)
    sides = [Labels(spans, BOTH) for spans in [(WARM, STAFF), (NOT_WARM, STAFF, KINDLY)]]
    versions = tuple(map(labeller.Version, ("Ada", "Bo"), sides))
    labeller.adjudicate([labeller.Comparison(1, SOUP, versions)], key="one", remaining=1)
    bench.press("2")
    found += violations(bench.page)
    assert not found, "\n".join(found)


def test_tab_goes_through_the_buttons_in_reading_order_and_a_pressed_one_keeps_the_focus(bench):
    queue(task(given=[STAFF]))
    focused = bench.root.locator(":focus")
    order = []
    for _ in range(10):
        bench.press("Tab")
        order.append(focused.get_attribute("data-does"))
    assert order == [ASPECT, "OPINION", "u", "j", "t", "g", "?", "f", "s", "enter"]
    bench.root.get_by_role("button", name="Tree").press("Enter")
    expect(focused).to_have_attribute("aria-pressed", "false")


def test_every_screen_is_legible_and_named(server, served, open_page):
    project = catalogue.create_project(served, OPERATOR, "Legible")
    catalogue.change_settings(served, project.id, OPERATOR, retrain_every=0, preset="offline")
    crew = Crew(served, project)
    crew.bring("Very good soup", "Cold soup", "More soup")
    for name, first in (("one", "{Very good} [soup]"), ("two", "Very {good} [soup]")):
        crew.label(name, first)
        crew.label(name, "{Cold} [soup]")
    page = open_page(server, "/label", name="Ada", project=project)
    Labeller(page).ready()
    found = []
    for screen in SCREENS:
        if screen != "label":
            go_to(page, screen)
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", theme)
            problems = violations(page, "[data-testid=stMain]")
            found += [f"{screen}, {theme}: {problem}" for problem in problems]
    assert not found, "\n".join(found)
