"""Suggestions from a file and from a language model, from the upload to the scores."""

import json
from contextlib import closing

from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR
from annotation.projects.catalogue import change_settings
from tests.annotation.suggestions.chat_server import HANG, KEY, ChatServer, fails
from tests.browser.labeller import Labeller
from tests.browser.navigation import go_to, open_tab, press
from tests.making import add, unlabelled

NAME = "**rival** <b>$5$</b>"


def test_a_file_and_a_language_model_suggest_and_are_scored(workspace, project, serve, open_page):
    rows = unlabelled(6)
    add(workspace, project, rows)
    change_settings(workspace, project.id, OPERATOR, retrain_every=0, start_from=None)
    lines = (json.dumps({"text": row.text, "aspects": ["table"], "opinions": []}) for row in rows)
    file = {"name": "rival.jsonl", "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}
    with closing(ChatServer()) as chat:
        server = serve(workspace.folder, env=chat.env)
        page = open_page(server, "/data", name="researcher", project=project)
        page.get_by_text("Use another system's predictions").click()
        form = page.get_by_test_id("stExpander").filter(has_text="another system's predictions")
        form.locator("input[type=file]").set_input_files(file)
        expect(form.locator("mark").first).to_have_text("Table")
        form.get_by_role("textbox", name="Name of the source").fill(NAME)
        page.keyboard.press("Enter")
        press(page, "Use as suggestions")
        expect(form.get_by_role("status")).to_contain_text(f'"{NAME}" has predictions for 6')

        screen = Labeller(open_page(server, "/label", name="annotator", project=project)).ready()
        assert screen.terms() == [("Table", "ASPECT")]
        screen.press("Enter")
        screen.wait_until_saved()

        go_to(page, "model")
        open_tab(page, "Suggestions")
        expect(page.get_by_text("Predictions for 6 sentences")).to_be_visible()
        expect(page.get_by_text("Saved unchanged 1 of the 1 time")).to_be_visible()
        expect(page.get_by_text(f"are sent to tiny at {chat.origin}")).to_be_visible()
        chat.script = [fails(401, f"Bad key {KEY}"), HANG]
        press(page, "Ask the language model")
        expect(page.get_by_text("refused access")).to_be_visible()
        press(page, "Ask the language model")
        expect(page.get_by_text("Request 1 of at most 100")).to_be_visible()
        press(page, "Cancel")
        expect(page.get_by_text("was cancelled")).to_be_visible()
        press(page, "Ask the language model")
        expect(page.get_by_text("Annotators now see its suggestions")).to_be_visible()
        assert KEY not in page.content() + server.output

    # The annotator's browser was dealt its sentences before the answers came.
    screen.press("Enter")
    screen.wait_until_saved()
    screen.press("Enter")
    expect(screen.root.locator(".span[data-term=bread]")).to_be_visible()

    choice = page.get_by_role("combobox", name="Annotators see suggestions from")
    choice.click()
    page.get_by_role("option", name=f"{NAME} (file)").click()
    expect(page.get_by_text("Annotators now see its suggestions")).to_have_count(0)
    press(page, "Forget")
    page.get_by_role("button", name="Delete the predictions").and_(page.locator(":visible")).click()
    expect(page.get_by_text("Predictions for 6 sentences")).to_have_count(0)
    expect(choice).to_have_value("The project's model")
