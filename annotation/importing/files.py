"""Importing: all of a file or none of it, and then its trees."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from textwrap import shorten

from annotation.accounts.roles import require_researcher
from annotation.current_labels import refresh_stale
from annotation.importing.opening import Incoming
from annotation.importing.parsing import parse_new
from annotation.importing.removal import take_back
from annotation.importing.staging import ImportOrigin, StagedImport, discard_unfinished
from annotation.learning.ranking import rank_without_model
from annotation.notices import language_command, language_warnings, with_way_to_parse_again
from annotation.project_state import awaits_trees
from annotation.projects.catalogue import get_project, sole_writer
from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.engine.database import StorageError
from db.records import Person, Project
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.parsers.loading import Parser, choose_parser, load_parser
from rncrf.parsers.names import in_language, kind_of
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import LANGUAGES
from rncrf.text.sentences import Sentence

FILE_TREES = "conllu"
READ_FOR_LANGUAGE = 5000

Announce = Callable[[str], object]
"""Hears of a fallback parser before the long parse. Without one, that is among the warnings."""


@dataclass(frozen=True, slots=True)
class ImportResult:
    file_name: str
    rows: int
    added: int
    relabelled: int
    warnings: tuple[str, ...]
    set_aside: int | None = None
    """How many of the added sentences a test share came to, if one was asked for."""

    def summary(self) -> str:
        added = f"{self.file_name}: added {self.added:,} of {counted(self.rows, 'sentence')}."
        if self.set_aside is not None and self.added:
            # Whole reviews are drawn, so this can be far from the share that was asked for.
            added += (
                f" Set aside for testing: {self.set_aside:,} ({self.set_aside / self.added:.0%})."
            )
        if self.added == self.rows:
            return added
        return f"{added} Of those already there, {self.relabelled:,} got new labels."


def import_sentences(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    rows: Iterable[Sentence],
    origin: ImportOrigin,
    parser: str | None = None,
) -> ImportResult:
    """Import sentences that come from no file."""
    return import_incoming(workspace, project_id, actor, Incoming(rows, origin, parser))


def import_incoming(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    incoming: Incoming,
    progress: Progress = silent,
    announce: Announce | None = None,
) -> ImportResult:
    """Add the rows in one step, then parse them. An error or Ctrl-C in either undoes both.

    If the process is killed while it parses, repeating the import only finishes that.
    """
    source = incoming.origin
    require_researcher(workspace, actor)
    if not 0 <= source.test_share < 1:
        raise RncrfError(f"The test share is {source.test_share}; it must be from 0 to below 1.")
    if source.test_share and source.split == "test":
        raise RncrfError("A test file is all test sentences, so it cannot have a test share.")
    with sole_writer(workspace, project_id, progress):
        project = get_project(workspace, project_id)
        language = _language_for(project, incoming.language)
        parser_name = incoming.parser and in_language(incoming.parser, language)
        _check_pinned(project, parser_name)
        texts: list[str] = []
        staged = StagedImport(workspace, project_id, source)
        try:
            staged.write(_sampling(incoming.rows, texts), progress)
            parser, notice = _parser_for(project, staged, parser_name, language, progress)
            with workspace.database.write() as connection:
                staged.show(connection)
                if parser and project.parser is None:
                    projects.pin_parser(connection, project_id, parser.name, bool(notice))
                    settings = projects.get(connection, project_id).settings
                    projects.store_settings(
                        connection, project_id, replace(settings, language=language)
                    )
        except RncrfError as error:
            raise RncrfError(f"{error} Nothing was imported.") from error
        finally:
            # With a full disk, the leftovers stay hidden until the next import clears them.
            with suppress(StorageError):
                discard_unfinished(workspace, project_id)
        with _taken_back_on_failure(workspace, project_id, staged):
            if notice:
                notice = with_way_to_parse_again(notice, get_project(workspace, project_id))
            if notice and announce:
                announce(notice)
                notice = None
            refresh_stale(workspace, project_id)
            if parser:
                parse_new(workspace, project_id, parser, progress)
    if parser:
        rank_without_model(workspace, project_id)
    warnings = [*incoming.report.messages(), *filter(None, [notice])]
    project = get_project(workspace, project_id)
    warnings += language_warnings(project, texts) + _warnings(workspace, project, staged)
    set_aside = staged.set_aside if source.test_share else None
    return ImportResult(
        source.file_name, staged.rows, staged.added, staged.relabelled, tuple(warnings), set_aside
    )


@contextmanager
def _taken_back_on_failure(
    workspace: Workspace, project_id: int, staged: StagedImport
) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if not staged.is_empty:
            take_back(workspace, project_id, staged.id)
        if isinstance(error, RncrfError):
            raise RncrfError(f"{error} Nothing was imported.") from error
        raise


def _sampling(rows: Iterable[Sentence], texts: list[str]) -> Iterator[Sentence]:
    for row in rows:
        if len(texts) < READ_FOR_LANGUAGE:
            texts.append(row.text)
        yield row


def _language_for(project: Project, named: str | None) -> str:
    own = project.settings.language
    if project.parser is None or named is None or named == own:
        return named or own
    raise RncrfError(
        f'The project "{project.name}" is in {LANGUAGES[own].name}, not {LANGUAGES[named].name}. '
        f"`{language_command(project, named)}` changes that for all its sentences. "
        "Nothing was imported."
    )


def _check_pinned(project: Project, named: str | None) -> None:
    if project.parser is None or named is None or named == project.parser:
        return
    if load_parser(named).name != project.parser:
        raise RncrfError(
            f'The project "{project.name}" is parsed with {project.parser}, not {named}. '
            f"`rncrf parse --project {shlex.quote(project.name)} --parser {shlex.quote(named)}` "
            "changes that for all its sentences. Nothing was imported."
        )


def _parser_for(
    project: Project, staged: StagedImport, named: str | None, language: str, progress: Progress
) -> tuple[Parser | None, str | None]:
    """Return the parser, or `None` if there is nothing to parse, and a notice of any fallback."""
    if not staged.added and not awaits_trees(project):
        return None, None
    own_trees = in_language(FILE_TREES, language) if staged.with_trees * 2 > staged.added else None
    if name := project.parser or named or own_trees:
        return load_parser(name, progress), None
    return choose_parser(progress, language=language)


def _warnings(workspace: Workspace, project: Project, staged: StagedImport) -> list[str]:
    warnings = []
    if staged.repeated:
        warnings.append(
            f"Rows repeat an earlier row's id and text: {staged.repeated:,}. Each is one "
            "sentence, with the last row's labels; the earlier ones are in its history."
        )
    if staged.matcher.other_columns:
        warnings.append(
            "Rows have the id and text of an earlier file's sentence, but other values in their "
            f"columns: {staged.matcher.other_columns:,}. A sentence keeps the columns that it came "
            "with. To correct them, remove the earlier file and import this one again."
        )
    if 2 * staged.matcher.lookalikes > staged.added > 1:
        warnings.append(
            "Sentences were added as other reviews, since only their texts are an earlier file's, "
            f"and not their columns: {staged.matcher.lookalikes:,}. If this file corrects that "
            "one, remove the earlier file, or both will count."
        )
    if staged.in_test_file:
        warnings.append(
            f"Rows have the same id and text as a test sentence: {staged.in_test_file:,}. They "
            "were taken to be that sentence; `--split train` keeps them apart."
        )
    if kind_of(project.parser) == FILE_TREES and staged.with_trees < staged.added:
        warnings.append(
            f"Sentences have no tree: {staged.added - staged.with_trees:,}. This project takes "
            "its trees from the files; parsing it again gives every sentence one."
        )
    elif kind_of(project.parser) != FILE_TREES and staged.with_trees:
        warnings.append(
            f"The file's trees were not used: the project's parser is {project.parser}."
        )
    if staged.added:
        with workspace.database.read() as connection:
            withheld = sentences.withheld(connection, project)
            examples = sentences.by_keys(connection, project, withheld[:1])
        for example in examples.values():
            warnings.append(
                f"Training sentences share a text or a review with a test sentence: "
                f'{len(withheld):,} ("{shorten(example.sentence.text, 60, placeholder=" …")}"). '
                "No model learns from them, and no export holds them."
            )
    if staged.labelled_copies and project.model_id is not None:
        warnings.append(
            f"The model may have learnt from {staged.labelled_copies:,} of them already, so "
            "its test scores are too high until the next retrain, which starts afresh."
        )
    return warnings
