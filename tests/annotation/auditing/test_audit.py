import json
from dataclasses import replace

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.auditing.drawing import Draw, discard, draw
from annotation.auditing.filling import fill
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.labelling import queue, saving
from annotation.projects.catalogue import change_settings, get_project
from annotation.quality.authorship import set_excluded
from db.predictions import summaries
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, BOTH, OPINION
from tests.annotation import made_up_project
from tests.annotation.auditing.conftest import TRUTH
from tests.annotation.made_up_project import GOLD, unlabelled


def test_the_fill_keeps_given_labels_and_leaves_test_sentences_alone(study):
    filled = fill(*study.place)
    stored = study.read(sentences.by_keys, filled.labels)
    assert {one.sentence.text for one in stored.values()} == {one.text for one in GOLD[40:140]}
    for key, labels in filled.labels.items():
        assert labels.covers == BOTH
        assert labels.of(ASPECT) == stored[key].sentence.labels.spans
        assert all(span.confidence for span in labels.of(OPINION))
        assert stored[key].sentence.labels.covers == {ASPECT}


def test_the_sample_comes_first_and_nothing_shows_its_predictions(study):
    keys = [one.key for one in study.draw(10)]
    *sample, after = study.tasks("Ada", 11)
    assert [task.key for task in sample] == keys
    assert all(task.blind and task.reason == "audit" for task in sample)
    assert not any(task.suggested.spans or task.doubt or task.uncertainty for task in sample)
    assert after.suggested.spans
    assert {task.key for task in study.tasks("Bo", 5)}.isdisjoint(keys)
    assert {entry.uncertainty for _, entry in queue.head(*study.place, OPERATOR, 10)} == {None}
    assert set(keys) <= set(study.read(summaries.awaiting_unaided_labels))
    filled = fill(*study.place)
    assert (filled.held_back, len(filled.labels)) == (set(keys), 90)


def test_the_interval_holds_the_truth_and_an_audit_of_everything_is_exact(study):
    study.label("Ada", study.draw(30))
    found = study.report
    assert set(found.estimates) == {OPINION}
    f1 = found.estimates[OPINION].f1
    assert f1.low < study.true_f1 < f1.high < 100
    left_out = {one.text for one in found.checked if not TRUTH[one.text].of(OPINION)}
    assert left_out == {one.text for one in found.checked if one.is_mistake} != set()

    study.label("Ada", study.draw(500, more=True))
    f1 = study.report.estimates[OPINION].f1
    assert (study.report.size, f1.low, f1.high, study.true_f1) == (100, 100, 100, 100)


def test_there_is_no_figure_while_a_sentence_is_skipped_disputed_or_excluded(study):
    skipped, disputed, excluded, *others = study.draw(8)
    queue.skip(*study.place, study.person("Ada"), skipped.key)
    study.label("Ada", [disputed, *others])
    study.label("Bo", [disputed], spans=())
    study.label("Cy", [excluded])
    set_excluded(*study.place, OPERATOR, "Cy", True)
    found = study.report
    assert (found.state, found.answered, found.estimates) == ("open", 5, {})
    assert "1 skipped and 1 in dispute" in found.standing
    assert [task.key for task in study.tasks("Bo", 2)] == [skipped.key, excluded.key]

    study.label("Bo", [skipped, excluded])
    assert study.report.state == "open"
    study.label("Ada", [disputed], save=saving.adjudicate, reason=None)
    assert study.report.state == "finished"


def test_later_labels_take_their_errors_out_and_later_models_change_nothing(study):
    sample = study.draw(30)
    study.label("Ada", sample)
    before, predicted = study.report.estimates[OPINION].precision, fill(*study.place).labels
    # The worst choice for a naive estimate: only sentences that the model has wrong.
    rest = study.read(sentences.by_keys, predicted).values()
    wrong = [one for one in rest if not TRUTH[one.sentence.text].of(OPINION)][:5]
    study.label("Ada", wrong, reason="uncertain")
    study.train()

    found = study.report
    assert (found.state, found.labelled_since) == ("finished", 5)
    errors_before = (1 - before.value / 100) * (140 - sum(one.is_mistake for one in found.checked))
    items_now = 135 - sum(one.is_mistake for one in found.checked)
    after = found.estimates[OPINION]
    assert (1 - after.precision.value / 100) * items_now == pytest.approx(errors_before - 5)
    assert after.f1.low < study.true_f1 < after.f1.high
    filled = fill(*study.place)
    assert filled.model == "model 1"
    assert all(labels == predicted[key] for key, labels in filled.labels.items())


def test_agreeing_with_the_model_afterwards_does_not_improve_its_record(study):
    sample = study.draw(30)
    study.label("Ada", sample)
    mistakes = [one for one in study.report.checked if one.is_mistake]
    for one in mistakes:
        stored = study.read(sentences.by_keys, [one.key]).values()
        study.label("Ada", stored, one.predicted.spans, saving.save_edit, "edit")
    assert [one for one in study.report.checked if one.is_mistake] == mistakes


@pytest.mark.parametrize("change", ["import", "task", "exclusion"])
def test_work_that_the_sample_cannot_speak_for_ends_the_audit(study, change):
    study.label("Bo", study.tasks("Bo", 2), reason="uncertain")
    study.label("Ada", study.draw(5))
    made_up_project.fill(study.workspace, get_project(*study.place), GOLD[150:155])
    assert study.report.state == "finished"
    if change == "import":
        rows = unlabelled(GOLD[160:163])
        import_sentences(*study.place, OPERATOR, rows, ImportOrigin("b.jsonl"), "none")
    elif change == "task":
        change_settings(*study.place, OPERATOR, task="triplets")
    else:
        set_excluded(*study.place, OPERATOR, "Bo", True)
    found = study.report
    assert (found.state, found.estimates) == ("ended", {})
    assert found.standing in fill(*study.place).notes
    with pytest.raises(RncrfError, match="Draw a new one"):
        study.draw(5, more=True)


def test_an_out_of_date_screen_cannot_discard_a_newer_audit(study):
    study.draw(3)
    first = study.report.audit.id
    study.draw(4)
    discard(*study.place, OPERATOR, first)
    assert study.report.size == 4
    discard(*study.place, OPERATOR, study.report.audit.id)
    assert study.report is None
    assert study.tasks("Ada", 1)[0].suggested.spans


def test_the_command_draws_and_counts_labels_that_come_in_a_file(study):
    assert "has no audit" in study.run("--json").stderr
    drawn = [json.loads(line) for line in study.run("--draw", 20).stdout.splitlines()]
    assert [set(row) for row in drawn] == [{"id", "text"}] * 20
    unfinished = study.run("--json")
    assert (unfinished.exit_code, unfinished.stdout) == (1, "")
    assert "0 of the audit's 20 sentences" in unfinished.stderr

    rows = [replace(GOLD[int(row["id"])], labels=TRUTH[row["text"]]) for row in drawn]
    origin = ImportOrigin("answers.jsonl", annotator=study.person("Ada"))
    import_sentences(*study.place, OPERATOR, rows, origin, "none")
    figures = json.loads(study.run("--json").stdout)["OPINION"]
    assert figures["low"] < figures["f1"] <= figures["high"]
    assert f"{figures['f1']:.1f} ({figures['low']:.1f} to" in study.run().stdout


def test_without_a_model_there_is_nothing_to_audit(workspace, project):
    made_up_project.fill(workspace, project, unlabelled(GOLD[:5]))
    with pytest.raises(RncrfError, match="no model that can fill in"):
        draw(workspace, project.id, OPERATOR, Draw(3))
