"""Erasing a removed file for good."""

from typing import Any

from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.importing.moving import finish_moves
from annotation.importing.removal import removed_files
from annotation.job_arguments import ChosenFile, arguments_of
from annotation.projects.catalogue import sole_writer
from annotation.projects.deletion import purge
from annotation.workspace import Workspace
from db.records import Job, Person
from db.texts import removals
from rncrf.errors import RncrfError
from rncrf.system.progress import Progress, silent

WHAT_STAYS = "Backups and releases that were made before keep their copies."


def erase_file(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    import_id: int,
    progress: Progress = silent,
) -> str:
    """Delete a removed file's sentences, columns and labels, and overwrite where they lay."""
    require_researcher(workspace, actor)
    with sole_writer(workspace, project_id, progress):
        finish_moves(workspace, project_id, progress)
        found = [one for one in removed_files(workspace, project_id) if one.file.id == import_id]
        if not found:
            raise RncrfError("That file is not among the removed ones, so nothing was erased.")
        with workspace.database.write() as connection:
            removals.forget(connection, import_id)
        progress("Erasing", None)
        purge(workspace, found[0].holder_id)
    with workspace.database.write() as connection:
        removals.drop_traces(connection, project_id)
    workspace.database.empty_log()
    return f"{found[0].file.file_name} was erased. {WHAT_STAYS}"


def run_erasure(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    summary = erase_file(
        workspace, job.project_id, OPERATOR, arguments_of(job, ChosenFile).file, progress
    )
    return {"summary": summary, "warnings": []}
