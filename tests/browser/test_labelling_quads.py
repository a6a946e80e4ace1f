"""Links, polarities and categories: in the component alone, and then through the app."""

import json
import random
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR, person_named
from annotation.labelling.suggesting import as_asked
from annotation.labelling.tasks import Task
from annotation.projects import catalogue
from db.records import Category
from pages import labeller
from pages.labeller.delivery import owner_name
from pages.labeller.submissions import read_submission
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Quad, QuadConfidence, check_labels
from rncrf.text.pairs import propose_links
from tests.browser.bench import (
    KINDLY,
    NOT_WARM,
    ONION_SOUP,
    SOUP,
    STAFF,
    WARM,
    project_with,
    queue,
    task,
)
from tests.browser.labeller import Labeller
from tests.making import add, stored, unlabelled

FOOD, PRICES, SERVICE = "FOOD#QUALITY", "FOOD#PRICES", "SERVICE#GENERAL"
QUADS = {
    "task": "quads",
    "categories": (Category(FOOD, "Taste and freshness"), Category(PRICES), Category(SERVICE)),
}
SOUP_QUAD = Quad(ONION_SOUP.extent, WARM.extent, FOOD, "negative")
STAFF_QUAD = Quad(STAFF.extent, KINDLY.extent, SERVICE, "positive")


def suggesting(*quads, key=1):
    return task(key=key, suggested=Labels.from_quads(quads), model_id=7)


def editing(labels, given=None):
    return Task(1, replace(SOUP, labels=labels), given or Labels(), "edit")


def test_a_right_suggestion_costs_one_key_and_a_wrong_part_two_or_three_more(bench):
    quads = (
        replace(SOUP_QUAD, confidence=QuadConfidence(0.99, 0.55, 0.97)),
        replace(STAFF_QUAD, confidence=QuadConfidence(0.99, 0.99, 0.99)),
    )
    queue(*(suggesting(*quads, key=key) for key in range(1, 6)), **QUADS)
    assert bench.rows == [
        f"onion soup → warm, negative, {FOOD}",
        f"staff → kindly, positive, {SERVICE}",
    ]
    expect(bench.root.locator(".unsure")).to_have_attribute("data-part", "polarity")
    assert bench.lit("path") == ["soup", "warm"]
    saved = bench.submit()
    assert (saved.quads, saved.accepted) == (quads, True)

    bench.press("0")  # The most doubted row is lit already.
    saved = bench.submit()
    assert (saved.quads[0], saved.accepted) == (replace(SOUP_QUAD, polarity="neutral"), False)
    bench.press("2", "-")
    assert bench.lit("path") == ["staff", "smiled", "kindly"]
    assert bench.submit().quads == (SOUP_QUAD, replace(STAFF_QUAD, polarity="negative"))
    bench.press("2", "e", "f", "2")
    assert bench.submit().quads == (SOUP_QUAD, replace(STAFF_QUAD, category=PRICES))
    bench.drag("not", "warm")
    bench.press("2", "Delete")
    assert bench.submit().quads == (replace(SOUP_QUAD, opinion=NOT_WARM.extent),)


def test_each_of_121_categories_has_a_code_of_two_keys_and_can_be_searched(bench):
    things = "MEMORY MOUSE MOTHERBOARD MULTIMEDIA SCREEN SHIPPING SOFTWARE SUPPORT CPU FAN OS"
    traits = "COST DESIGN EASE FIT GENERAL HEAT LIFE NOISE PORTS QUALITY SPEED"
    names = [f"{thing}#{trait}" for thing in things.split() for trait in traits.split()]
    queue(suggesting(SOUP_QUAD), task="quads", categories=tuple(map(Category, names)))
    bench.press("e")
    codes = bench.root.locator(".option > :first-child").all_text_contents()
    assert len(set(codes)) == 121
    assert {len(code) for code in codes} == {2}
    bench.press("Escape")
    for index in (0, 43, 120):
        bench.press("1", "e", *codes[index].lower())
        assert bench.rows == [f"onion soup → warm, negative, {names[index]}"]
    bench.press("e", *"mou no", "Enter")
    assert bench.submit().quads[0].category == "MOUSE#NOISE"


def test_the_lit_row_and_the_words_being_categorised_are_in_sight(bench):
    bench.page.set_viewport_size({"width": 1100, "height": 420})
    categories = tuple(Category(f"KIND#{number}") for number in range(12))
    sure = QuadConfidence(0.99, 0.99, 0.99)
    quads = [replace(SOUP_QUAD, category=one.name, confidence=sure) for one in categories]
    quads[-1] = replace(STAFF_QUAD, confidence=QuadConfidence(0.99, 0.99, 0.3))
    queue(suggesting(*quads), task="quads", categories=categories)
    expect(bench.root.locator(".quad.active")).to_contain_text("staff")
    expect(bench.root.locator(".quad.active")).to_be_in_viewport(ratio=0.9)
    bench.press("e")
    word, picker = bench.word("staff").bounding_box(), bench.root.locator("dialog").bounding_box()
    assert 0 < word["y"] < picker["y"] - word["height"]


def test_quads_with_implicit_ends_are_made_by_keyboard_alone(bench):
    queue(task(blind=True), task(key=2, blind=True), **QUADS)
    bench.press("End", "ArrowLeft", "o", "+")
    assert bench.rows == ["implicit aspect → kindly, positive"]
    bench.press("ArrowLeft", "ArrowLeft", "a", "Enter")
    expect(bench.root.locator(".hint")).to_contain_text("needs a category")
    bench.press("e", "s", "1")
    bench.press("Home", "ArrowRight", "Shift+ArrowRight", "a", "i", "-", "e", *"taste", "Enter")
    bench.press("r", "i", "e", "f", "2")
    assert bench.submit().quads == (
        Quad(ONION_SOUP.extent, None, FOOD, "negative"),
        STAFF_QUAD,
        Quad(None, None, PRICES, "negative"),
    )
    bench.press("i")
    assert bench.submit("Shift+Enter").quads == (Quad(None, None),)


def test_a_given_aspects_polarity_and_category_pass_to_its_link_and_come_back(bench):
    alone = [replace(quad, opinion=None) for quad in (SOUP_QUAD, STAFF_QUAD)]
    given = Labels.from_quads(alone, covers=[ASPECT])
    queue(editing(given, given), **QUADS)
    bench.press("n", "+")
    expect(bench.root.locator(".hint")).to_contain_text("locked")
    bench.word("warm").click()
    bench.word("kindly").click()
    assert bench.submit().quads == (SOUP_QUAD, STAFF_QUAD)
    bench.press("b")
    bench.word("kindly").hover()
    bench.press("i")
    implicit = replace(STAFF_QUAD, aspect=None)
    assert set(bench.submit().quads) == {SOUP_QUAD, alone[1], implicit}


def test_links_are_proposed_until_chosen_and_one_switched_off_stays_off(bench):
    queue(task(given=[ONION_SOUP, STAFF]), pairs=True)
    bench.word("warm").click()
    bench.word("kindly").click()
    proposed = bench.submit()
    links = propose_links(replace(SOUP, labels=Labels(proposed.spans, BOTH)))
    assert Labels.from_quads(proposed.quads).links == tuple(links)
    bench.press("b", "l")
    bench.word("was").click()
    bench.word("was").click()
    chosen = bench.submit()
    assert (chosen.quads, chosen.parts) == ((Quad(ONION_SOUP.extent, WARM.extent),), {"links"})

    unlinked = Labels((ONION_SOUP, WARM), BOTH).having_looked_for(["links"])
    queue(replace(editing(unlinked), key=2), pairs=True)
    assert bench.rows == []
    bench.word("staff").click(button="right")
    assert bench.rows == ["staff → warm"]


def test_the_polarity_switch_alone_gives_each_span_one(bench):
    queue(task(given=[replace(STAFF, polarity="positive")]), polarity=True)
    bench.word("warm").click()
    bench.press("-")
    bench.word("kindly").click()
    bench.press("+", "3", "x", "l", "i")
    saved = bench.submit()
    labels = Labels.from_quads(saved.quads, saved.spans)
    assert [span.polarity for span in labels.spans] == ["negative", "positive", None]
    assert (labels.links, saved.parts) == ((), {"polarities"})


@pytest.mark.parametrize("settings", [{"polarity": True}, {"pairs": True}, QUADS])
def test_any_run_of_keys_gives_labels_with_just_the_parts_asked_for(bench, settings):
    given = Labels.from_quads([replace(STAFF_QUAD, opinion=None)], covers=[ASPECT])
    predicted = Labels.from_quads([SOUP_QUAD, STAFF_QUAD])
    suggested = as_asked(predicted, project_with(**settings).settings)
    tasks = [task(suggested=suggested), editing(given, given), task()] * 4
    queue(*(replace(one, key=key) for key, one in enumerate(tasks)), **settings)
    choices, rng = [*"aaooxcuz+-0lirn12e[]", *["ArrowRight"] * 6, "Escape"], random.Random(0)
    runs = [[(rng.choice(choices), rng.random() < 0.2) for _ in range(25)] for _ in tasks]
    bench.root.evaluate(
        """(root, runs) => {
          const press = (key, shiftKey) =>
            root.dispatchEvent(new KeyboardEvent("keydown", {key, shiftKey, composed: true}));
          for (const run of runs) {
            for (const [key, shift] of run) {
              press(key, shift);
              root.querySelector("dialog[open] .option")?.click();
            }
            press("Enter", true);
          }
        }""",
        runs,
    )
    saved = list(map(read_submission, bench.outbox))
    assert len(saved) == len(tasks)
    assert any(one.quads for one in saved)
    for one in saved:
        labels = Labels.from_quads(one.quads, one.spans)
        check_labels(SOUP.text, labels)
        assert len(labels.spans) == len(one.spans)
        assert labels.parts <= one.parts
        assert sorted(map(repr, labels.quads)) == sorted(map(repr, one.quads))
        assert "polarities" in one.parts or all(all(quad.ends) for quad in one.quads)


def test_lanes_show_which_part_of_a_quad_is_in_dispute(bench):
    others = {
        "two": (replace(SOUP_QUAD, polarity="neutral"), replace(STAFF_QUAD, category=PRICES)),
        "three": (SOUP_QUAD,),
    }
    one = Labels.from_quads([SOUP_QUAD, STAFF_QUAD])
    shown = {}
    for key, (name, quads) in enumerate(others.items()):
        theirs = Labels.from_quads(quads, one.spans)
        versions = (labeller.Version("one", one), labeller.Version(name, theirs))
        case = labeller.Comparison(key, replace(SOUP, labels=one), versions, parts=one.parts)
        labeller.adjudicate([case], key=name, remaining=1)
        shown[name] = bench.root.locator(".lane .disputed").all_text_contents()
        bench.press("2")
        expect(bench.root.locator(".adopted .lane-name")).to_contain_text(name)
        assert bench.submit().quads == quads
    assert shown == {"two": ["negative", SERVICE, "neutral", PRICES], "three": ["staff → kindly"]}


def test_two_people_label_a_quad_and_an_unsent_settlement_arrives_from_any_screen(
    server, served, open_page
):
    project = catalogue.create_project(served, OPERATOR, "Quads")
    settings = {"retrain_every": 0, "overlap_share": 1.0, **QUADS}
    catalogue.change_settings(served, project.id, OPERATOR, **settings)
    add(served, project, unlabelled(1))
    for name in ("Ada", "Bo"):
        screen = Labeller(open_page(server, "/label", name=name, project=project)).ready()
        screen.word("bread").click(button="right")
        screen.word("warm").click()
        screen.press("+", "e", "f", "1", "Enter")
        screen.wait_until_saved()
    quad = Quad((17, 22), (12, 16), FOOD, "positive")
    (one,) = stored(served, project)
    assert one.sentence.labels.quads == (quad,)
    screen.press("b", "1", "0", "Enter")
    expect(screen.root.locator(".remark")).to_contain_text("in dispute")

    # As the first release left it: in a channel of its own, with links for quads.
    settlement = {
        "kind": "settle",
        "uid": "old",
        "time": 0,
        "project": project.id,
        "key": one.key,
        "text": one.sentence.text,
        "spans": [{"start": 12, "end": 16, "label": OPINION, "polarity": None}],
        "links": [],
        "seconds": 1,
        "shown": {"given": [], "covers": [], "offered": [], "reason": "adjudicate", "model": None},
    }
    owner = owner_name(served, person_named(served, "Bo"))
    key = f"rncrf:outbox:1:{owner}:adjudicate-{project.id}:old"
    page = screen.page
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Sentences").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sentences")
    page.evaluate("([key, item]) => localStorage.setItem(key, item)", [key, json.dumps(settlement)])
    page.wait_for_function("key => !localStorage.getItem(key)", arg=key)
    labels = stored(served, project)[0].sentence.labels
    assert ([span.extent for span in labels.spans], labels.in_dispute) == ([(12, 16)], False)
