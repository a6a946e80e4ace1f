"""Moving a file's rows out of its project or back, in short transactions that can resume."""

from annotation.current_labels import refresh
from annotation.projects.catalogue import sole_writer
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.records import Project, Reset
from db.texts import imports, removals
from db.texts.removals import Removal
from rncrf.system.progress import Progress, silent

MOVED_AT_ONCE = 500


def finish_moves(workspace: Workspace, project_id: int, progress: Progress = silent) -> None:
    """Let the rows follow each file that was removed or brought back. Needs the bulk lock."""
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        moving = [removal for removal in removals.listed(connection, project_id) if removal.moving]
    for removal in moving:
        _move_rows(workspace, project, removal, progress)
        with workspace.database.write() as connection:
            _judge_models(connection, project, removal)
            removals.end_move(connection, removal)


def finish_interrupted(workspace: Workspace, project_id: int, progress: Progress = silent) -> None:
    """Wait for a file that is half removed or half back, or finish it if nobody else is."""
    with workspace.database.read() as connection:
        moving = any(removal.moving for removal in removals.listed(connection, project_id))
    if moving:
        with sole_writer(workspace, project_id, progress):
            finish_moves(workspace, project_id, progress)


def disown_leaky_models(
    connection: Connection, project: Project, import_id: int, file_name: str
) -> int:
    """Start afresh if a file makes test sentences of labelled texts, and count those."""
    copies = imports.count_labelled_copies(connection, project, import_id)
    if copies:
        _disown_models(connection, project, Reset("test", file_name))
    return copies


def _judge_models(connection: Connection, project: Project, removal: Removal) -> None:
    """A move can outdate the models, and can undo what the opposite move did."""
    name = removal.file.file_name
    if removal.returning:
        projects.withdraw_reset(connection, project.id, "removal", name)
        disown_leaky_models(connection, project, removal.file.id, name)
        return
    projects.withdraw_reset(connection, project.id, "test", name)
    if (since := removals.first_taught(connection, removal.holder_id)) is not None:
        _disown_models(connection, project, Reset("removal", name, since))


def _disown_models(connection: Connection, project: Project, reason: Reset) -> None:
    projects.require_cold_fit(connection, project.id, reason)
    # This makes the retrain due, and also disowns a model that is being trained right now.
    projects.count_label_changes(connection, project.id, 1)


def _move_rows(
    workspace: Workspace, project: Project, removal: Removal, progress: Progress
) -> None:
    for what, find, move in (
        ("sentences", removals.sentence_keys, removals.move_sentences),
        ("labels", removals.annotation_ids, removals.move_annotations),
    ):
        after = done = 0
        while True:
            with workspace.database.read() as connection:
                ids = find(connection, removal.file.id, after, MOVED_AT_ONCE)
            if not ids:
                break
            with workspace.database.write_part() as connection:
                refresh(connection, project, move(connection, project, removal, ids))
            after, done = ids[-1], done + len(ids)
            progress(f"Moved {done:,} {what}", None)
