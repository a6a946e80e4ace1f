"""Sentences, Terms, Agreement and Adjudicate, on a project with quads."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR
from annotation.labelling import categories
from annotation.projects import catalogue
from db.records import Category
from rncrf.text.labels import Quad
from tests.annotation.crew import Crew
from tests.browser.labeller import Labeller
from tests.browser.navigation import choose, go_to, press, settle

HOT_SOUP = Quad((4, 8), (0, 3), "Food", "positive")


@pytest.fixture
def crew(served, request):
    project = catalogue.create_project(served, OPERATOR, request.node.name[:60])
    settings = {"retrain_every": 0, "preset": "offline", "start_from": "none", "task": "quads"}
    catalogue.change_settings(served, project.id, OPERATOR, **settings)
    crew = Crew(served, project)
    crew.bring("Hot soup, delicious bread", "Hot soup again", "Cold tea", "Stale bread")
    crew.label("one", "{Hot} [soup], delicious bread", quads=(HOT_SOUP,))
    crew.label("one", "{Hot} [soup] again", quads=(replace(HOT_SOUP, polarity="negative"),))
    crew.label("one", "{Cold} [tea]")
    crew.label("one", "{Stale} [bread]")
    return crew


def test_a_search_and_its_open_sentence_outlast_a_reload_and_back(server, crew, open_page):
    catalogue.change_settings(*crew.place, OPERATOR, task="terms")
    page = open_page(server, "/sentences", name="Ada", project=crew.project)
    search, opens = (
        page.get_by_role("textbox", name="Search"),
        page.get_by_role("button").filter(has_text="Open"),
    )
    expect(opens).to_have_count(4)
    search.fill("delicio")
    search.press("Enter")
    expect(opens).to_have_count(1)
    opens.click()
    Labeller(page).ready()
    page.reload()
    screen = Labeller(page).ready()
    expect(page.get_by_text("1 of 1")).to_be_visible()
    expect(page.locator(".marked-text.quads")).to_have_text("soup · Hot · Food · positive")

    screen.word("delicious").click()
    screen.press("Enter")
    expect(page.get_by_text("Corrected by Ada")).to_be_visible()
    expect(page.get_by_text("Current", exact=True)).to_have_count(1)
    page.go_back()
    expect(search).to_have_value("delicio")
    page.go_back()
    expect(opens).to_have_count(4)
    expect(search).to_have_value("")


def test_what_is_incomplete_is_gone_through_and_no_edit_is_left_unasked(server, crew, open_page):
    page = open_page(server, "/sentences?state=incomplete", name="Ada", project=crew.project)
    expect(page.get_by_text("2 sentences")).to_be_visible()
    page.get_by_role("button").filter(has_text="Open").first.click()
    screen = Labeller(page).ready()
    expect(page.get_by_text("1 of 2")).to_be_visible()
    assert screen.key == crew.key("Stale bread")
    press(page, "Next")
    expect(screen.word("tea")).to_be_visible()
    screen.word("tea").click()
    screen.press("Delete")
    press(page, "Back to the list")
    press(page, "Discard and leave")
    expect(page.get_by_text("2 sentences")).to_be_visible()
    assert crew.current("Cold tea") == "{Cold} [tea]"


def test_terms_are_found_twice_and_narrowed_by_polarity(server, crew, open_page):
    page = open_page(server, "/terms", name="Ada", project=crew.project)
    find, table = page.get_by_role("textbox", name="Find"), page.get_by_test_id("stDataFrame")
    for words, term in (("te", "tea"), ("sou", "soup")):
        find.fill(words)
        find.press("Enter")
        expect(page.get_by_role("heading", name=words, exact=True)).to_be_visible()
        expect(table.locator("td").first).to_have_text(term)
        settle(page)
        table.click(position={"x": 40, "y": 52})
        expect(page.get_by_role("heading", name=term, exact=True)).to_be_visible()
    page.get_by_text("negative · 1").click()
    expect(page.get_by_role("button", name="Unmark")).to_have_count(1)
    page.get_by_role("link", name="Open").click()
    assert Labeller(page).key == crew.key("Hot soup again")


def test_a_dispute_over_a_polarity_is_measured_shown_and_settled(server, crew, open_page):
    crew.label("two", "{Hot} [soup] again", quads=(HOT_SOUP,))
    page = open_page(server, "/agreement", name="Ada", project=crew.project)
    page.get_by_role("tab", name="Whole opinions").click()
    expect(page.get_by_test_id("stMetric").filter(has_text="Link F1")).to_contain_text("100.0")
    # A project that no longer asks for polarities must still show the one in dispute.
    catalogue.change_settings(*crew.place, OPERATOR, task="terms")
    go_to(page, "adjudicate")
    screen = Labeller(page).ready()
    expect(screen.root).to_contain_text("negative")
    screen.press("2", "Enter")
    expect(page.get_by_text("0 in dispute")).to_be_visible()
    assert crew.labels("Hot soup again").quads == (HOT_SOUP,)
    go_to(page, "review")
    expect(page.get_by_text("Not checked yet")).to_be_visible()


def test_the_task_is_changed_and_its_categories_are_added_and_merged(server, crew, open_page):
    catalogue.change_settings(*crew.place, OPERATOR, task="terms")
    tall = {"width": 1280, "height": 1600}  # Scrolling closes an open list.
    page = open_page(server, "/settings", name="Ada", project=crew.project, viewport=tall)
    page.get_by_role("tab", name="Task").click()
    page.get_by_text("also a category for each").click()
    expect(page.get_by_text("Give spans a polarity")).to_have_count(0)
    page.get_by_role("textbox", name="New categories").fill("*Dishes* $5: what is eaten")
    press(page, "Add the categories")
    expect(page.get_by_text("Added 1 new category")).to_be_visible()
    for box, name in (("Change a category", "Food"), ("Merge into", "*Dishes* $5")):
        settle(page)
        page.get_by_role("combobox", name=box).click()
        page.get_by_role("option", name=name).click()
    settle(page)
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text('"Food" now counts as "*Dishes* $5".')).to_be_visible()
    assert catalogue.get_project(*crew.place).settings.task == "quads"
    assert crew.labels("Hot soup again").quads[0].category == "*Dishes* $5"

    choose(page, "Change a category", "*Dishes* $5")
    page.get_by_role("textbox", name="Name", exact=True).last.fill("Meals")
    categories.change(*crew.place, OPERATOR, "*Dishes* $5", Category("Plates"))
    press(page, "Save the category")
    expect(page.get_by_role("alert")).to_contain_text('has become "Plates". Your "Meals')
