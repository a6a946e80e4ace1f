"""A screen keeps to its project, and shows text as it was given."""

from playwright.sync_api import expect

from annotation import jobs
from annotation.accounts.roles import OPERATOR, person_named
from annotation.labelling.flags import flag
from annotation.projects.catalogue import create_project
from db import projects
from tests.browser.labeller import Labeller
from tests.browser.navigation import settle
from tests.making import add, stored, unlabelled

COPY = """element => {
  getSelection().selectAllChildren(element);
  return getSelection().toString().trim();
}"""
AWKWARD = (
    "See https://example.org/a_b, www.example.org or me@example.org :smile: :material/home: "
    ":red[x] a::b -> <- <-> -- >= ~= $5 or $6 **not bold** `it` two  spaces\n\n    and a line"
)


def test_an_import_never_goes_into_another_project_than_its_preview(server, served, open_page):
    _, doomed = (create_project(served, OPERATOR, name) for name in ("Stays", "Doomed"))
    page = open_page(server, "/data", project=doomed)
    file = {"name": "few.txt", "mimeType": "text/plain", "buffer": b"Good soup.\nSlow staff.\n"}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text("2 sentences")).to_be_visible()
    settle(page)
    with served.database.write() as connection:
        projects.hide(connection, doomed.id)
        remaining = projects.listed(connection)
    imports = [jobs.recent(served, one.id, "import") for one in remaining]
    page.get_by_role("button", name="Import").last.click()
    expect(page.get_by_role("alert")).to_contain_text("project has been deleted")
    assert [jobs.recent(served, one.id, "import") for one in remaining] == imports

    page.get_by_role("combobox", name="Project").fill("Stays")
    page.get_by_role("option", name="Stays").click()
    expect(page.get_by_text("You see a preview before anything is added")).to_be_visible()


def test_a_flag_brings_adjudicate_into_the_menu_and_its_comment_is_copied_unchanged(
    server, served, open_page
):
    project = create_project(served, OPERATOR, "Alone")
    add(served, project, unlabelled(1))
    key = stored(served, project)[0].key
    page = open_page(server, "/agreement", name="Ada", project=project)
    expect(page.get_by_role("heading", level=1)).to_have_text("Agreement")
    menu = page.get_by_test_id("stSidebarNav")
    assert menu.locator("a[href$='/agreement'], a[href$='/adjudicate']").count() == 0

    flag(served, project.id, person_named(served, "Ada"), key, AWKWARD, "awkward")
    page.reload()
    menu.get_by_role("link", name="Adjudicate").click()
    page.get_by_role("radio", name="Flags").click()
    comment = page.get_by_test_id("stCaptionContainer").filter(has_text="Flagged by Ada")
    assert comment.evaluate(COPY) == f"Flagged by Ada: {AWKWARD}"
    assert comment.locator("a, img, strong, code").count() == 0


def test_a_restart_leaves_each_tab_on_its_own_project(server, served, open_page):
    mine, other = (create_project(served, OPERATOR, name) for name in ("First tab", "Second tab"))
    add(served, mine, unlabelled(3))
    page = open_page(server, "/label", name="Ada", project=mine)
    screen = Labeller(page).ready()
    settle(page)
    cookie = {"name": f"rncrf-project-{server.uid}", "value": str(other.id), "url": server.url}
    page.context.add_cookies([cookie])  # As choosing that project in another tab does.
    server.kill()
    screen.press("Enter")
    server.start()
    expect(screen.root).to_contain_text("1 of 3 labelled")
    expect(page.get_by_role("combobox", name="Project")).to_have_value("First tab")
