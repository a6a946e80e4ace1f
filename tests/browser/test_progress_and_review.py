"""The Progress and Review screens, with the real worker behind them."""

import pytest
from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import create_project
from annotation.quality import suspects
from db import projects
from db.texts import sentences
from tests.annotation.made_up_project import GOLD, fill, unlabelled, without_first_span
from tests.browser.labeller import Labeller


@pytest.fixture
def workspace(served):
    return served


def test_progress_shows_the_curve_and_runs_a_simulation(server, workspace, open_page):
    project = create_project(workspace, OPERATOR, "curves")
    fill(workspace, project, unlabelled(GOLD[:90]))
    fill(workspace, project, GOLD[190:], "test")
    for size in (55, 70):
        fill(workspace, project, GOLD[:size])
        train_project(workspace, project.id, TrainOptions(warm=True))

    page = open_page(server, "/progress", name="Ada", project=project)
    charts = page.locator("[data-testid=stVegaLiteChart]:visible")
    for text in ("If you stop now", "70 of 90", "Keep labelling."):
        expect(page.get_by_text(text)).to_be_visible()
    page.get_by_text("Learning curve, confidence and pace").click()
    for text in ("Stability of predictions", "confidence is checked once it marks 300 spans"):
        expect(page.get_by_text(text)).to_be_visible()
    expect(charts).to_have_count(2)

    page.get_by_role("tab", name="Simulations").click()
    page.get_by_label("Seeds").fill("1")
    page.get_by_label("Up to").click()
    page.get_by_role("option", name="2% checked", exact=True).click()
    page.get_by_role("button", name="Simulate").click()
    expect(page.get_by_text("All the data gives 100.0.")).to_be_visible()
    expect(page.get_by_text("The simulated annotator makes no mistakes.")).to_be_visible()
    page.get_by_role("radio", name="Corrections").click()
    expect(charts.get_by_text("Corrections", exact=True)).to_be_visible()
    expect(charts.get_by_text("Random", exact=True)).to_be_visible()


def test_one_key_fixes_a_suspect_label_and_one_keeps_it(server, workspace, open_page):
    project = create_project(workspace, OPERATOR, "suspects")
    fill(workspace, project, [*map(without_first_span, GOLD[:2]), *GOLD[2:90]])

    page = open_page(server, "/review", name="Ada", project=project)
    page.get_by_role("button", name="Check the labels").click()
    screen, keys = Labeller(page), []
    for key in "mk":
        keys.append(screen.key)
        screen.press(key)
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    screen.wait_until_saved()

    assert suspects.queue(workspace, project.id, OPERATOR, 9).waiting == 0
    with workspace.database.read() as connection:
        stored = sentences.by_keys(connection, projects.get(connection, project.id), keys)
    assert [len(stored[key].sentence.labels.spans) for key in keys] == [2, 1]
