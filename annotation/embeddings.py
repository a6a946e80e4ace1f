"""Word and path embeddings from a file of reviews, or from a project's text."""

from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Final

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.current_labels import refresh_stale
from annotation.importing.files import FILE_TREES
from annotation.projects.catalogue import change_settings, get_project
from annotation.workspace import Workspace
from db import projects
from db.records import Job, Person
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.reading import read_sentences
from rncrf.papers.wdemb.embeddings import MODEL_FILE, Embeddings
from rncrf.papers.wdemb.settings import MINIMUM_TOKENS, NO_TREES, EmbeddingSettings, shortage
from rncrf.parsers.loading import parser_for_reparse
from rncrf.parsers.names import kind_of
from rncrf.streaming.runners import chunks_of
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Label
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import Sentence, folded

JOB_KIND: Final = "embed"
_FOLDER: Final = "embeddings"
_MOST_THREADS: Final = 8


@dataclass(frozen=True, slots=True)
class TermCount:
    text: str
    label: Label
    count: int


def usable_threads(*, spare: int = 0) -> int:
    from joblib import cpu_count

    return max(1, min(int(cpu_count()) - spare, _MOST_THREADS))


def embed_file(
    path: Path,
    folder: Path,
    settings: EmbeddingSettings,
    *,
    parser: str | None = None,
    reading: ReadOptions,
    progress: Progress = silent,
) -> tuple[Embeddings, list[str]]:
    """Parse the file as it streams, unless it has trees of its own, and save into `folder`.

    Returns the embeddings and any warnings.
    """
    report = Report()
    chunks = chunks_of(read_sentences(path, reading, report))
    first = next(chunks)
    if parser is None and any(sentence.has_tree for sentence in first):
        parser = FILE_TREES
    chosen, notice = parser_for_reparse(parser, progress, reading.language or ENGLISH)
    if kind_of(chosen.name) == "none":
        raise RncrfError(NO_TREES)
    parsed = chain.from_iterable(map(chosen.parse, chain([first], chunks)))
    trained = _train(parsed, folder, settings, chosen.name, progress)
    return trained, [*report.messages(), *filter(None, [notice])]


def embed_project(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    settings: EmbeddingSettings,
    progress: Progress = silent,
) -> Embeddings:
    """Learn from the project's training text, labelled or not, in place of any earlier result."""
    require_researcher(workspace, actor)
    parser = get_project(workspace, project_id).parser or "none"
    with closing(training_text(workspace, project_id)) as text:
        return _train(text, embeddings_folder(workspace, project_id), settings, parser, progress)


def obstacle(workspace: Workspace, project_id: int) -> str | None:
    """Say why the project cannot have embeddings yet, reading no more of it than that takes."""
    tokens = count = 0
    has_trees = False
    with closing(training_text(workspace, project_id)) as text:
        for sentence in text:
            tokens, count = tokens + len(sentence.tokens), count + 1
            has_trees = has_trees or sentence.has_tree
            if tokens >= MINIMUM_TOKENS:
                break
    if has_trees or not count:
        return shortage(tokens, count)
    return (
        "Embeddings are learnt from dependency trees, and this project has none. "
        "Parse it with Stanza or spaCy first."
    )


def request_embedding(workspace: Workspace, project_id: int, actor: Person | None) -> Job:
    require_researcher(workspace, actor)
    if message := obstacle(workspace, project_id):
        raise RncrfError(message)
    return jobs.request(workspace, project_id, actor, JOB_KIND)


def run_embedding(workspace: Workspace, job: Job, progress: Progress) -> dict[str, int]:
    # A core is left for the annotators' retraining.
    settings = EmbeddingSettings(threads=usable_threads(spare=1))
    trained = embed_project(workspace, job.project_id, OPERATOR, settings, progress)
    return {"words": len(trained.vectors.words), "tokens": trained.tokens}


def embeddings_folder(workspace: Workspace, project_id: int) -> Path:
    return workspace.project_folder(project_id) / _FOLDER


def folder_to_show(workspace: Workspace, project_id: int, actor: Person | None) -> Path | None:
    """Return the project's own embeddings, else those that its `vectors` setting names."""
    require_researcher(workspace, actor)
    folders = [embeddings_folder(workspace, project_id)]
    if vectors := get_project(workspace, project_id).settings.vectors:
        named = workspace.folder / vectors
        folders.append(named.parent if named.is_file() else named)
    return next((folder for folder in folders if (folder / MODEL_FILE).is_file()), None)


def load(folder: Path) -> Embeddings:
    """Read the folder, or recall it if it has not changed since."""
    return _loaded(folder, (folder / MODEL_FILE).stat().st_mtime_ns)


def used_in_training(workspace: Workspace, project_id: int) -> bool:
    return get_project(workspace, project_id).settings.vectors == _as_setting(workspace, project_id)


def use_in_training(
    workspace: Workspace, project_id: int, actor: Person | None, wanted: bool
) -> None:
    """Give the project's own word vectors to its retrains from now on, or stop."""
    if wanted != used_in_training(workspace, project_id):
        vectors = _as_setting(workspace, project_id) if wanted else None
        change_settings(workspace, project_id, actor, vectors=vectors)


def term_counts(workspace: Workspace, project_id: int, actor: Person | None) -> list[TermCount]:
    """Return the training labels' terms, commonest first, each under its commoner label."""
    require_researcher(workspace, actor)
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        counts = Counter(
            (folded(stored.sentence.text[span.start : span.end]), span.label)
            for stored in sentences.trainable(connection, projects.get(connection, project_id))
            for span in stored.sentence.labels.spans
        )
    terms: dict[str, TermCount] = {}
    for (text, label), count in counts.most_common():
        terms.setdefault(text, TermCount(text, label, count))
    return list(terms.values())


def training_text(workspace: Workspace, project_id: int) -> Generator[Sentence, None, None]:
    """Stream all but the test sentences and their copies, since a model may use the vectors."""
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        fair = sentences.parsed(project), ~sentences.gives_away_test(project)
        for stored in sentences.where(connection, project, *fair):
            yield stored.sentence


def _train(
    text: Iterable[Sentence],
    folder: Path,
    settings: EmbeddingSettings,
    parser: str,
    progress: Progress,
) -> Embeddings:
    from rncrf.papers.wdemb.training import train_embeddings

    trained = train_embeddings(text, settings, parser=parser, progress=progress)
    progress("Saving the embeddings", None)
    trained.save(folder)
    return trained


def _as_setting(workspace: Workspace, project_id: int) -> str:
    return embeddings_folder(workspace, project_id).relative_to(workspace.folder).as_posix()


@lru_cache(maxsize=2)
def _loaded(folder: Path, modified: int) -> Embeddings:
    return Embeddings.load(folder)
