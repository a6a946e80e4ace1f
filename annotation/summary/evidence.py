"""The sentences behind a figure: reading them, correcting one, and labelling more like them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO, Any, Final

from annotation.accounts.roles import require_researcher
from annotation.labelling.saving import open_for_editing
from annotation.labelling.suggesting import as_asked
from annotation.labelling.tasks import Task
from annotation.summary.mentions import Mention, mention_in, mentions_of, spans_of
from annotation.summary.selection import Selection
from annotation.workspace import Workspace
from db import projects
from db.labels import wanted
from db.predictions import summaries
from db.records import PARTS_OF_TASK, Person
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.formats.tables import quad_table
from rncrf.text.labels import (
    ASPECT,
    BOTH,
    Identity,
    Labels,
    Polarity,
    Span,
    combined,
    end_identities,
)
from rncrf.text.sentences import Sentence, text_identity

WANTED: Final = 20
"""How many sentences "Label more about this" asks for: as many as start a retrain."""
_READ_AT_ONCE: Final = 1000


@dataclass(frozen=True, slots=True)
class Example:
    key: int
    sentence: Sentence
    mentions: tuple[Mention, ...]
    groups: tuple[str, ...]
    """One for each mention."""

    @property
    def spans(self) -> tuple[Span, ...]:
        """The mentions' terms. Each opinion has its polarity, and so has an aspect with none."""
        signs: dict[Identity, list[Polarity | None]] = {}
        for quad, *_ in self.mentions:
            for end in end_identities(quad.ends):
                is_signed = end[2] != ASPECT or not quad.opinion
                signs.setdefault(end, []).append(quad.polarity if is_signed else None)
        return tuple(Span(*end, combined(polarities)) for end, polarities in signs.items())

    @property
    def confidence(self) -> float | None:
        return min((one.confidence for one in self.mentions if one.confidence), default=None)


def examples(
    workspace: Workspace, selection: Selection, first: int, count: int, *, surest: bool = True
) -> list[Example]:
    """Return a page of the sentences. People's labels count as the surest."""
    said = selection.mentions
    sureness = said.confidence.fillna(2).groupby(said.key).min()
    keys = sureness.sort_values(ascending=not surest, kind="stable").index[first : first + count]
    found = {one.key: one for one in _examples(workspace, selection, said[said.key.isin(keys)])}
    return [found[key] for key in keys if key in found]


def write_table(
    workspace: Workspace,
    selection: Selection,
    out: IO[bytes],
    format: quad_table.TableFormat = "csv",
) -> None:
    """Write a row for each mention, with its group."""

    def line(example: Example) -> bytes:
        grouped = zip(example.mentions, example.groups, strict=True)
        rows = [quad_table.row(example.sentence, *one) | {"group": group} for one, group in grouped]
        return quad_table.line_of_rows(rows, example.sentence.columns)

    quad_table.write_table(
        map(line, _examples(workspace, selection, selection.mentions)), out, format
    )


def task_to_correct(workspace: Workspace, selection: Selection, person: Person, key: int) -> Task:
    """Open a sentence with what the model added to its labels as suggestions."""
    task = open_for_editing(workspace, selection.project.id, person, key)
    with workspace.database.read() as connection:
        project = projects.get(connection, selection.project.id)
        is_hidden = key in summaries.awaiting_unaided_labels(connection, project)
        (tagged,) = summaries.read_tagged(connection, project, [key])
        (stored,) = sentences.by_keys(connection, project, [key]).values()
    if is_hidden:
        raise RncrfError("That sentence awaits test or blind labels, so only the queue shows it.")
    labels = task.sentence.labels
    spans = tuple(spans_of(labels, tagged.prediction)[len(labels.spans) :])
    quads = tuple(one.quad for one in mentions_of(labels, tagged.prediction) if one.predicted)
    if stored.split == "test" or not (spans or quads):
        return task
    facts = selection.facts
    task = replace(task, model_id=facts.model_id, source_id=facts.source_id)
    asked = project.settings.changed(parts=project.settings.parts | PARTS_OF_TASK["triplets"])
    return replace(task, suggested=as_asked(Labels(spans, BOTH - labels.covers, quads), asked))


def label_more(workspace: Workspace, selection: Selection, actor: Person | None) -> int:
    """Put the least sure of the unlabelled sentences at the head of the queue, and count them."""
    require_researcher(workspace, actor)
    said = selection.mentions
    doubtful = said[said.predicted].sort_values("confidence", kind="stable").key.unique()
    chosen: dict[str, int] = {}
    with workspace.database.read() as connection:
        project = projects.get(connection, selection.project.id)
        keys = doubtful[: 20 * WANTED].tolist()
        found = sentences.by_keys(connection, project, keys)
    for stored in (found[key] for key in keys if key in found):
        if stored.split == "train" and stored.sentence.labels.covers != BOTH:
            chosen.setdefault(text_identity(stored.sentence.text), stored.key)
    keys = list(chosen.values())[:WANTED]
    if keys:
        with workspace.database.write() as connection:
            wanted.replace(connection, project, keys)
    return len(keys)


def _examples(workspace: Workspace, selection: Selection, mentions: Any) -> Iterator[Example]:
    said: dict[int, list[tuple[Mention, str]]] = {}
    for row in mentions.itertuples():
        said.setdefault(row.key, []).append((mention_in(row), row.group))
    keys = list(said)
    with workspace.database.read() as connection:
        for first in range(0, len(keys), _READ_AT_ONCE):
            chunk = keys[first : first + _READ_AT_ONCE]
            for key, stored in sentences.by_keys(connection, selection.project, chunk).items():
                yield Example(key, stored.sentence, *zip(*said[key], strict=True))
