"""Who gets in, and what they see."""

import re

import pytest
from playwright.sync_api import expect

from annotation.accounts import management
from annotation.accounts.roles import OPERATOR
from annotation.projects import catalogue
from annotation.quality import authorship
from pages.shell.screens import SCREENS
from tests.annotation.crew import PASSWORD
from tests.browser.labeller import Labeller
from tests.browser.navigation import choose, go_to, press, settle
from tests.browser.proxy import https_proxy
from tests.making import add, unlabelled


@pytest.fixture
def server(workspace, project, serve):
    """A server that nobody has visited yet, with a researcher and two annotators."""
    catalogue.change_settings(workspace, project.id, OPERATOR, retrain_every=0)
    add(workspace, project, unlabelled(60))
    for name in ("boss", "one", "two"):
        management.add_account(workspace, OPERATOR, name, PASSWORD)
    return serve(workspace.folder)


def sign_in(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def labelled_by(workspace, project):
    done = authorship.contributions(workspace, project.id, OPERATOR)
    return {one.person.name: one.sentences for one in done}


def test_signed_out_every_direct_link_asks_to_sign_in(server, open_page):
    page = open_page(server, "/export", name="boss")
    for name in ["export", *SCREENS, "sign_in", "widgets", "shell", "panels", "labeller"]:
        page.goto(f"{server.url}/{name}")
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
        settle(page)
        assert not re.search("reviews|warm bread|boss", page.locator("body").inner_text())


def test_an_annotator_reaches_only_their_own_screens_by_direct_link(server, open_page):
    page = open_page(server, "/export")
    sign_in(page, "one", "not the password")
    expect(page.get_by_text("do not match an account")).to_be_visible()
    expect(page.get_by_label("Name")).to_have_value("one")
    sign_in(page, "one")
    locked = page.get_by_text("Only a researcher can open this screen.")
    expect(locked).to_be_visible()
    server.kill()
    server.start()
    for name, screen in reversed(SCREENS.items()):
        page.goto(f"{server.url}/{name}")
        if name == "label":
            Labeller(page).ready()
        elif screen.for_annotators:
            expect(page.get_by_text("The sentences that you label will be here")).to_be_visible()
        else:
            expect(locked).to_be_visible()
            assert page.get_by_test_id("stMain").get_by_role("button").count() == 0
    (cookie,) = [one for one in page.context.cookies() if "session" in one["name"]]
    assert cookie["httpOnly"]
    assert cookie["value"] not in page.evaluate("document.cookie")


def test_a_link_keeps_its_project_and_its_view_through_a_sign_in(
    server, workspace, project, open_page
):
    other = catalogue.create_project(workspace, OPERATOR, "Other")
    address = f"/sentences?project={other.id}&words=warm+%26+%22cold%22"
    page = open_page(server, address, project=project)
    sign_in(page, "boss", "not the password")
    expect(page.get_by_text("do not match an account")).to_be_visible()
    sign_in(page, "boss")
    picker = page.get_by_role("combobox", name="Project")
    expect(picker).to_have_value("Other")
    expect(page.get_by_role("textbox", name="Search")).to_have_value('warm & "cold"')

    go_to(page, "data")
    expect(page).to_have_url(f"{server.url}/data?project={other.id}")
    choose(page, "Project", project.name)
    expect(page).to_have_url(f"{server.url}/data?project={project.id}")
    page.go_back()
    expect(picker).to_have_value("Other")
    page.go_back()
    expect(page).to_have_url(server.url + address)
    page.goto(f"{server.url}/data?project=999")
    expect(page.get_by_role("alert")).to_contain_text("project has been deleted")


def test_a_revoked_sessions_unsent_label_waits_for_the_person_who_made_it(
    server, workspace, project, open_page
):
    page = open_page(server)
    sign_in(page, "one")
    screen = Labeller(page).ready()
    settle(page)
    management.sign_out_everywhere(workspace, OPERATOR, "one")
    screen.press("Enter")

    sign_in(page, "two")
    screen.ready().press("Enter")
    screen.wait_until_saved()
    assert labelled_by(workspace, project) == {"two": 1}

    page.get_by_role("button", name="two").click()
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, "one")
    screen.ready().wait_until_saved()
    assert labelled_by(workspace, project) == {"one": 1, "two": 1}


def test_the_printed_link_makes_a_researcher_who_adds_the_others(workspace, serve, open_page):
    # The app takes this spelling for a public host, while the socket stays on 127.0.0.1.
    server = serve(workspace.folder, "--host", "127.1")
    (path,) = re.findall(rf"http://127\.1:{server.port}(/\?setup=\S+)", server.output)
    page = open_page(server, "/?setup=guessed")
    expect(page.get_by_role("alert")).to_contain_text("This link has expired")
    page.goto(server.url + path)
    page.get_by_label("Name").fill("boss")
    first, again = (page.locator(f"input[name={name}]") for name in ("password", "again"))
    first.fill(PASSWORD)
    again.fill(PASSWORD + " mistyped")
    press(page, "Make the account")
    expect(page.get_by_role("alert")).to_contain_text("The two passwords differ")
    first.fill(PASSWORD)
    again.fill(PASSWORD)
    press(page, "Make the account")

    go_to(page, "people")
    page.get_by_label("Name", exact=True).fill("one")
    page.locator("input[type=password]").fill(PASSWORD)
    press(page, "Add")
    expect(page.get_by_text("Added one.")).to_be_visible()
    standings = {one.person.name: one.standing for one in management.members(workspace, OPERATOR)}
    assert standings == {"boss": "researcher", "one": "annotator"}
    expect(open_page(server, path).get_by_role("heading", level=1)).to_have_text("Sign in")


def test_behind_https_the_cookie_is_secure_and_downloads_need_it(
    workspace, project, serve, new_context, tmp_path
):
    catalogue.change_settings(workspace, project.id, OPERATOR, retrain_every=0)
    add(workspace, project, unlabelled(2))
    server = serve(workspace.folder)
    context = new_context(ignore_https_errors=True)
    page = context.new_page()
    with https_proxy(server, tmp_path / "proxy") as address:
        page.goto(address)
        expect(page.get_by_role("heading", name="No accounts yet")).to_be_visible()
        management.add_account(workspace, OPERATOR, "boss", PASSWORD)
        page.reload()
        sign_in(page, "boss")
        screen = Labeller(page).ready()
        screen.press("Enter")
        screen.wait_until_saved()
        assert labelled_by(workspace, project) == {"boss": 1}
        (cookie,) = [one for one in context.cookies() if "session" in one["name"]]
        assert (cookie["secure"], cookie["httpOnly"]) == (True, True)

        download = "async () => (await fetch('/media/none.zip')).status"
        assert page.evaluate(download) == 404
        management.sign_out_everywhere(workspace, OPERATOR, "boss")
        assert page.evaluate(download) == 403
