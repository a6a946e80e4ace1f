"""Upload SemEval, label opinions, retrain, follow the model's doubts, and download BIO."""

import json
import statistics
import time

import pytest
from playwright.sync_api import expect

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.labelling import queue
from annotation.projects import catalogue
from rncrf.active.ranking import MINIMUM_EXAMPLES
from rncrf.text.labels import OPINION
from tests.browser.labeller import Labeller
from tests.browser.navigation import go_to

LONG_WAIT_SECONDS = 600


class Annotator:
    """Marks the gold opinions with the mouse, and notes the BIO rows that this should give."""

    def __init__(self, screen, gold):
        self.screen, self.gold, self.rows = screen, gold, {}

    def label(self):
        screen, key = self.screen, self.screen.key
        text = screen.root.locator(".spoken").text_content()
        boxes = screen.root.locator(".word")
        words = boxes.all_text_contents()
        if screen.root.locator(".word.piece").count():
            return screen.press("s")  # An aspect ends inside a token, which BIO cannot say.
        starts, end = [], 0
        for word in words:
            starts.append(text.index(word, end))
            end = starts[-1] + len(word)
        tags = ["O"] * len(words)
        screen.press("c")
        for span in self.gold[text]:
            under = [at for at, start in enumerate(starts) if span["start"] <= start < span["end"]]
            if not under:
                continue
            for at in under:
                tags[at] = ("B-" if at == under[0] else "I-") + span["label"]
            if span["label"] == OPINION:
                boxes.nth(under[0]).drag_to(boxes.nth(under[-1]))
        screen.press("Enter")
        self.rows[key] = list(zip(words, tags, strict=True))

    @property
    def with_opinions(self):
        return sum(any(tag == "B-OPINION" for _, tag in rows) for rows in self.rows.values())


def wait_for_model(workspace, project, newer_than):
    deadline = time.monotonic() + LONG_WAIT_SECONDS
    while time.monotonic() < deadline:
        job = jobs.latest(workspace, project.id, "retrain")
        model = catalogue.status(workspace, project.id).model
        assert job is None or job.error is None
        if model and model.version > newer_than and not job.pending:
            return model
        time.sleep(0.3)
    pytest.fail("No new model came")


@pytest.mark.first
def test_the_whole_loop_on_semeval(shared_data, workspace, serve, open_page):
    pytest.importorskip("en_core_web_md")
    lines = (shared_data / "gold" / "res14-train.jsonl").read_text(encoding="utf-8").splitlines()
    gold = {row["text"]: row["spans"] for row in map(json.loads, lines)}
    server = serve(workspace.folder, env={"RNCRF_PARSER": "spacy:en_core_web_md"})

    researcher = open_page(server)
    upload = researcher.locator("input[type=file]").first
    upload.set_input_files(shared_data / "semeval14" / "restaurants-train.xml")
    share = researcher.get_by_role("spinbutton")
    share.fill("0")
    share.press("Enter")
    expect(researcher.get_by_text("opinions still to label")).to_be_visible()
    researcher.get_by_role("button", name="Import").click()
    done = researcher.get_by_role("link", name="Start labelling")
    done.wait_for(timeout=LONG_WAIT_SECONDS * 1000)
    (project,) = catalogue.list_projects(workspace)
    assert catalogue.status(workspace, project.id).train.sentences == 3041

    screen = Labeller(open_page(server, name="Ada")).ready()
    annotator = Annotator(screen, gold)
    expect(screen.root).to_contain_text("can suggest opinions after 20 more sentences")
    assert screen.root.locator(".arc").count() > 0
    while annotator.with_opinions < MINIMUM_EXAMPLES + 2:
        annotator.label()
    screen.wait_until_saved()
    by_itself = wait_for_model(workspace, project, newer_than=0)

    go_to(researcher, "model")
    researcher.get_by_role("button", name="Retrain").click()
    annotator.label()
    screen.wait_until_saved()
    model = wait_for_model(workspace, project, newer_than=by_itself.version)
    assert OPINION in model.ready

    annotator.label()
    expect(screen.root).to_contain_text(f"model {model.version}")
    for _ in range(10):
        annotator.label()
        if screen.terms(".suggested") and "unsure" in screen.root.locator(".reason").inner_text():
            break
    else:
        pytest.fail("No doubtful sentence came with suggestions")
    screen.wait_until_saved()
    ranked = {
        stored.key: entry for stored, entry in queue.head(workspace, project.id, OPERATOR, 200)
    }
    doubts = [entry.uncertainty for entry in ranked.values() if entry.reason == "uncertain"]
    assert ranked[screen.key].uncertainty > statistics.median(doubts)
    assert screen.root.locator(".doubtful").count() > 0

    go_to(researcher, "export")
    with researcher.expect_download() as download:
        researcher.get_by_role("button", name=f"Download {len(annotator.rows)} sentences").click()
    blocks = download.value.path().read_text(encoding="utf-8").strip("\n").split("\n\n")
    exported = [[tuple(line.split("\t")) for line in block.split("\n")] for block in blocks]
    assert exported == [rows for _, rows in sorted(annotator.rows.items())]
    assert "Traceback" not in server.output
