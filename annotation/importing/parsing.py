"""Giving a project's sentences their trees."""

from collections.abc import Iterator
from dataclasses import replace

from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.job_arguments import ParseRequest, arguments_of
from annotation.learning.ranking import rank_without_model
from annotation.notices import with_way_to_parse_again
from annotation.project_state import NOTHING
from annotation.projects.catalogue import change_settings, get_project, sole_writer
from annotation.workspace import Workspace
from db import projects
from db.records import Job, Person, Project
from db.texts import parses
from rncrf.errors import RncrfError
from rncrf.parsers.loading import Parser, choose_parser, load_parser, parser_for_reparse
from rncrf.parsers.names import in_language, kind_of
from rncrf.starter.models import STARTER
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import language_named

FIRST_CHUNK = 32
LARGEST_CHUNK = 1024
GROWTH = 4
"""Each time that sentences join the queue it is ranked again, so they join ever more seldom."""


def parse_new(workspace: Workspace, project_id: int, parser: Parser, progress: Progress) -> None:
    """Parse what has no tree yet; the first chunk joins the queue at once. Needs the bulk lock."""
    project = get_project(workspace, project_id)
    with workspace.database.read() as connection:
        _, labelled = parses.count_after(connection, project, project.last_parsed)
    done = queued = 0
    for keys in give_trees(workspace, project, parser, progress):
        done += len(keys)
        if done >= GROWTH * queued and keys[-1] < project.last_sentence:
            with workspace.database.write() as connection:
                projects.advance_parse(connection, project_id, keys[-1])
            queued = done
    with workspace.database.write() as connection:
        projects.advance_parse(connection, project_id, project.last_sentence)
        # Only now can a model learn from the labels that came with these sentences.
        projects.count_label_changes(connection, project_id, labelled)


def give_trees(
    workspace: Workspace, project: Project, parser: Parser, progress: Progress
) -> Iterator[list[int]]:
    """Store the trees that are missing beyond `last_parsed`, and yield each chunk's keys."""
    with workspace.database.read() as connection:
        after = parses.resume_point(connection, project, project.last_parsed)
    for rows in _parsed(workspace, project, parser, project.parse_revision, after, progress):
        with workspace.database.write() as connection:
            parses.store(connection, rows, project.parse_revision)
        yield [row[0] for row in rows]


def reparse(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    parser: Parser,
    progress: Progress = silent,
    is_fallback: bool = False,
    largest_chunk: int = LARGEST_CHUNK,
    language: str | None = None,
) -> int:
    """Give every sentence a new tree, switch to those at once, and return how many there are.

    Labels are offsets, so none changes. An interrupted run resumes if the parser is the same.
    A `language` becomes the project's together with the trees.
    """
    require_researcher(workspace, actor)
    with sole_writer(workspace, project_id, progress):
        project = get_project(workspace, project_id)
        revision = project.parse_revision + 1
        after = project.last_reparsed if project.next_parser == parser.name else 0
        for rows in _parsed(workspace, project, parser, revision, after, progress, largest_chunk):
            with workspace.database.write() as connection:
                parses.store(connection, rows, project.parse_revision)
                projects.advance_reparse(connection, project_id, parser.name, rows[-1][0])
        with workspace.database.write() as connection:
            projects.switch_trees(connection, project, parser.name, is_fallback)
            if language:
                settings = projects.get(connection, project_id).settings
                projects.store_settings(
                    connection, project_id, replace(settings, language=language)
                )
    rank_without_model(workspace, project_id)
    with workspace.database.read() as connection:
        return parses.count_after(connection, project, 0)[0]


def change_language(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    name: str,
    progress: Progress = silent,
) -> str | None:
    """Parse again in the language, and return a notice of any fallback. Every label is kept."""
    require_researcher(workspace, actor)
    language = language_named(name).code
    with sole_writer(workspace, project_id, progress):
        project = get_project(workspace, project_id)
        if project.settings.language == language:
            return None
        if project.settings.start_from not in (None, NOTHING, STARTER):
            raise RncrfError(
                "The project starts from a model that was chosen for its present language. "
                "Start from the starter, or from nothing, before you change the language."
            )
        if project.parser is None:
            change_settings(workspace, project_id, actor, language=language)
            return None
        kind = kind_of(project.parser)
        if kind in ("conllu", "none") and not project.parser_is_fallback:
            parser, notice = load_parser(in_language(kind, language)), None
        else:
            parser, notice = choose_parser(progress, language=language)
        reparse(workspace, project_id, actor, parser, progress, bool(notice), language=language)
    return notice and with_way_to_parse_again(notice, get_project(workspace, project_id))


def run_parse(workspace: Workspace, job: Job, progress: Progress) -> None:
    """Finish an import's parse, or parse again: with `parser`, else with the best one available."""
    request = arguments_of(job, ParseRequest)
    if request.finish:
        with sole_writer(workspace, job.project_id, progress):
            if name := get_project(workspace, job.project_id).parser:
                parse_new(workspace, job.project_id, load_parser(name, progress), progress)
        return
    if language := request.language:
        change_language(workspace, job.project_id, OPERATOR, language, progress)
        return
    language = get_project(workspace, job.project_id).settings.language
    parser, notice = parser_for_reparse(request.parser, progress, language)
    reparse(workspace, job.project_id, OPERATOR, parser, progress, bool(notice))


def _parsed(
    workspace: Workspace,
    project: Project,
    parser: Parser,
    revision: int,
    after: int,
    progress: Progress,
    largest_chunk: int = LARGEST_CHUNK,
) -> Iterator[list[tuple[int, int, bytes]]]:
    """Yield the packed trees of the sentences beyond a key. No transaction is open meanwhile."""
    with workspace.database.read() as connection:
        total, _ = parses.count_after(connection, project, after)
    done = 0
    while done < total:
        progress(f"Parsed {done:,} of {total:,} sentences", done / total)
        # Small at first, so that labelling can start.
        size = min(max(done, FIRST_CHUNK), largest_chunk)
        with workspace.database.read() as connection:
            keys, plain = zip(*parses.as_imported(connection, project, after, size), strict=True)
        yield parses.parse_rows(revision, keys, parser.parse(plain))
        after, done = keys[-1], done + len(keys)
