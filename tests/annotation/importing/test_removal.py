"""Cancelling an import, removing a file, and what a model may go on from."""

from dataclasses import replace

import pytest
from click.testing import CliRunner

from annotation import jobs
from annotation.accounts.roles import OPERATOR, NotAllowedError
from annotation.cli.remove import command
from annotation.importing import moving, parsing, ready_made
from annotation.importing.files import import_incoming
from annotation.importing.opening import Incoming
from annotation.importing.removal import describe_removal, remove_file, removed_files, return_file
from annotation.importing.staging import ImportOrigin
from annotation.labelling import flags
from annotation.labelling.browsing import Wanted, browse
from annotation.labelling.queue import head, next_tasks
from annotation.learning.outlook import read_learning
from annotation.project_state import awaits_trees, may_start_warm, retrain_is_due
from annotation.projects.catalogue import get_project, list_projects, status
from annotation.worker import running
from annotation.worker.housekeeping import tidy
from db import projects
from db.backups.backup import faults
from db.learning import models
from db.records import ModelVersion
from rncrf.errors import RncrfError
from rncrf.parsers.plain import PlainParser
from rncrf.text.labels import BOTH, OPINION, Span
from rncrf.text.sentences import Sentence
from tests.annotation.importing.test_files import WholeTextParser
from tests.making import add, label_next, marked, stored, unlabelled

WARM = Span(12, 16, OPINION)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(moving, "MOVED_AT_ONCE", 3)
    monkeypatch.setattr(parsing, "FIRST_CHUNK", 2)


def file_named(workspace, project, name):
    files = [*status(workspace, project.id).files]
    files += [removal.file for removal in removed_files(workspace, project.id)]
    return next(file for file in files if file.file_name == name)


def remove(workspace, project, name, **options):
    file = file_named(workspace, project, name)
    return remove_file(workspace, project.id, OPERATOR, file.id, **options)


def bring_back(workspace, project, name):
    return return_file(workspace, project.id, OPERATOR, file_named(workspace, project, name).id)


def contents(workspace, project):
    return [
        (one.key, one.sentence, one.split, one.annotators) for one in stored(workspace, project)
    ]


def row_counts(workspace):
    with workspace.database.read() as connection:
        assert faults(connection) == []
        count = "SELECT count(*) FROM {}".format
        tables = ("projects", "imports", "sentences", "source_rows", "annotations", "parses")
        return [connection.exec_driver_sql(count(table)).scalar() for table in tables]


def give_model(workspace, project):
    """Record a model that has learnt the present labels, and return it."""
    with workspace.database.write() as connection:
        now = projects.get(connection, project.id)
        revisions = (now.label_revision, now.parse_revision)
        new = ModelVersion(None, "offline", False, *revisions, 1, 1, BOTH, False, 1.0, {}, 0.0)
        model = models.add(connection, now, new)
        projects.activate(connection, project.id, model.id, now.ranking_id)
        projects.note_attempt(connection, project.id, now.label_revision)
    return model


def starts_afresh(workspace, project, model):
    with workspace.database.read() as connection:
        now = read_learning(connection, projects.get(connection, project.id))
    is_cold = not may_start_warm(now.project, model, model.base)
    assert retrain_is_due(now) == is_cold
    return is_cold


def import_until_parsed(workspace, project, rows, then, job=None):
    """Import, and call `then` once the first sentences are in the queue."""

    def progress(stage, share):
        if stage.startswith("Parsed") and share:
            then()

    origin = ImportOrigin("new.csv", job_id=job and job.id)
    import_incoming(workspace, project.id, OPERATOR, Incoming(rows, origin, "none"), progress)


def press_ctrl_c():
    raise KeyboardInterrupt


def test_a_removed_file_is_in_no_count_queue_or_search_and_comes_back_whole(
    workspace, project, first
):
    add(workspace, project, unlabelled(7), file_name="wrong.csv")
    task = label_next(workspace, project, first, WARM)
    flags.flag(workspace, project.id, first, task.key, "Warm?", "flag")
    add(workspace, project, [Sentence("Stale bread.")], file_name="right.csv")
    before = contents(workspace, project), status(workspace, project.id).total
    told = describe_removal(
        workspace, project.id, OPERATOR, file_named(workspace, project, "wrong.csv")
    )
    assert "7 sentences" in told
    assert "people's labels on 1 sentence." in told

    remove(workspace, project, "wrong.csv")
    tidy(workspace)
    state = status(workspace, project.id)
    assert (state.total.sentences, state.total.complete, len(state.files)) == (1, 0, 1)
    assert [one.sentence.text for one in stored(workspace, project)] == ["Stale bread."]
    assert len(next_tasks(workspace, project.id, first, 1)) == 1
    assert len(head(workspace, project.id, OPERATOR, 20)) == 1
    assert len(browse(workspace, project.id, OPERATOR, Wanted("bread")).sentences) == 1
    assert flags.open_flags(workspace, project.id, OPERATOR) == []
    assert len(list_projects(workspace)) == 1

    assert bring_back(workspace, project, "wrong.csv") == ("wrong.csv is back.", [])
    assert (contents(workspace, project), status(workspace, project.id).total) == before
    assert len(flags.open_flags(workspace, project.id, OPERATOR)) == 1
    assert row_counts(workspace)[0] == 1


@pytest.mark.parametrize("order", ["a b a b", "a b b a", "b a a b", "b a b a"])
def test_a_files_labels_for_another_files_sentences_go_and_return_in_any_order(
    workspace, project, order
):
    add(workspace, project, [marked("Good [tea]", id="1")], file_name="a")
    add(workspace, project, [marked("{Good} tea", id="1")], file_name="b")
    present = {"a", "b"}
    for name in order.split():
        (remove if name in present else bring_back)(workspace, project, name)
        present ^= {name}
        expected = [marked("{Good} tea" if "b" in present else "Good [tea]").labels]
        labels = [one.sentence.labels for one in stored(workspace, project)]
        assert labels == (expected if "a" in present else [])


def test_a_removed_file_can_be_imported_afresh_and_its_return_says_so(workspace, project):
    add(workspace, project, unlabelled(4), file_name="a")
    remove(workspace, project, "a")
    assert add(workspace, project, unlabelled(4), file_name="b").added == 4
    assert "another file: 4" in bring_back(workspace, project, "a")[1][0]


def test_a_file_that_returns_gets_the_trees_that_the_project_has_by_then(
    workspace, project, monkeypatch
):
    add(workspace, project, unlabelled(5), file_name="a")
    add(workspace, project, unlabelled(1, start=5), file_name="b")
    remove(workspace, project, "a")
    parsing.reparse(workspace, project.id, OPERATOR, WholeTextParser())
    monkeypatch.setattr("annotation.importing.removal.load_parser", lambda *_: WholeTextParser())
    bring_back(workspace, project, "a")
    assert [len(one.sentence.tokens) for one in stored(workspace, project)] == [1] * 6


def test_a_removal_that_was_cut_short_is_finished_by_the_worker(workspace, project, first):
    add(workspace, project, unlabelled(8), file_name="a")
    add(workspace, project, unlabelled(1, start=8), file_name="b")
    with pytest.raises(KeyboardInterrupt):
        remove(workspace, project, "a", progress=lambda *_: press_ctrl_c())
    tidy(workspace)
    assert [one.sentence.id for one in stored(workspace, project)] == ["8"]


def test_only_a_researcher_removes_and_only_a_file_of_that_project(workspace, project, staff):
    add(workspace, project, unlabelled(1))
    for action in (remove_file, return_file):
        with pytest.raises(NotAllowedError):
            action(workspace, project.id, staff[1], 1)
        with pytest.raises(RncrfError, match="no longer in the project"):
            action(workspace, project.id, staff[0], 99)


def test_no_retrain_goes_on_from_a_model_that_learnt_from_a_removed_file(workspace, project):
    add(workspace, project, [marked("{Good} [tea]")], file_name="labelled")
    add(workspace, project, unlabelled(2), file_name="plain")
    model = give_model(workspace, project)
    remove(workspace, project, "plain")
    assert not starts_afresh(workspace, project, model)
    remove(workspace, project, "labelled")
    assert starts_afresh(workspace, project, model)


@pytest.mark.parametrize("where", [{"split": "test"}, {"test_share": 0.999}])
def test_no_retrain_goes_on_from_a_model_that_learnt_a_new_test_text(workspace, project, where):
    add(workspace, project, [marked("{Good} [tea]"), Sentence("Not learnt")])
    model = give_model(workspace, project)
    add(workspace, project, [Sentence("New"), Sentence("NOT learnt")], **where)
    assert not starts_afresh(workspace, project, model)
    result = add(workspace, project, [Sentence("good  TEA")], file_name="test", **where)
    assert starts_afresh(workspace, project, model)
    assert "starts afresh" in result.warnings[-1]

    remove(workspace, project, "test")
    model = give_model(workspace, project)
    bring_back(workspace, project, "test")
    assert starts_afresh(workspace, project, model)


def test_an_import_that_stops_while_parsing_leaves_no_trace(workspace, project, monkeypatch):
    add(workspace, project, unlabelled(2))
    before = contents(workspace, project), row_counts(workspace)
    rows = [marked("Table 0 had {warm} bread.", id="0"), *unlabelled(9, start=2)]
    rows = [replace(row, columns={"stars": row.id}) for row in rows]
    with pytest.raises(KeyboardInterrupt):
        import_until_parsed(workspace, project, rows, press_ctrl_c)
    assert (contents(workspace, project), row_counts(workspace)) == before

    def refuse(*_):
        raise RncrfError("The parser broke.")

    monkeypatch.setattr(PlainParser, "parse", refuse)
    with pytest.raises(RncrfError, match=r"broke\. Nothing was imported"):
        add(workspace, project, rows)
    assert (contents(workspace, project), row_counts(workspace)) == before
    assert not awaits_trees(get_project(workspace, project.id))


@pytest.mark.parametrize("labelled_meanwhile", [False, True])
def test_a_first_import_that_is_killed_for_a_cancel_keeps_only_peoples_work(
    workspace, project, first, monkeypatch, labelled_meanwhile
):
    job = jobs.request(workspace, project.id, OPERATOR, "import", {"first": True})
    running.claim(workspace, ["import"])
    # A killed process cannot undo anything itself.
    monkeypatch.setattr("annotation.importing.files.take_back", lambda *_: None)
    with pytest.raises(KeyboardInterrupt):
        import_until_parsed(workspace, project, unlabelled(9), press_ctrl_c, job)
    if labelled_meanwhile:
        label_next(workspace, project, first, WARM)
    jobs.cancel(workspace, OPERATOR, job.id)
    running.recover(workspace, job.id)
    tidy(workspace)
    assert jobs.get(workspace, job.id).state == "cancelled"
    if not labelled_meanwhile:
        assert not any(row_counts(workspace))
        return
    assert stored(workspace, project) == []
    bring_back(workspace, project, "new.csv")
    assert status(workspace, project.id).total.complete == 1
    assert len(next_tasks(workspace, project.id, first, 20)) == 8


def test_a_start_that_fails_at_its_second_file_or_never_runs_leaves_no_project(
    workspace, monkeypatch, tmp_path
):
    files = [ready_made.SAMPLE_FILES[1], (tmp_path / "missing.conllu", "test")]
    monkeypatch.setattr(ready_made, "SAMPLE_FILES", files)
    monkeypatch.setattr(moving, "MOVED_AT_ONCE", 500)
    failed = ready_made.request_sample(workspace, OPERATOR)
    running.run(workspace, running.claim(workspace, ["start"]))
    cancelled = ready_made.request_sample(workspace, OPERATOR)
    jobs.cancel(workspace, OPERATOR, cancelled.id)
    tidy(workspace)
    assert not any(row_counts(workspace))
    assert "missing.conllu" in jobs.get(workspace, failed.id).error
    assert jobs.get(workspace, cancelled.id).state == "cancelled"


def test_sentences_join_the_queue_early_and_then_seldom(workspace, project):
    seen = []
    watch = lambda: seen.append(get_project(workspace, project.id).last_parsed)  # noqa: E731
    import_until_parsed(workspace, project, unlabelled(100), watch)
    assert sorted(set(seen)) == [2, 8, 32]
    assert get_project(workspace, project.id).last_parsed == 100


def test_the_command_lists_asks_removes_and_undoes(workspace, project):
    def run(*arguments, answer=None):
        place = ["--project", project.name, "--workspace", str(workspace.folder)]
        return CliRunner().invoke(command, [*arguments, *place], input=answer)

    add(workspace, project, [marked("{Good} [tea]")], file_name="a.csv")
    add(workspace, project, unlabelled(2), file_name="a.csv")
    assert "Give the number" in str(run("a.csv").exception)
    refused = run("1", answer="n\n")
    assert "its own labels on 1 sentence" in refused.stderr
    assert (refused.exit_code, len(stored(workspace, project))) == (1, 3)
    assert run("1", "--yes").exit_code == 0
    assert run().stdout == "1\ta.csv\ttrain\t1 sentence, removed\n2\ta.csv\ttrain\t2 sentences\n"
    assert run("data/a.csv", "--undo").stdout == "a.csv is back.\n"
    assert len(stored(workspace, project)) == 3
