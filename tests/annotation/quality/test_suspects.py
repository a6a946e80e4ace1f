import json
from dataclasses import replace
from math import exp

import pytest
from click.testing import CliRunner

from annotation.accounts.management import add_account
from annotation.accounts.roles import OPERATOR, NotAllowedError, person_named
from annotation.cli.main import cli
from annotation.labelling.saving import Submission, save_edit
from annotation.learning.learning_curve import standing
from annotation.learning.simulations import studies
from annotation.quality import suspects
from db.texts import sentences
from rncrf.model.settings import PRESETS
from rncrf.text.labels import ASPECT, Labels, Quad
from tests.annotation.made_up_project import GOLD, fill, without_first_span
from tests.rncrf.active.made_up import QUICK


@pytest.fixture
def checked(workspace, project, monkeypatch):
    """The first three sentences lack their aspect, and the third was never read for opinions."""
    monkeypatch.setitem(PRESETS, "offline", QUICK)
    rows = [*map(without_first_span, GOLD[:3]), *GOLD[3:90]]
    rows[2] = replace(rows[2], labels=rows[2].labels.only([ASPECT]))
    fill(workspace, project, rows)
    fill(workspace, project, [without_first_span(GOLD[90])], "test")
    assert suspects.find_suspects(workspace, project.id, OPERATOR) == 90
    return waiting(workspace, project)


def waiting(workspace, project):
    queue = suspects.queue(workspace, project.id, OPERATOR, 99)
    assert queue.waiting == len(queue.head)
    return {item.sentence.id: item for item in queue.head}


def labels_of(workspace, project, item):
    with workspace.database.read() as connection:
        found = sentences.by_keys(connection, replace(project, last_sentence=999), [item.key])
    return found[item.key].sentence.labels


def test_kept_and_fixed_sentences_leave_the_queue_for_good(workspace, project, checked):
    assert set(checked) == {"0", "1", "2"}
    ada, fixed, kept = person_named(workspace, "Ada"), checked["0"], checked["2"]
    for _resent in range(2):
        suspects.decide(
            workspace, project.id, ada, Submission("a", fixed.key, fixed.proposal.spans)
        )
    suspects.decide(workspace, project.id, ada, Submission("b", kept.key, ()))
    assert labels_of(workspace, project, fixed) == GOLD[0].labels
    # Keeping its aspects does not declare that it has no opinions.
    assert labels_of(workspace, project, kept) == kept.sentence.labels
    assert set(waiting(workspace, project)) == {"1"}
    suspects.find_suspects(workspace, project.id, OPERATOR)
    assert set(waiting(workspace, project)) == {"1"}


@pytest.mark.parametrize("fixes_one", [False, True])
def test_the_list_is_worth_reading_until_its_labels_keep_being_right(
    workspace, project, checked, monkeypatch, fixes_one
):
    monkeypatch.setattr(suspects, "KEPT_IN_A_ROW", 2)
    first, second, last = checked.values()
    monkeypatch.setattr(suspects, "WORTH_READING", exp(-(second.strength + last.strength) / 2))
    assert suspects.queue(workspace, project.id, OPERATOR, 0).worth_reading == 2
    for item in (first, second):
        assert not suspects.queue(workspace, project.id, OPERATOR, 0).has_dried_up
        spans = item.proposal.spans if fixes_one and item is first else item.sentence.labels.spans
        sent = Submission(str(item.key), item.key, spans)
        suspects.decide(workspace, project.id, person_named(workspace, "Ada"), sent)
    queue = suspects.queue(workspace, project.id, OPERATOR, 0)
    assert (queue.waiting, queue.worth_reading, queue.has_dried_up) == (1, 0, not fixes_one)


def test_a_sentence_edited_elsewhere_leaves_the_queue(workspace, project, checked):
    edit = Submission("a", checked["1"].key, GOLD[1].labels.spans)
    save_edit(workspace, project.id, person_named(workspace, "Ada"), edit)
    arguments = ["review", "--no-check", "--project", project.name]
    result = CliRunner().invoke(cli, [*arguments, "--workspace", str(workspace.folder)])
    rows = {row["id"]: row for row in map(json.loads, result.stdout.splitlines())}
    assert set(rows) == {"0", "2"}
    assert len(rows["0"]["proposal"]) == len(rows["0"]["spans"]) + 1


def test_a_wrong_polarity_is_found_and_corrected(workspace, project, monkeypatch):
    def triplet(sentence, wrong=False):
        aspect, opinion = sentence.labels.spans
        is_good = sentence.text[opinion.start : opinion.end] in ("superb", "lovely", "fresh")
        polarity = "positive" if is_good != wrong else "negative"
        return replace(
            sentence,
            labels=Labels.from_quads([Quad(aspect.extent, opinion.extent, None, polarity)]),
        )

    monkeypatch.setitem(PRESETS, "offline", QUICK)
    fill(workspace, project, [triplet(GOLD[0], wrong=True), *map(triplet, GOLD[1:90])])
    suspects.find_suspects(workspace, project.id, OPERATOR)
    worst = next(iter(waiting(workspace, project).values()))
    assert (worst.sentence.id, worst.proposed) == ("0", triplet(GOLD[0]).labels)


def test_review_progress_and_simulations_are_for_researchers(workspace, project):
    add_account(workspace, OPERATOR, "Ada", "a long enough password", "researcher")
    annotator = add_account(workspace, OPERATOR, "Bo", "a long enough password", "annotator")
    for call in (suspects.find_suspects, suspects.request_check, standing, studies):
        with pytest.raises(NotAllowedError):
            call(workspace, project.id, annotator)
    with pytest.raises(NotAllowedError):
        suspects.queue(workspace, project.id, annotator, 1)
    with pytest.raises(NotAllowedError):
        suspects.decide(workspace, project.id, annotator, Submission("a", 1, ()))
