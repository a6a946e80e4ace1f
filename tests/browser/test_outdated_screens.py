"""Screens that stay open while others work."""

from uuid import uuid4

from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR
from annotation.labelling import flags
from annotation.projects import catalogue
from rncrf.text.labels import Quad
from tests.annotation.crew import Crew
from tests.browser.labeller import Labeller
from tests.browser.navigation import go_to, press, settle

TEXT = "Hot soup, hot tea"


def test_adjudicate_restore_and_terms_decide_only_what_they_showed(server, served, open_page):
    project = catalogue.create_project(served, OPERATOR, "Out of date")
    catalogue.change_settings(served, project.id, OPERATOR, retrain_every=0, start_from="none")
    crew = Crew(served, project)
    crew.bring(TEXT)
    crew.label("one", "{Hot} [soup], hot tea")
    crew.label("two", "Hot [soup], hot tea")

    page = open_page(server, "/adjudicate", name="Ada", project=project)
    screen = Labeller(page).ready()
    screen.press("1")
    crew.label("two", "Hot [soup], hot [tea]")
    flags.flag(*crew.place, crew.person("two"), crew.key(TEXT), "And the tea?", uuid4().hex)
    screen.press("Enter")
    expect(screen.root).to_contain_text("had changed since it was shown")
    expect(screen.root).to_contain_text("And the tea?")
    expect(page.get_by_text("1 in dispute, 1 flagged")).to_be_visible()
    assert crew.current(TEXT) == "{Hot} [soup], hot tea"

    page.goto(page.url.replace("adjudicate?", f"sentences?sentence={crew.key(TEXT)}&"))
    Labeller(page).ready()
    settle(page)
    crew.label("one", "{Hot} [soup], {hot} tea")
    page.get_by_role("button", name="Restore").first.click()
    expect(page.get_by_text("had changed since it was shown")).to_be_visible()
    assert [span.extent for span in crew.labels(TEXT).disputed].count((10, 13)) == 1

    catalogue.change_settings(*crew.place, OPERATOR, task="triplets")
    crew.bring("Cold rice, cold bread")
    crew.label("one", "{Cold} [rice], cold bread", quads=(Quad((5, 9), (0, 4), None, "negative"),))
    go_to(page, "terms")
    page.get_by_role("radio", name="Opinions").click()
    settle(page)
    page.get_by_role("textbox", name="Find").fill("cold")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Open to mark")).to_be_visible()
    press(page, "Unmark")
    expect(page.get_by_role("link", name="Open to mark")).to_have_count(2)
    assert crew.labels("Cold rice, cold bread").quads == (Quad((5, 9), None, None, "negative"),)
