"""Fine-tuning a final model from the Model screen."""

import zipfile

from playwright.sync_api import expect

import rncrf
from annotation.importing.ready_made import fill_with_sample
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import status
from tests.browser.navigation import choose, open_tab, press, settle
from tests.browser.test_screens import downloaded
from tests.rncrf.model.reviews import write_tiny_bert


def test_a_tiny_encoder_is_fine_tuned_compared_and_downloaded(
    workspace, project, serve, open_page, tmp_path
):
    downloads = tmp_path / "hub" / "models--tests--tiny"
    write_tiny_bert(downloads / "snapshots" / ("0" * 40), layers=6)
    (downloads / "refs").mkdir()
    (downloads / "refs" / "main").write_text("0" * 40)
    fill_with_sample(workspace, project.id)
    train_project(workspace, project.id, TrainOptions("offline"))
    env = {"HF_HUB_CACHE": str(tmp_path / "hub"), "RNCRF_PARSER": "none"}
    page = open_page(serve(workspace.folder, env=env), "/model", name="Ada", project=project)

    open_tab(page, "Training")
    choose(page, "Preset", "accurate")
    page.get_by_label("Hugging Face encoder").fill("tests/tiny")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Expect about 1 minute on")).to_be_visible()
    settle(page)
    press(page, "Train afresh")
    expect(page.get_by_text("Final model: version 2")).to_be_visible()
    open_tab(page, "Versions")
    expect(page.get_by_role("heading", name="Version 2 against version 1")).to_be_visible()
    expect(page.get_by_test_id("stTable").locator("tbody tr")).to_have_count(2)
    assert status(workspace, project.id).model.version == 1

    settle(page)
    zipfile.ZipFile(downloaded(page, "Download the model")).extractall(tmp_path)
    assert rncrf.load(tmp_path / "model-2").record.settings.fine_tune
    press(page, "Use the newest instead")
    expect(page.get_by_text("Final model: version 2")).to_be_hidden()
    press(page, "Make it final")
    expect(page.get_by_text("Final model: version 1")).to_be_visible()
