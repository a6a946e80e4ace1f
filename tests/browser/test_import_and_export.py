"""The import form's questions, and what an Export download holds and who gets it."""

from playwright.sync_api import expect

from annotation.accounts import management
from annotation.accounts.roles import OPERATOR
from annotation.projects.catalogue import create_project
from db.access import accounts
from tests.browser.navigation import choose, go_to, press
from tests.making import add, marked, stored
from tests.rncrf.formats.test_exported_reviews import STAYS
from tests.rncrf.formats.test_tables import saved, workbook

PASSWORD = "a long enough password"


def test_an_unclear_workbook_opens_on_questions_and_its_quads_are_exported(server, open_page):
    rows = [
        ["nr", "said", "feature", "opinion", "category", "polarity"],
        [1, "The tea was weak.", "tea", "weak", "DRINKS", "meh"],
        [2, "Lovely, really.", "NULL", "Lovely", "GENERAL", "positive"],
    ]
    content = saved(workbook(Cover=[["Spring survey"]], Answers=rows))
    page = open_page(server, "/start", name="first", viewport={"width": 1280, "height": 1600})
    main = page.get_by_test_id("stMain")
    main.locator("input[type=file]").first.set_input_files(
        {"name": "Survey.xlsx", "mimeType": "application/octet-stream", "buffer": content}
    )
    expect(main).to_contain_text("Which sheet holds the texts?")
    choose(page, "Sheet", "Answers")
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    expect(main).to_contain_text("What do the file's label names mean?")
    choose(page, "meh", "negative")
    expect(main).to_contain_text('"feature", which looks like labels')
    expect(main).not_to_contain_text("--field")
    choose(page, "feature", "Aspect terms")
    expect(main).to_contain_text("tea · weak · DRINKS · negative")
    expect(main).to_contain_text("implicit aspect · Lovely")
    page.get_by_role("spinbutton").fill("0")
    page.keyboard.press("Enter")
    press(page, "Import")
    expect(page.get_by_role("link", name="Start labelling")).to_be_visible()

    go_to(page, "export")
    choose(page, "Format", "ASQP")
    expect(page.get_by_test_id("stCode")).to_contain_text("####")
    with page.expect_download() as download:
        press(page, "Download 2 sentences")
    assert download.value.path().read_text().splitlines() == [
        "The tea was weak .####[['tea', 'DRINKS', 'negative', 'weak']]",
        "Lovely , really .####[['NULL', 'GENERAL', 'positive', 'Lovely']]",
    ]


def test_the_form_asks_only_what_is_in_doubt_and_takes_several_text_columns(
    server, served, open_page
):
    project = create_project(served, OPERATOR, "Inns")
    page = open_page(server, "/data", name="first", project=project)
    main = page.get_by_test_id("stMain")
    picker = main.locator("input[type=file]").first
    picker.set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b"text\nA dry inn."})
    expect(main.get_by_text("A dry inn.", exact=True)).to_be_visible()
    expect(main.get_by_role("combobox")).to_have_count(0)

    picker.set_input_files({"name": "b.csv", "mimeType": "text/csv", "buffer": STAYS.encode()})
    expect(main).to_contain_text("Which column holds the text?")
    expect(main.get_by_role("combobox")).to_have_count(1)
    for column in ("Liked", "Disliked"):
        choose(page, "Text columns", column)
        page.keyboard.press("Escape")
    expect(main).to_contain_text('3 from "Liked" · 2 from "Disliked"')
    press(page, "Import")
    expect(page.get_by_role("link", name="Start labelling")).to_be_visible()
    found = [one.sentence.columns["text_polarity"] for one in stored(served, project)]
    assert found == ["positive", "positive", "negative", "negative", "positive"]


def test_a_download_has_the_labels_at_the_click_and_needs_a_session(
    workspace, project, serve, open_page
):
    boss = management.add_account(workspace, OPERATOR, "boss", PASSWORD)
    add(workspace, project, [marked("{Good}")])
    page = open_page(serve(workspace.folder), "/export")
    page.get_by_label("Name").fill("boss")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_test_id("stCode")).to_contain_text("Good")
    add(workspace, project, [marked("{Bad}")])
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.path().read_text() == "Good\tB-OPINION\n\nBad\tB-OPINION\n\n"
    assert page.request.get(download.value.url).status == 200
    with workspace.database.write() as connection:
        accounts.close_sessions(connection, boss.id)
    assert page.request.get(download.value.url).status == 403
