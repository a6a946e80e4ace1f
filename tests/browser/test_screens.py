"""The researcher's screens, used from end to end."""

import csv
import json
import zipfile

import pytest
from playwright.sync_api import expect

import rncrf
from annotation.accounts.roles import OPERATOR
from annotation.importing.ready_made import fill_with_sample
from annotation.labelling import flags
from annotation.projects import catalogue
from pages.shell.screens import SCREENS
from tests.annotation.crew import Crew
from tests.browser.labeller import Labeller
from tests.browser.navigation import go_to, open_tab, press

MARKUP = "<script>alert(1)</script> **bold** $5 or $10 <b>b</b> :red[r] :smile: ![i](x.png)"
RENDERED = "b:text-is('b'), em, .katex, [src$='x.png'], strong:text-is('bold'), span:text-is('r')"


@pytest.fixture
def workspace(served):
    return served


def crew_of(workspace, name):
    project = catalogue.create_project(workspace, OPERATOR, name)
    catalogue.change_settings(workspace, project.id, OPERATOR, retrain_every=0, preset="offline")
    return Crew(workspace, project)


def upload(page, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


def test_an_upload_is_previewed_imported_searched_corrected_and_exported(
    server, workspace, open_page
):
    crew = crew_of(workspace, "Uploads")
    page = open_page(server, "/data", name="Ada", project=crew.project)
    upload(page, "cafés.csv", "id;Text\n007;The café was cosy. I don't mind.\n".encode("cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("cafés.csv")
    expect(page.get_by_role("alert")).to_contain_text("UTF-8")
    page.get_by_role("combobox", name="Encoding").fill("cp1252")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The café was cosy.", exact=True)).to_be_visible()
    page.get_by_role("spinbutton").fill("0")
    page.keyboard.press("Enter")
    press(page, "Import")
    expect(page.get_by_role("link", name="Start labelling")).to_be_visible()

    go_to(page, "sentences")
    opens = page.get_by_role("button").filter(has_text="Open")
    expect(opens).to_have_count(2)
    page.get_by_role("textbox", name="Search").fill("café")
    page.keyboard.press("Enter")
    expect(opens).to_have_count(1)
    opens.click()
    screen = Labeller(page).ready()
    screen.word("cosy").click()
    screen.press("Enter")
    expect(page.get_by_text("Labelled by Ada")).to_be_visible()

    go_to(page, "export")
    bio = downloaded(page, "Download 1 sentence").read_text(encoding="utf-8")
    assert bio == "The\tO\ncafé\tO\nwas\tO\ncosy\tB-OPINION\n.\tO\n\n"


def test_a_model_is_trained_tried_and_downloaded(server, workspace, open_page, tmp_path):
    project = crew_of(workspace, "Models").project
    fill_with_sample(workspace, project.id)
    page = open_page(server, "/model", project=project)
    press(page, "Retrain")
    expect(page.get_by_text("of 80 test sentences")).to_be_visible()
    page.get_by_role("textbox", name="sentence").fill("The coffee was great.")
    press(page, "Tag it")
    assert ("coffee", "ASPECT") in Labeller(page).ready().terms(".suggested")
    expect(page.get_by_text("Tagged by version 1.")).to_be_visible()

    open_tab(page, "Versions")
    expect(page.get_by_test_id("stVegaLiteChart").first).to_be_visible()
    zipfile.ZipFile(downloaded(page, "Download the model")).extractall(tmp_path)
    (record,) = tmp_path.rglob("*.safetensors")
    (tagged,) = rncrf.load(record.parent).tag("The coffee was great.", parser="none")
    assert (4, 10, "ASPECT") in [span.identity for span in tagged.labels.spans]


def test_a_dispute_is_measured_and_settled_and_a_missed_term_is_fixed(server, workspace, open_page):
    crew = crew_of(workspace, "Disputes")
    crew.bring("Very good soup", "Cold soup", "More soup")
    for name, first in (("one", "{Very good} [soup]"), ("two", "Very {good} [soup]")):
        crew.label(name, first)
        crew.label(name, "{Cold} [soup]")
    crew.label("one", "More soup")
    page = open_page(server, "/agreement", name="Ada", project=crew.project)
    figures = json.loads(downloaded(page, "JSON").read_text())
    assert figures["span_f1"] == {"ASPECT": 100, "OPINION": 50}
    expect(page.get_by_test_id("stVegaLiteChart").first).to_be_visible()

    go_to(page, "adjudicate")
    Labeller(page).ready().press("2", "Enter")
    expect(page.get_by_text("0 in dispute")).to_be_visible()
    assert crew.current("Very good soup") == "Very {good} [soup]"

    go_to(page, "terms")
    page.get_by_role("button", name="Mark", exact=True).click()
    expect(page.get_by_role("button", name="Unmark", exact=True)).to_have_count(3)
    assert crew.current("More soup") == "More [soup]"
    press(page, "Unmark all 3")
    expect(page.get_by_text('Unmarked "soup" 3 times.')).to_be_visible()
    assert crew.current("Cold soup") == "{Cold} soup"
    press(page, "Undo")
    expect(page.get_by_text("Brought back 3 occurrences.")).to_be_visible()
    assert crew.current("Cold soup") == "{Cold} [soup]"


def test_markup_in_texts_names_and_comments_stays_text_everywhere(server, workspace, open_page):
    name, text = "**bold** <b>b</b> $5 or $10", f"=SUM(A1) {MARKUP}"
    crew = crew_of(workspace, name)
    page = open_page(server, "/data", name=name, project=crew.project)
    page.on("dialog", lambda dialog: pytest.fail(dialog.message))
    span = {"start": 0, "end": len(text), "label": "ASPECT"}
    upload(page, "**bold** $5 or $10.jsonl", json.dumps({"text": text, "spans": [span]}).encode())
    expect(page.get_by_text(MARKUP)).to_be_visible()
    press(page, "Import")
    expect(page.get_by_text("**bold** $5 or $10.jsonl").last).to_be_visible()
    expect(page.get_by_role("link", name="Start labelling")).to_be_visible()
    crew.bring("*a* soup")
    crew.label(name, "{*a*} soup")
    crew.label("*two*", "*a* soup")
    flags.flag(*crew.place, crew.person(name), crew.key("*a* soup"), MARKUP, "flag")

    shows = {"sentences": text, "terms": text.lower(), "agreement": name, "adjudicate": MARKUP}
    for screen in [*list(SCREENS)[1:-1], "export"]:
        go_to(page, screen)
        if screen in shows:
            expect(page.get_by_test_id("stMain")).to_contain_text(shows[screen], ignore_case=True)
        assert page.locator(RENDERED).evaluate_all("all => all.map(one => one.outerHTML)") == []
    page.get_by_role("combobox", name="Format").fill("CSV")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stCode")).to_contain_text("'=SUM")
    with downloaded(page, "Download").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert f"'{text}" in cells
    assert text not in cells


def test_deleting_a_project_asks_first_and_can_be_undone(server, workspace, open_page):
    crew = crew_of(workspace, "Doomed")
    crew.bring("{Cold} [soup]", covers=["ASPECT", "OPINION"])
    page = open_page(server, "/settings", project=crew.project)
    page.get_by_role("tab", name="Project").click()
    press(page, "Delete the project")
    expect(page.get_by_role("dialog")).to_contain_text("Doomed")
    assert "Doomed" in [one.name for one in catalogue.list_projects(workspace)]
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_text('"Doomed" was deleted.')).to_be_visible()
    assert "Doomed" not in [one.name for one in catalogue.list_projects(workspace)]
    press(page, "Bring it back")
    expect(page.get_by_text("1 of 1 are labelled for both")).to_be_visible()
