"""The tutorial's path: check some of the sample, audit the rest, download it and release it."""

import re
import zipfile
from uuid import uuid4

from playwright.sync_api import expect

from annotation.accounts.roles import OPERATOR, person_named
from annotation.importing.ready_made import fill_with_sample
from annotation.labelling import queue, saving
from annotation.learning.bases import THE_STARTER, choose_base
from annotation.learning.ranking import rank_with_base
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import change_settings, create_project, status
from tests.browser.labeller import Labeller
from tests.browser.navigation import go_to, open_tab, press, settle

AUDITED = 4


def check_the_head_of_the_queue(workspace, project, count):
    person = person_named(workspace, "Ada")
    rank_with_base(workspace, project.id)
    for task in queue.next_tasks(workspace, project.id, person, count):
        submission = saving.Submission(uuid4().hex, task.key, task.suggested.spans, seconds=12)
        saving.save(workspace, project.id, person, submission)
    train_project(workspace, project.id, TrainOptions())


def test_the_sample_ends_as_an_audited_bio_file(server, served, open_page):
    project = create_project(served, OPERATOR, "finished")
    change_settings(served, project.id, OPERATOR, preset="offline", retrain_every=0)
    choose_base(served, project.id, OPERATOR, THE_STARTER)
    fill_with_sample(served, project.id)
    check_the_head_of_the_queue(served, project, 50)
    train = status(served, project.id).train

    page = open_page(server, "/progress", name="Ada", project=project)
    expect(page.get_by_text("If you stop now, the finished dataset's F1 is about")).to_be_visible()
    expect(page.get_by_text("It takes about 8 minutes at your pace.")).to_be_visible()
    page.get_by_label("Sentences in the audit").fill(str(AUDITED))
    page.keyboard.press("Enter")
    press(page, f"Audit {AUDITED} sentences")
    page.get_by_role("link", name="Label the audit's sentences").click()

    screen = Labeller(page).ready()
    for done in range(AUDITED):
        expect(screen.root).to_contain_text(f"Audit: {done} of {AUDITED} labelled.")
        assert not screen.root.locator(".suggested, .doubtful").count()
        screen.root.locator(".word").nth(1).click()
        screen.press("Enter")
        screen.wait_until_saved()
    expect(screen.root).to_contain_text("The audit is labelled.")

    go_to(page, "progress")
    expect(page.get_by_text("Measured by the audit")).to_be_visible()
    row = page.get_by_role("row").filter(has_text="Opinions")
    f1 = re.findall(r"[\d.]+ \([\d.]+ to [\d.]+\)", row.inner_text())[-1]
    page.get_by_text("that the model got wrong").click()
    expect(page.locator(".marked-text mark.opinion").first).to_be_visible()

    page.get_by_role("link", name="Export the filled dataset").click()
    page.get_by_text("Fill in the rest with the model").click()
    press(page, "Prepare the file")
    expect(page.get_by_text(f"Audited opinion F1: {f1}")).to_be_visible()
    with page.expect_download() as download:
        press(page, f"Download {train.sentences} sentences")
    blocks = download.value.path().read_text(encoding="utf-8").strip("\n").split("\n\n")
    marks = [{line.split("\t")[1] for line in block.split("\n")} for block in blocks]
    checked = train.complete + AUDITED
    assert (marks.count({"CHECKED"}), len(marks)) == (checked, train.sentences)
    assert marks.count({"PREDICTED"}) == train.sentences - checked

    open_tab(page, "A release")
    press(page, "Edit")
    page.get_by_role("textbox", name="Where the reviews came from").fill("The sample")
    page.get_by_role("textbox", name="Licence").fill("CC BY 4.0")
    page.get_by_role("button", name="Save for the card").click()
    expect(page.get_by_text("CC BY 4.0.")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_text("The training set as the model fills it in").click()
    settle(page)
    press(page, "Make release 1")
    with page.expect_download() as download:
        press(page, "Release 1 ·")
    release = zipfile.ZipFile(download.value.path())
    (card,) = (release.read(name).decode() for name in release.namelist() if "README" in name)
    assert "CC BY 4.0" in card
    assert f1 in card
