"""From unlabelled reviews to a summary, and from one of its numbers to a label."""

import pytest
from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR
from annotation.projects.catalogue import change_settings, create_project
from rncrf.text.sentences import Sentence
from tests.browser.labeller import Labeller
from tests.browser.navigation import go_to, press, settle
from tests.making import add, stored

REVIEWS = [
    *((f"The battery is great on day {day}.", "Dot", f"0{day}/04/2024") for day in range(1, 7)),
    *((f"The screen is awful on day {day}.", "Show *$1*", f"0{day}/05/2024") for day in (1, 2, 3)),
    ("The battery is terrible.", "Show *$1*", "02/05/2024"),
]


@pytest.fixture
def project(served):
    made = create_project(served, OPERATOR, "speakers")
    return change_settings(served, made.id, OPERATOR, preset="offline")


def click_mark(page, text):
    settle(page)
    page.locator(".mark-text text").get_by_text(text, exact=True).first.click()


def test_reviews_are_summarised_compared_corrected_and_regrouped(
    server, served, project, open_page
):
    page = open_page(server, "/summary", name="first", project=project)
    main = page.get_by_test_id("stMain")
    expect(main).to_contain_text("Import some reviews")
    rows = [Sentence(text, columns={"product": name, "day": day}) for text, name, day in REVIEWS]
    add(served, project, rows)
    page.reload()
    expect(main).to_contain_text("Of 10 sentences, the starter predicted 10.")

    click_mark(page, "terrible")
    expect(main.locator("p.marked-text")).to_have_text(["The battery is terrible."])
    press(page, "Fix")
    labeller = Labeller(page).ready()
    assert labeller.rows == ["battery → terrible, negative"]
    labeller.root.focus()
    labeller.press("1", "+", "Enter")
    labeller.wait_until_saved()
    assert stored(served, project)[-1].sentence.labels.quads[0].polarity == "positive"
    press(page, "Back to the list")
    expect(main).to_contain_text("Positive · 7")

    press(page, "1 term")
    page.get_by_role("tab", name="Rename").click()
    page.get_by_label("Name", exact=True).fill("Power *1*")
    page.get_by_role("button", name="Rename").click()
    expect(page.get_by_role("heading", name="Power *1*")).to_be_visible()

    page.goto(f"{server.url}/summary?by=day")
    expect(main).to_contain_text('"01/04/2024" in the column "day" could be 2024-04-01 or')
    main.get_by_text("The day comes first").click()
    expect(page.get_by_role("heading", name="By day")).to_be_visible()

    page.goto(f"{server.url}/summary?by=product")
    click_mark(page, "of 3")
    expect(page.get_by_role("heading", name="screen · product: Show *$1*")).to_be_visible()
    press(page, "Download")
    with page.expect_download() as download:
        page.get_by_role("button", name="Report, as one HTML file").click()
    assert "Power *1*" in download.value.path().read_text(encoding="utf-8")
    page.keyboard.press("Escape")
    press(page, "Label more about this")
    expect(Labeller(page).ready().word("screen")).to_be_visible()

    go_to(page, "sentences")
    press(page, "Filter")
    page.get_by_role("combobox", name="product").click()
    page.get_by_role("option", name="Show *$1*").click()
    expect(main.locator("p.marked-text")).to_have_count(4)
