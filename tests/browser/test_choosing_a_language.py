"""A project's language, from the first file's proposal to a change under Settings."""

from contextlib import closing

from playwright.sync_api import expect

from annotation.projects.catalogue import project_named
from annotation.workspace import Workspace
from tests.browser.labeller import Labeller
from tests.browser.navigation import go_to, press, settle
from tests.making import stored

FRENCH = "L'accueil était chaleureux et nous reviendrons avec plaisir pour les vacances d'été."
GERMAN = "Das Zimmer war sauber und das Frühstück hat uns wirklich sehr gut geschmeckt."


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.locator("input[type=file]").first.set_input_files(file)


def test_the_language_is_proposed_guarded_and_changed(serve, open_page, tmp_path):
    server = serve(tmp_path / "workspace", env={"RNCRF_PARSER": "none", "RNCRF_START_FROM": "none"})
    page = open_page(server, name="first")
    upload(page, "avis.txt", FRENCH)
    expect(page.get_by_text("Told from the text.")).to_be_visible()
    press(page, "Import")
    page.get_by_role("link", name="Start labelling").click()
    labeller = Labeller(page).ready()
    labeller.word("accueil").click()
    labeller.press("Enter")
    labeller.wait_until_saved()

    go_to(page, "data")
    upload(page, "hotel.txt", GERMAN)
    expect(page.get_by_text("seems to be in German, but the project is in French")).to_be_visible()

    go_to(page, "settings")
    page.get_by_role("tab", name="Language").click()
    box = page.get_by_role("combobox", name="Language")
    box.click()
    box.fill("Swahili")
    page.get_by_role("option", name="Swahili").click()
    settle(page)
    press(page, "Change the language")
    expect(page.get_by_text("The language was changed to Swahili.")).to_be_visible()
    with closing(Workspace(server.folder)) as workspace:
        project = project_named(workspace, "avis")
        assert (project.settings.language, project.parser) == ("sw", "none@sw")
        (kept,) = stored(workspace, project)
    assert [span.extent for span in kept.sentence.labels.spans] == [(2, 9)]

    page.get_by_role("textbox", name="Hugging Face encoder").fill("../secret")
    press(page, "Save the encoder")
    expect(page.get_by_text("is not the name of a Hugging Face model")).to_be_visible()
