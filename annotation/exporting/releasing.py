"""Making a release: a bundle that is numbered, frozen, and comparable with the one before."""

import hashlib
import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from itertools import chain
from typing import Any, Final

import orjson
from filelock import FileLock

from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.auditing.filling import Fill, fill
from annotation.current_labels import refresh_stale
from annotation.exporting.baseline import baseline
from annotation.exporting.contacts import Contact, contacts
from annotation.exporting.dataset import WITHHELD, EmptyExportError, file_stem
from annotation.exporting.material import Material
from annotation.exporting.provenance import agreement_figures, provenance
from annotation.exporting.shelf import FOLDER, RECORD, Release, released_splits, releases
from annotation.job_arguments import arguments_of
from annotation.project_state import awaits_trees
from annotation.summary.columns import columns_of
from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.learning import models
from db.records import Job, Person, Project
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.formats.bundle.archive import label_fields, member, write_bundle
from rncrf.formats.bundle.card import Provenance
from rncrf.formats.bundle.partition import SPLITS, Splits
from rncrf.formats.files.report import Report
from rncrf.formats.target import WriteOptions
from rncrf.formats.writing import write_marked
from rncrf.system.atomic import written_whole
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import LABELS, PARTS
from rncrf.text.sentences import text_identity

CONTEXT_FILE: Final = "context.jsonl"
CONTACTS: Final = "Sentences seem to hold an e-mail address, a phone number or a handle"
CONTACTS_LEFT_OUT: Final = f"{CONTACTS}, and were left out"


@dataclass(frozen=True, slots=True)
class ReleaseOptions:
    columns: tuple[str, ...] = ()
    context: bool = False
    """Whether the other sentences of the released reviews go with it, unlabelled."""
    without_contacts: bool = False
    fill: bool = False
    """Whether it also holds the train split with the model's labels where people gave none."""


@dataclass(frozen=True, slots=True)
class Released:
    release: Release
    is_new: bool
    warnings: tuple[str, ...]

    def summary(self) -> str:
        release = self.release
        if not self.is_new:
            return f"Nothing has changed since release {release.number}, so it stands."
        sizes = ", ".join(f"{count:,} {split}" for split, count in release.sentences.items())
        return f"Release {release.number} is made, with {sizes} sentences. {release.changes}"


@dataclass(frozen=True, slots=True)
class _Contents:
    """One moment of a project, held in memory while the baseline trains."""

    project: Project
    preset: str | None
    splits: Splits
    card: Provenance
    further: Mapping[str, bytes]


def make_release(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    options: ReleaseOptions,
    progress: Progress = silent,
) -> Released:
    """Add the next release, whole or not at all, unless it would equal the last."""
    require_researcher(workspace, actor)
    known = columns_of(workspace, project_id, actor)
    options = replace(options, columns=tuple(known[name].name for name in options.columns))
    report = Report()
    with FileLock(workspace.subfolder("locks") / f"release-{project_id}.lock"):
        earlier = releases(workspace, project_id)
        contents = _gather(workspace, project_id, options, report, progress)
        fingerprint = _fingerprint(contents)
        if earlier and earlier[-1].fingerprint == fingerprint:
            return Released(earlier[-1], False, ())
        number = earlier[-1].number + 1 if earlier else 1
        release = Release(
            workspace.project_folder(project_id, FOLDER) / f"{number}.zip",
            number,
            f"{datetime.fromtimestamp(workspace.clock(), UTC):%Y-%m-%d}",
            {},
            _changes(earlier[-1], contents.splits) if earlier else "It is the first.",
            fingerprint,
        )
        release = _write(workspace, release, contents, report, progress)
    return Released(release, True, tuple(report.messages()))


def run_release(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    options = arguments_of(job, ReleaseOptions)
    made = make_release(workspace, job.project_id, OPERATOR, options, progress)
    return {"summary": made.summary(), "warnings": made.warnings}


def find_contacts(
    workspace: Workspace, project_id: int, actor: Person | None, options: ReleaseOptions
) -> list[Contact]:
    """Return what a release with these options would give away."""
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        return _contacts(connection, projects.get(connection, project_id), options)


def release_bytes(workspace: Workspace, actor: Person | None, release: Release) -> bytes:
    require_researcher(workspace, actor)
    return release.path.read_bytes()


def release_name(project: Project, release: Release) -> str:
    return f"{file_stem(project)}-release-{release.number}.zip"


def _gather(
    workspace: Workspace,
    project_id: int,
    options: ReleaseOptions,
    report: Report,
    progress: Progress,
) -> _Contents:
    refresh_stale(workspace, project_id)
    agreement = agreement_figures(workspace, project_id)
    filled = fill(workspace, project_id, progress) if options.fill else None
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        if awaits_trees(project):
            raise RncrfError("Some sentences are still being parsed. Release once that is done.")
        found = [contact.key for contact in _contacts(connection, project, options)]
        report.warn(CONTACTS_LEFT_OUT if options.without_contacts else CONTACTS, count=len(found))
        left_out = found if options.without_contacts else ()
        material = Material(connection, project, LABELS, progress, left_out)
        report.warn(WITHHELD, count=material.withheld)
        train, test = list(material.labelled("train")), list(material.labelled("test"))
        writing = WriteOptions(language=project.settings.language, parser=project.parser)
        splits = Splits(
            lambda: train, lambda: test, writing, released_splits(workspace, project_id)
        )
        if not splits.filled():
            raise EmptyExportError(
                "There is nothing to release. Label some sentences for aspects and opinions."
            )
        further, described = {}, {}
        if options.context:
            further[CONTEXT_FILE] = _json_lines(_context(material, splits))
            described[CONTEXT_FILE] = "the other sentences of the released reviews, unlabelled"
        if filled:
            files, count = _filled_files(material, splits, filled)
            further |= files
            what = (
                f"all outside dev and test, with {counted(count, 'sentence')} marked as a model's"
            )
            described |= dict.fromkeys(files, what)
        card = replace(
            provenance(connection, project, agreement),
            withheld=material.withheld,
            columns=options.columns,
            notes=(f"{CONTACTS_LEFT_OUT}: {len(left_out):,}.",) * bool(left_out),
            further_files=described,
            quality=tuple(filled.notes) if filled else (),
        )
        active = models.active(connection, project)
    preset = project.settings.preset or (active.preset if active else None)
    return _Contents(project, preset, splits, card, further)


def _contacts(connection: Connection, project: Project, options: ReleaseOptions) -> list[Contact]:
    labelled = [
        *sentences.covering(connection, project, "train", LABELS),
        *sentences.covering(connection, project, "test", LABELS),
    ]
    found = list(contacts(labelled, options.columns))
    if options.context or options.fill:
        reviews = {one.sentence.review_id for one in labelled if options.context} - {None}
        rest = chain(
            sentences.lacking(connection, project, "train", LABELS),
            sentences.lacking(connection, project, "test", LABELS),
        )
        is_filled = {"train": options.fill, "test": False}
        found += contacts(
            (one for one in rest if is_filled[one.split] or one.sentence.review_id in reviews), ()
        )
    return found


def _filled_files(material: Material, splits: Splits, filled: Fill) -> tuple[dict[str, bytes], int]:
    """Return the files, and how many of their sentences are the model's. None gives dev away."""
    held_out = list(splits.drawn("dev", "test"))
    texts = {text_identity(one.text) for one in held_out}
    reviews = {one.review_id for one in held_out} - {None}
    rows = [
        (replace(sentence, columns={}), is_predicted)
        for sentence, is_predicted in material.filled(filled.labels, PARTS)
        if sentence.review_id not in reviews and text_identity(sentence.text) not in texts
    ]
    files = {}
    for format in ("jsonl", "bio"):
        out = io.BytesIO()
        write_marked(rows, out, format, replace(splits.options, filled=True), Report())
        files[f"train-filled.{format}"] = out.getvalue()
    return files, sum(is_predicted for _, is_predicted in rows)


def _context(material: Material, splits: Splits) -> Iterator[dict[str, object]]:
    """Each sentence is named with its review's split, so that it need not leak either."""
    drawn = {one.review_id: split for split in SPLITS for one in splits.drawn(split)}
    tested = {one.review_id: "test" for one in splits.members("test")}
    for rest, split_of in (("train", drawn), ("test", tested)):
        for sentence in material.unlabelled("test" if rest == "test" else "train"):
            if sentence.review_id is not None and sentence.review_id in split_of:
                place = {"review_id": sentence.review_id, "position": sentence.position}
                yield {"split": split_of[sentence.review_id], **place, "text": sentence.text}


def _write(
    workspace: Workspace, release: Release, contents: _Contents, report: Report, progress: Progress
) -> Release:
    splits = contents.splits
    train, test = list(splits.members("train")), list(splits.members("test"))
    card = replace(
        contents.card,
        baseline=baseline(workspace, contents.project, contents.preset, train, test, progress),
        release={"Release": f"{release.number}, of {release.date}", "Changes": release.changes},
    )
    progress("Writing", None)
    with written_whole(release.path) as partial, zipfile.ZipFile(partial, "w") as archive:
        release = replace(release, sentences=write_bundle(splits, archive, card, report))
        record = {name: value for name, value in asdict(release).items() if name != "path"}
        for name, content in {**contents.further, RECORD: _json_lines([record])}.items():
            with member(archive, name) as file:
                file.write(content)
    return release


def _rows(splits: Splits, columns: Sequence[str] = ()) -> Iterator[tuple[str, dict[str, Any]]]:
    for split in SPLITS:
        for one in splits.members(split):
            place = {"id": one.id, "review_id": one.review_id, "text": one.text}
            cells = [one.columns.get(name) for name in columns]
            yield split, {**place, **label_fields(one.labels), "columns": cells}


def _fingerprint(contents: _Contents) -> str:
    rows = _rows(contents.splits, contents.card.columns or ())
    digest = hashlib.sha256(_json_lines(chain([asdict(contents.card)], rows)))
    for content in contents.further.values():
        digest.update(content)
    return digest.hexdigest()


def _changes(last: Release, splits: Splits) -> str:
    before, now = _labels_by_sentence(last.rows()), _labels_by_sentence(_rows(splits))
    counts: Counter[str] = Counter()
    for sentence in before.keys() | now.keys():
        old, new = before[sentence], now[sentence]
        came, went = (new - old).total(), (old - new).total()
        relabelled = min(came, went)
        counts.update(added=came - relabelled, relabelled=relabelled, removed=went - relabelled)
    said = [f"{counted(count, 'sentence')} {what}" for what, count in counts.items() if count]
    return f"Since release {last.number}: {', '.join(said) or 'the same sentences and labels'}."


def _labels_by_sentence(rows: Iterable[tuple[str, dict[str, Any]]]) -> dict[bytes, Counter[bytes]]:
    """A file may repeat a sentence, so each has a count of labellings."""
    found: dict[bytes, Counter[bytes]] = defaultdict(Counter)
    for _, row in rows:
        sentence = orjson.dumps([row["id"], row["review_id"], row["text"]])
        found[sentence][orjson.dumps([row["spans"], row["quads"]])] += 1
    return found


def _json_lines(rows: Iterable[object]) -> bytes:
    return b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
