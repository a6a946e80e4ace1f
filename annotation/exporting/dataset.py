"""Writing a project's labelled sentences to a file."""

import hashlib
import io
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any, BinaryIO, Literal

from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.current_labels import refresh_stale
from annotation.exporting.provenance import agreement_figures, provenance
from annotation.learning import model_versions
from annotation.learning.predicting import with_its_trees
from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import team
from db.records import Job, Person, Project, Split, StoredSentence
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.formats.bundle.archive import write_bundle
from rncrf.formats.bundle.partition import Splitter
from rncrf.formats.files.report import Report
from rncrf.formats.writing import IMPLICIT_ENDS, WRITE_FORMATS, WriteOptions, write_sentences
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import BOTH, LABELS, Label, Labels, end_identities, in_text_order
from rncrf.text.sentences import Sentence

BUNDLE = "bundle"
EXPORT_FORMATS = {
    **{name: chosen.description for name, chosen in WRITE_FORMATS.items()},
    BUNDLE: "Dataset bundle: train, dev and test splits with a card",
}
PREDICTED_AT_ONCE = 1000
FLAGGED = "Sentences of the project have an open flag, which does not keep them out of an export"
DEV_IN_TRAIN = "Dev sentences are in the train split too, unless that is exported without dev"

ExportSplit = Literal["train", "dev", "test"]


@dataclass(frozen=True, slots=True)
class ExportOptions:
    format: str = "bio"
    split: ExportSplit = "train"
    labels: tuple[Label, ...] = LABELS
    paper_tags: bool = False
    seed: int = 0
    predictions: bool = False
    """Write the sentences that lack labels instead, as the project's model tags them."""
    without_dev: bool = False
    card: Mapping[str, str] = field(default_factory=dict)
    """A bundle's licence or citation, in place of those in the project's settings."""

    @property
    def stored_split(self) -> Split:
        return "test" if self.split == "test" else "train"


@dataclass(frozen=True, slots=True)
class ExportResult:
    written: int
    left_out: int
    warnings: tuple[str, ...]

    def summary(self, options: ExportOptions) -> str:
        written = counted(self.written, "sentence")
        if options.predictions:
            return f"Wrote the model's predictions for {written} without labels."
        wanted = " and ".join(options.labels)
        return f"Wrote {written}, and left out {self.left_out:,} not labelled for {wanted}."


def export(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    options: ExportOptions,
    out: BinaryIO,
    progress: Progress = silent,
    limit: int | None = None,
) -> ExportResult:
    """Stream one consistent state of the project. `limit` cuts it short, for a preview."""
    require_researcher(workspace, actor)
    if not options.labels:
        raise RncrfError("Choose at least one label to export.")
    if options.predictions and options.format == BUNDLE:
        raise RncrfError("A bundle holds people's labels only. Export predictions as JSONL.")
    if options.predictions and options.split == "dev":
        raise RncrfError("Dev is drawn from the labelled sentences, so it has none to predict.")
    refresh_stale(workspace, project_id)
    agreement = agreement_figures(workspace, project_id) if options.format == BUNDLE else {}
    report = Report()
    writing = WriteOptions(
        paper_tags=options.paper_tags, predicted=options.predictions, seed=options.seed
    )
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        writing = replace(writing, language=project.settings.language)
        counts = sentences.counts(
            connection, project, None if options.format == BUNDLE else options.stored_split
        )
        total = counts.covering(options.labels)

        def labelled(split: Split) -> Iterator[Sentence]:
            found = sentences.covering(connection, project, split, options.labels)
            return _narrowed(_reporting(found, total, progress), frozenset(options.labels))

        if options.format == BUNDLE:
            details: dict[str, Any] = dict(options.card)
            card = replace(provenance(connection, project, agreement), **details)
            written = write_bundle(
                lambda: labelled("train"), lambda: labelled("test"), out, card, writing, report
            )
        else:
            rows = (
                _predicted(workspace, connection, project, options, progress)
                if options.predictions
                else _in_split(labelled, options, writing, report)
            )
            written = write_sentences(islice(rows, limit), out, options.format, writing, report)
        if not options.predictions:
            report.warn(FLAGGED, count=team.count_flagged(connection, project))
    return ExportResult(written, counts.sentences - total, tuple(report.messages()))


def _in_split(
    labelled: Callable[[Split], Iterator[Sentence]],
    options: ExportOptions,
    writing: WriteOptions,
    report: Report,
) -> Iterator[Sentence]:
    """Dev is drawn exactly as a bundle draws it, so it is the same in every format."""
    wants_dev = options.split == "dev"
    if not wants_dev and not (options.split == "train" and options.without_dev):
        yield from labelled(options.stored_split)
        return
    splitter = Splitter(lambda: labelled("train"), lambda: labelled("test"), writing)
    for sentence in labelled("train"):
        if (splitter.split_of(sentence) == "dev") == wants_dev:
            report.warn(DEV_IN_TRAIN, count=wants_dev and not options.without_dev)
            yield sentence


def proposed_format(project: Project) -> str:
    """Return the simplest format that loses nothing of what the project's people label."""
    return "jsonl" if project.settings.parts else "bio"


def lost_of_task(project: Project, format: str) -> list[str]:
    """Return which of the things that people label the format cannot hold."""
    if format == BUNDLE:
        return []
    labelled = {*project.settings.parts, *[IMPLICIT_ENDS] * (project.settings.task != "terms")}
    return sorted(labelled - WRITE_FORMATS[format].holds)


def exported_bytes(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    options: ExportOptions,
    limit: int | None = None,
) -> tuple[bytes, ExportResult]:
    out = io.BytesIO()
    result = export(workspace, project_id, actor, options, out, limit=limit)
    return out.getvalue(), result


def file_name(project: Project, options: ExportOptions) -> str:
    """Return a name that is safe in any folder or header."""
    stem = re.sub(r"\W+", "-", project.name).strip("-") or "project"
    if options.format == BUNDLE:
        return f"{stem}.zip"
    marked = "-predicted" if options.predictions else ""
    # Several formats have these suffixes.
    marked += f".{options.format}" if options.format in ("asqp", "acos", "semeval16") else ""
    marked += ".table" if options.format.startswith("table") else ""
    return f"{stem}-{options.split}{marked}{WRITE_FORMATS[options.format].suffix}"


def run_export(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    """Write an export that is too large, or needs the model, for the web process."""
    state = state_of(workspace, job.project_id)
    path = workspace.subfolder("exports", uuid.uuid4().hex) / "export"
    with path.open("wb") as out:
        options = ExportOptions(**job.arguments)
        result = export(workspace, job.project_id, OPERATOR, options, out, progress)
    file = path.relative_to(workspace.folder).as_posix()
    return {"file": file, "result": asdict(result), "state": state}


def state_of(workspace: Workspace, project_id: int) -> str:
    """Return what changes whenever an export of the project might."""
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        counts = sentences.counts(connection, project)
    return hashlib.sha256(repr((project, counts)).encode()).hexdigest()


def _reporting(
    found: Iterable[StoredSentence], total: int, progress: Progress
) -> Iterator[Sentence]:
    for done, stored in enumerate(found):
        if not done % 2000:
            progress("Writing", done / total)
        yield stored.sentence


def _narrowed(found: Iterator[Sentence], labels: frozenset[Label]) -> Iterator[Sentence]:
    if labels == BOTH:
        return found
    return (replace(sentence, labels=sentence.labels.only(labels)) for sentence in found)


def _predicted(
    workspace: Workspace,
    connection: Connection,
    project: Project,
    options: ExportOptions,
    progress: Progress,
) -> Iterator[Sentence]:
    version = model_versions.version_in_use(workspace, project.id)
    model = model_versions.load(workspace, version)
    holds = WRITE_FORMATS[options.format].holds
    wanted = holds if IMPLICIT_ENDS in holds else holds & project.settings.parts
    parts = [part for part in model.heads if part in wanted]
    counts = sentences.counts(connection, project, options.stored_split)
    found = sentences.lacking(connection, project, options.stored_split, options.labels)
    lacking = _reporting(found, counts.sentences - counts.covering(options.labels), progress)
    while chunk := list(islice(lacking, PREDICTED_AT_ONCE)):
        parsed = with_its_trees(model, version, project, chunk)
        for sentence, said in zip(parsed, model.assess(parsed, parts=parts), strict=True):
            given = sentence.labels
            added = [
                span
                for span in said.spans
                if span.label not in given.covers and not any(map(span.overlaps, given.spans))
            ]
            covers = given.covers.union(model.record.labels)
            labels = replace(given, spans=in_text_order([*given.spans, *added]), covers=covers)
            # What a person or file said of links, polarities or categories is never replaced.
            if parts and not given.parts:
                kept = {span.identity for span in labels.spans}
                quads = [quad for quad in said.quads if kept.issuperset(end_identities(quad.ends))]
                labels = Labels.from_quads(quads, labels.spans, covers, parts)
            yield replace(sentence, labels=labels.only(options.labels))
