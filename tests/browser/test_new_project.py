"""New project: its categories, and a project from a backup."""

from contextlib import closing

from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR
from annotation.projects import catalogue
from annotation.projects.backups import back_up
from annotation.workspace import Workspace
from tests.annotation.crew import Crew
from tests.browser.navigation import choose, press
from tests.browser.test_screens import upload


def test_a_quads_project_begins_only_with_categories(server, served, open_page):
    page = open_page(server, "/start", name="Ada")
    page.get_by_text("Label more than terms").click()
    page.get_by_text("also a category for each").click()
    upload(page, "categorised.txt", b"The room was quiet.\n")
    expect(page.get_by_text("Quads need categories")).to_be_visible()
    importing = page.get_by_role("button", name="Import").last
    for button in (importing, page.get_by_role("button", name="Start with the sample")):
        expect(button).to_be_disabled()
    typed = page.get_by_role("textbox", name="Your categories")
    typed.fill("Rooms: beds and noise\nBreakfast")
    typed.blur()
    importing.click()
    expect(page.get_by_role("link", name="Start labelling")).to_be_visible()
    settings = catalogue.project_named(served, "categorised").settings
    names = [category.name for category in settings.categories]
    assert (settings.task, names) == ("quads", ["Rooms", "Breakfast"])


def test_one_project_of_another_workspaces_backup_is_uploaded(server, served, open_page, tmp_path):
    with closing(Workspace(tmp_path / "other")) as other:
        for name in ("Left behind", "Brought along"):
            crew = Crew(other, catalogue.create_project(other, OPERATOR, name))
            crew.bring("{Cold} [soup]", covers=["ASPECT", "OPINION"])
        backup = back_up(other, OPERATOR).read_bytes()
    page = open_page(server, "/start", name="Ada")
    upload(page, "backup.zip", backup)
    press(page, "Bring back the project")
    choose(page, "The backup has several projects", "Brought along")
    press(page, "Bring back the project")
    expect(page.get_by_text("1 of 1 are labelled for both")).to_be_visible()
    names = {project.name for project in catalogue.list_projects(served)}
    assert names & {"Left behind", "Brought along"} == {"Brought along"}
