"""Writing a project's labelled sentences to a file."""

import hashlib
import io
import re
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any, BinaryIO, Literal

import orjson

from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.auditing.filling import fill
from annotation.current_labels import refresh_stale
from annotation.exporting.material import Material
from annotation.exporting.provenance import agreement_figures, provenance
from annotation.exporting.shelf import released_splits, releases
from annotation.job_arguments import arguments_of
from annotation.learning import model_versions
from annotation.learning.predicting import with_its_trees
from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.labels import audits, team
from db.records import Job, Person, Project, Split
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.formats.bundle.archive import member, splits_to_write, write_bundle
from rncrf.formats.bundle.partition import Splits
from rncrf.formats.files.report import Report
from rncrf.formats.target import WriteOptions
from rncrf.formats.writing import IMPLICIT_ENDS, WRITE_FORMATS, write_marked, write_sentences
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import LABELS, Label, Labels, end_identities, in_text_order
from rncrf.text.sentences import Sentence

BUNDLE = "bundle"
EXPORT_FORMATS = {
    **{name: chosen.description for name, chosen in WRITE_FORMATS.items()},
    BUNDLE: "Dataset bundle: train, dev and test splits with a card",
}
PREDICTED_AT_ONCE = 1000
FLAGGED = "Sentences of the project have an open flag, which does not keep them out of an export"
DEV_IN_TRAIN = "Dev sentences are in the train split too, unless that is exported without dev"

WITHHELD = "Training sentences that share a text or review with the test split were left out"

ExportSplit = Literal["train", "dev", "test", "all"]


class EmptyExportError(RncrfError):
    """No sentence fits the choices."""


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
    fill: bool = False
    """Write every training sentence, with a model's labels where people have given none."""

    @property
    def is_archive(self) -> bool:
        return self.format == BUNDLE or self.split == "all"

    @property
    def stored_split(self) -> Split:
        return "test" if self.split == "test" else "train"


@dataclass(frozen=True, slots=True)
class ExportResult:
    written: int
    left_out: int
    """How many sentences are not labelled yet. None of those is in dev."""
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = ()
    """Of a filled dataset: which model filled it in, and how good it is."""

    def summary(self, options: ExportOptions) -> str:
        written = counted(self.written, "sentence")
        if options.predictions:
            return f"Wrote the model's predictions for {written} without labels."
        if options.fill:
            return " ".join([f"Wrote {written}.", *self.notes])
        if not self.left_out:
            return f"Wrote {written}."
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
    if options.predictions and options.is_archive:
        raise RncrfError("A zip of splits holds people's labels only. Export predictions as JSONL.")
    if options.predictions and options.split == "dev":
        raise RncrfError("Dev is drawn from the labelled sentences, so it has none to predict.")
    if options.fill:
        return _export_filled(workspace, project_id, options, out, progress)
    refresh_stale(workspace, project_id)
    agreement = agreement_figures(workspace, project_id) if options.format == BUNDLE else {}
    report = Report()
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        material = Material(connection, project, options.labels, progress)
        if options.is_archive:
            written = _write_archive(workspace, material, options, agreement, out, report)
        else:
            rows = islice(_rows(workspace, material, options, report), limit)
            written = write_sentences(rows, out, options.format, _writing(project, options), report)
        if options.is_archive or (options.split == "train" and not options.predictions):
            report.warn(WITHHELD, count=material.withheld)
        unlabelled = material.count_unlabelled(None if options.is_archive else options.stored_split)
        if not written:
            raise EmptyExportError(_why_empty(material, options, report))
        if not options.predictions:
            report.warn(FLAGGED, count=team.count_flagged(connection, project))
    is_dev = options.split == "dev" and not options.is_archive
    return ExportResult(written, 0 if is_dev else unlabelled, tuple(report.messages()))


def _export_filled(
    workspace: Workspace, project_id: int, options: ExportOptions, out: BinaryIO, progress: Progress
) -> ExportResult:
    if options.predictions:
        raise RncrfError("Choose either the filled dataset or the predictions alone.")
    if options.is_archive or options.split != "train" or options.without_dev:
        raise RncrfError(
            "Only the whole train split is filled in. Dev, test and bundles hold people's labels."
        )
    filled, report = fill(workspace, project_id, progress), Report()
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        material = Material(connection, project, options.labels, progress)
        rows = material.filled(filled.labels, WRITE_FORMATS[options.format].holds)
        written = write_marked(rows, out, options.format, _writing(project, options), report)
        if not written:
            raise EmptyExportError(_why_empty(material, options, report))
        total = sentences.counts(connection, project, "train").sentences
        report.warn(WITHHELD, count=len(material.left_out))
        report.warn(FLAGGED, count=team.count_flagged(connection, project))
    return ExportResult(written, total - written, tuple(report.messages()), tuple(filled.notes))


def _writing(project: Project, options: ExportOptions) -> WriteOptions:
    return WriteOptions(
        paper_tags=options.paper_tags,
        predicted=options.predictions,
        filled=options.fill,
        seed=options.seed,
        language=project.settings.language,
        parser=project.parser,
    )


def _splits(workspace: Workspace, material: Material, options: ExportOptions) -> Splits:
    """With the seed that releases use, what they published stays where it was."""
    released = {} if options.seed else released_splits(workspace, material.project.id)
    return material.splits(_writing(material.project, options), released)


def _rows(
    workspace: Workspace, material: Material, options: ExportOptions, report: Report
) -> Iterator[Sentence]:
    if options.predictions:
        yield from _predicted(workspace, material, options)
    elif options.split == "dev":
        for sentence in _splits(workspace, material, options).drawn("dev"):
            report.warn(DEV_IN_TRAIN, count=not (options.without_dev or sentence.labels.in_dispute))
            yield sentence
    elif options.split == "train" and options.without_dev:
        yield from _splits(workspace, material, options).drawn("train", "test")
    else:
        yield from material.labelled(options.stored_split)


def _write_archive(
    workspace: Workspace,
    material: Material,
    options: ExportOptions,
    agreement: Mapping[str, str],
    out: BinaryIO,
    report: Report,
) -> int:
    splits = _splits(workspace, material, options)
    with zipfile.ZipFile(out, "w") as archive:
        if options.format == BUNDLE:
            details: dict[str, Any] = {**options.card, "withheld": material.withheld}
            card = replace(provenance(material.connection, material.project, agreement), **details)
            return sum(write_bundle(splits, archive, card, report).values())
        written = 0
        for split in splits_to_write(splits, report):
            with member(archive, split + suffix_of(options.format)) as file:
                rows = splits.members(split)
                written += write_sentences(rows, file, options.format, splits.options, report)
        return written


def _why_empty(material: Material, options: ExportOptions, report: Report) -> str:
    """Say what would give some sentences."""
    split = None if options.is_archive else options.stored_split
    counts = sentences.counts(material.connection, material.project, split)
    some = {"train": "training sentence", "test": "test sentence", None: "sentence"}[split]
    labelled = [label.lower() for label in LABELS if counts.labelled[label]]
    if not counts.sentences:
        cause = f"The project has no {some}s. Import some."
    elif options.predictions:
        cause = f"Every {some} that can be exported is labelled. Export the labels instead."
    elif not counts.covering(options.labels):
        wanted = " and ".join(f"{label.lower()}s" for label in options.labels)
        instead = f", or export the {labelled[0]}s alone" if labelled else ""
        cause = f"No {some} is labelled for {wanted}. Label some{instead}."
    elif report.counts:
        cause = f"{' '.join(report.messages())} Label more, or choose JSON Lines."
    else:
        cause = "Dev is a tenth of the labelled training sentences, in whole reviews. Label more."
    return f"There is nothing to export. {cause}"


def suffix_of(format: str) -> str:
    """Return a suffix that names the format, though several end alike."""
    if format == BUNDLE:
        return ".zip"
    is_plain = format not in ("aste", "asqp", "acos", "semeval16", "table", "table-parquet")
    return ("" if is_plain else f".{format.removesuffix('-parquet')}") + WRITE_FORMATS[
        format
    ].suffix


def formats_for(project: Project) -> list[str]:
    """Return every format. Those that hold what people label come first, the simplest in front."""
    settings = project.settings
    labelled = {*settings.parts, *[IMPLICIT_ENDS] * (settings.task != "terms")}
    made_for = {"terms": (), "triplets": ("aste",), "quads": ("asqp", "acos")}[settings.task]
    first = ["jsonl" if settings.parts else "bio", *made_for]

    def suits(format: str) -> bool:
        needs_more = format in ("aste", "asqp", "acos", "semeval16")
        return format == BUNDLE or (labelled <= WRITE_FORMATS[format].holds and not needs_more)

    others = [format for format in EXPORT_FORMATS if format not in first]
    return first + sorted(others, key=suits, reverse=True)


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


def file_stem(project: Project) -> str:
    """Return a name that is safe in any folder or header."""
    return re.sub(r"\W+", "-", project.name).strip("-") or "project"


def file_name(project: Project, options: ExportOptions) -> str:
    """Return a name that differs for each split, format and choice of labels."""
    marks = [file_stem(project)]
    if options.format != BUNDLE:
        marks.append(options.format if options.split == "all" else options.split)
    marks += ["without-dev"] * (options.without_dev and options.split == "train")
    marks += [f"{label.lower()}s" for label in options.labels if len(options.labels) == 1]
    marks += ["predicted"] * options.predictions + ["filled"] * options.fill
    return "-".join(marks) + (".zip" if options.is_archive else suffix_of(options.format))


def run_export(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    """Write an export that is too large, or needs the model, for the web process."""
    state = state_of(workspace, job.project_id)
    path = workspace.subfolder("exports", uuid.uuid4().hex) / "export"
    with path.open("wb") as out:
        options = arguments_of(job, ExportOptions)
        result = export(workspace, job.project_id, OPERATOR, options, out, progress)
    file = path.relative_to(workspace.folder).as_posix()
    return {"file": file, "result": asdict(result), "state": state}


def state_of(workspace: Workspace, project_id: int) -> str:
    """Return what changes whenever an export of the project might."""
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        counts = sentences.counts(connection, project), team.count_flagged(connection, project)
        audit = audits.present(connection, project), audits.sample(connection, project)
    made = len(releases(workspace, project_id))
    # The worker and the web process must agree, and each orders a set in its own way.
    state = orjson.dumps(
        (project, counts, audit, made),
        lambda value: sorted(value) if isinstance(value, frozenset) else list(value),
    )
    return hashlib.sha256(state).hexdigest()


def _predicted(
    workspace: Workspace, material: Material, options: ExportOptions
) -> Iterator[Sentence]:
    project = material.project
    version = model_versions.version_in_use(workspace, project.id)
    model = model_versions.load(workspace, version)
    holds = WRITE_FORMATS[options.format].holds
    wanted = holds if IMPLICIT_ENDS in holds else holds & project.settings.parts
    parts = [part for part in model.heads if part in wanted]
    lacking = material.unlabelled(options.stored_split)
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
