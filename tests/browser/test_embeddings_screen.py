"""Training embeddings in the background, and asking them questions."""

import re

from playwright.sync_api import expect

from annotation import embeddings
from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from tests.browser.navigation import press, settle
from tests.rncrf.papers.wdemb.reviews import DISHES, PEOPLE, reviews


def test_embeddings_are_trained_asked_and_mapped(workspace, project, serve, open_page):
    def add(sentences, name):
        import_sentences(
            workspace, project.id, OPERATOR, sentences, ImportOrigin(name, "train"), None
        )

    def expect_among_answers(words):
        cells = page.get_by_role("tabpanel").locator("td")
        expect(cells.filter(has_text=re.compile("|".join(words))).first).to_be_attached()

    add(reviews(20), "few.conllu")
    page = open_page(serve(workspace.folder), "/embeddings", name="Ada", project=project)
    expect(page.get_by_text("at least 20,000 are needed")).to_be_visible()
    expect(page.get_by_role("button", name="Train embeddings")).to_be_disabled()

    add(reviews(3700, seed=1), "more.conllu")
    page.reload()
    press(page, "Train embeddings")
    expect(page.get_by_text("66 words and")).to_be_visible()
    settle(page)

    word = page.get_by_role("textbox", name="Word", exact=True)
    word.fill("waiter1")
    word.press("Enter")
    expect_among_answers(PEOPLE)
    word.fill("*dish1*$")
    word.press("Enter")
    expect(page.get_by_text('"*dish1*$" has no vector')).to_be_visible()

    page.get_by_role("tab", name="Word + path").click()
    page.get_by_label("From the word").fill("tasty1")
    page.get_by_label("From the word").press("Enter")
    expect_among_answers(DISHES)

    page.get_by_role("tab", name="Map of terms").click()
    expect(page.get_by_test_id("stVegaLiteChart")).to_be_visible()

    page.get_by_text("Use in retraining").click()
    expect(page.get_by_text("Retraining now reads")).to_be_visible()
    assert embeddings.used_in_training(workspace, project.id)
