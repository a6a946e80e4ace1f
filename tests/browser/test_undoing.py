"""Cancelling an import, removing a file, and backups, on screen."""

import zipfile

import pytest
from playwright.sync_api import expect

from annotation.accounts import management, sessions
from annotation.accounts.roles import OPERATOR, person_named
from annotation.importing.uploads import PREVIEWED
from annotation.projects import backups, catalogue
from db import projects
from db.engine.database import DamagedError
from pages.shell.sign_in_routes import cookie_name
from tests.annotation.crew import PASSWORD
from tests.browser.navigation import go_to, press
from tests.crashes.kills import wait_for
from tests.making import add, label_next, stored, unlabelled


def start_import(page, lines):
    file = {"name": "long.jsonl", "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    press(page, "Import")


def freeze_while_parsing(server, workspace):
    def freeze():
        # With the write lock held here, the frozen process cannot be holding it.
        with workspace.database.write() as connection:
            if not any(project.last_parsed for project in projects.listed(connection)):
                return False
            (worker,) = server.process.children()
            for job in worker.children():
                job.suspend()
            return True

    wait_for(freeze)


@pytest.fixture
def server(workspace, serve):
    return serve(workspace.folder, env={"RNCRF_PARSER": "none"})


def test_cancel_remove_and_backups_do_what_they_say(server, workspace, open_page):
    page = open_page(server, "/start", name="first")
    lines = [f'{{"text": "Table {number} had warm bread"}}' for number in range(PREVIEWED + 2000)]
    start_import(page, [*lines, "a fault that the preview does not reach"])
    expect(page.get_by_text("Nothing was imported")).to_be_visible()
    expect(page.get_by_role("heading", name="Welcome")).to_be_visible()

    start_import(page, lines)
    freeze_while_parsing(server, workspace)
    expect(page.get_by_role("button", name="Label meanwhile")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_role("heading", name="Welcome")).to_be_visible()
    expect(page.get_by_text("Importing was cancelled")).to_be_visible()
    assert catalogue.list_projects(workspace) == []

    project = catalogue.create_project(workspace, OPERATOR, "reviews")
    catalogue.change_settings(workspace, project.id, OPERATOR, retrain_every=0)
    add(workspace, project, unlabelled(3), file_name="wrong.csv")
    label_next(workspace, project, person_named(workspace, "first"))
    page.goto(f"{server.url}/data")
    press(page, "Remove")
    expect(page.get_by_role("dialog")).to_contain_text("people's labels on 1 sentence")
    page.get_by_role("button", name="Remove it").click()
    expect(page.get_by_text("wrong.csv was removed.")).to_be_visible()
    assert stored(workspace, project) == []
    press(page, "Bring it back")
    expect(page.get_by_text("1 of 3 are labelled for both")).to_be_visible()

    go_to(page, "settings")
    page.get_by_role("tab", name="Project").click()
    press(page, "Back up now")
    expect(page.get_by_text("is made and checked")).to_be_visible()
    link = page.get_by_role("link", name="Download")
    with page.expect_download() as download:
        link.click()
    assert "rncrf.sqlite3" in zipfile.ZipFile(download.value.path()).namelist()

    address = server.url + link.get_attribute("href")
    statuses = {}
    for name in ("boss", "one"):
        management.add_account(workspace, OPERATOR, name, PASSWORD)
    tokens = {name: sessions.sign_in(workspace, name, PASSWORD, "") for name in ("boss", "one")}
    for name, token in {**tokens, "signed out": ""}.items():
        headers = {"cookie": f"{cookie_name(workspace)}={token}"}
        statuses[name] = page.request.get(address, headers=headers).status
    assert statuses == {"boss": 200, "one": 403, "signed out": 403}

    with workspace.database.alter() as connection:
        connection.exec_driver_sql("UPDATE parses SET sentence_id = sentence_id + 999999")
    with pytest.raises(DamagedError):
        backups.back_up(workspace, OPERATOR)
    cookie = {"name": cookie_name(workspace), "value": tokens["boss"], "url": server.url}
    page.context.add_cookies([cookie])
    page.goto(f"{server.url}/data")
    expect(page.get_by_text("The last backup failed")).to_be_visible()
