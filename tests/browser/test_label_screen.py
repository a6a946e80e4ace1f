"""No label is lost or doubled between a key press and the database."""

from dataclasses import replace
from itertools import count

import pytest
from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.labelling import flags
from annotation.projects import catalogue
from db.labels import annotations
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from rncrf.text.sentences import Sentence
from tests.browser.labeller import Labeller

NUMBERS = count(1)
DROP_MESSAGES = "() => { WebSocket.prototype.send = () => {} }"
NOTE_DIALOGS = """() => new MutationObserver(() => {
  window.sawDialog ||= Boolean(document.querySelector("[role=dialog]"));
}).observe(document.body, {childList: true, subtree: true})"""


@pytest.fixture
def workspace(served):
    return served


def project_of(workspace, rows, name=None):
    project = catalogue.create_project(workspace, OPERATOR, name or f"Project {next(NUMBERS)}")
    catalogue.change_settings(workspace, project.id, OPERATOR, retrain_every=0)
    import_sentences(workspace, project.id, OPERATOR, rows, ImportOrigin("reviews.jsonl"), "none")
    return project


def dishes(number):
    given = Labels((Span(0, 4, ASPECT),), frozenset([ASPECT]))
    return [Sentence(f"Dish {index} was tasty.", labels=given) for index in range(number)]


def saved(workspace, project, keys):
    """Return what people saved for each sentence, oldest first."""
    with workspace.database.read() as connection:
        histories = annotations.histories(
            connection, catalogue.get_project(workspace, project.id), keys
        )
    return [[one for one in histories[key] if one.kind == "person"] for key in keys]


def label_some(screen, number):
    keys = []
    for _ in range(number):
        keys.append(screen.key)
        screen.word("tasty").click()
        screen.press("Enter")
    return keys


def assert_each_saved_once(workspace, project, keys):
    marks = [[len(one.labels.spans) for one in own] for own in saved(workspace, project, keys)]
    assert marks == [[1]] * len(set(keys))


def test_twenty_enters_30_ms_apart_save_twenty_sentences_once_each(server, workspace, open_page):
    project = project_of(workspace, dishes(60))
    page = open_page(server, "/label", name="Ada", project=project)
    screen = Labeller(page).ready()
    # Pressed from inside the page, as a round trip to the test would space them further apart.
    keys = screen.root.evaluate("""async root => {
      const keys = [];
      for (let press = 0; press < 20; press++) {
        keys.push(Number(root.dataset.key));
        root.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", composed: true}));
        await new Promise(resolve => setTimeout(resolve, 30));
      }
      return keys;
    }""")
    screen.wait_until_saved()
    expect(screen.root).to_contain_text("20 of 60 labelled")
    assert len(set(keys)) == 20
    stored = [[one.labels for one in own] for own in saved(workspace, project, keys)]
    assert stored == [[Labels(covers=frozenset([OPINION]))]] * 20
    assert screen.key not in keys


def test_more_sentences_arrive_before_those_fetched_ahead_run_out(server, workspace, open_page):
    project = project_of(workspace, dishes(60))
    screen = Labeller(open_page(server, "/label", name="Ada", project=project)).ready()
    for labelled in range(1, 31):
        screen.press("Enter")
        assert screen.root.get_attribute("data-key")
        expect(screen.root).to_contain_text(f"{labelled} of 60 labelled")


def test_a_name_and_unsent_labels_survive_a_reload(server, workspace, open_page):
    project = project_of(workspace, dishes(12))
    page = open_page(server, "/", project=project)
    page.get_by_label("Your name").fill('Zoë; "Z"')
    page.get_by_role("button", name="Continue").click()
    screen = Labeller(page).ready()
    page.evaluate(DROP_MESSAGES)
    keys = label_some(screen, 5)
    expect(screen.status).to_contain_text("5 unsaved")
    assert saved(workspace, project, keys) == [[]] * 5
    page.reload()
    expect(screen.root).to_contain_text("5 of 12 labelled")
    screen.wait_until_saved()
    assert_each_saved_once(workspace, project, keys)
    assert saved(workspace, project, keys)[0][0].author == 'Zoë; "Z"'
    assert screen.key not in keys

    # Labels that are still in the browser also arrive from any other screen.
    page.evaluate(DROP_MESSAGES)
    keys = label_some(screen, 2)
    page.goto(server.url + "/sentences")
    page.wait_for_function("!Object.keys(localStorage).some(key => key.includes(':outbox:'))")
    assert_each_saved_once(workspace, project, keys)


def test_labelling_goes_on_while_the_server_is_killed_and_restarted(server, workspace, open_page):
    project = project_of(workspace, dishes(30))
    page = open_page(server, "/label", name="Ada", project=project)
    screen = Labeller(page)
    keys = label_some(screen, 3)
    page.evaluate(NOTE_DIALOGS)
    server.kill()
    try:
        page.wait_for_function("window.sawDialog && !document.querySelector('[role=dialog]')")
        keys.append(screen.key)
        screen.press("End", "ArrowLeft", "o", "Enter")
        keys += label_some(screen, 3)
        expect(screen.status).to_contain_text("unsaved, kept in this browser")
        keys.append(screen.key)
        screen.word("tasty").click()
    finally:
        server.start()
    expect(screen.root).to_contain_text("7 of 30 labelled")
    expect(screen.status).to_have_text("Not saved yet")
    screen.press("b")
    assert screen.key == keys[-2]
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Label").click()
    screen.press("Enter", "Enter")
    expect(screen.root).to_contain_text("8 of 30 labelled")
    assert_each_saved_once(workspace, project, keys)


def test_two_annotators_never_get_the_same_sentence(server, workspace, open_page):
    project = project_of(workspace, dishes(60))
    first, second = (
        Labeller(open_page(server, "/label", name=name, project=project)) for name in "AB"
    )
    keys = [key for _ in range(4) for screen in (first, second) for key in label_some(screen, 1)]
    first.wait_until_saved()
    second.wait_until_saved()
    assert len({*keys, first.key, second.key}) == 10
    assert [own[0].author for own in saved(workspace, project, keys)] == list("AB") * 4


def test_offsets_count_code_points_and_markup_stays_text(server, workspace, open_page):
    markup = "<script>window.ran = 1</script> **bold** $5 or $10 <img src=x onerror=window.ran=1>"
    texts = {"😀 Great pizza": "pizza", " Cafe\u0301\u00a0 food.\r\nRude 👩‍🍳 staff.": "staff"}
    rows = [Sentence(text) for text in [*texts, markup]]
    project = project_of(workspace, rows, name=markup[:50])
    page = open_page(server, "/label", name=markup[:50], project=project)
    screen = Labeller(page).ready()
    keys = {}
    screen.press("a")
    for _ in rows:
        text = screen.root.locator(".spoken").text_content()
        keys[text] = screen.key
        if text == markup:
            shown = screen.root.locator(".word").all_text_contents()
            assert "".join(shown) == markup.replace(" ", "")
        else:
            screen.word(texts[text]).click()
        screen.press("Enter")
    expect(screen.root).to_contain_text("All done")
    (pizza,), (staff,) = saved(workspace, project, [keys[text] for text in texts])
    assert pizza.labels == Labels((Span(8, 13, ASPECT),), BOTH)
    assert rows[1].text[slice(*staff.labels.spans[0].extent)] == "staff"
    expect(page.get_by_test_id("stSidebar").get_by_role("button", name=markup[:50])).to_be_visible()
    assert page.evaluate("window.ran") is None


def test_a_flag_a_skip_and_a_correction_reach_the_database(server, workspace, open_page):
    project = project_of(workspace, [replace(row, labels=Labels()) for row in dishes(2)])
    page = open_page(server, "/label", name="Ada", project=project)
    screen = Labeller(page).ready()
    skipped = screen.key
    screen.press("f")
    page.keyboard.type("Sarcasm, or a real compliment?")
    screen.press("Enter", "s")
    keys = label_some(screen, 1)
    screen.press("b", "c", "Enter")
    expect(screen.root).to_contain_text("Nothing new for you")
    assert [len(one.labels.spans) for one in saved(workspace, project, keys)[0]] == [1, 0]
    (flag,) = flags.open_flags(workspace, project.id, OPERATOR)
    assert flag.comment == "Sarcasm, or a real compliment?"
    page.get_by_role("button", name="Bring back 1 skipped").click()
    assert screen.key == skipped
