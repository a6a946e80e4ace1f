"""What the queries return."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final, Literal, NamedTuple, get_args

from rncrf.text.labels import PARTS, Label, Labels, Part, in_text_order
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import Sentence

Split = Literal["train", "test"]
Role = Literal["annotator", "researcher"]
AnnotationKind = Literal["import", "person", "adjudication"]
JobState = Literal["queued", "running", "done", "failed", "cancelled"]
ProjectTask = Literal["terms", "triplets", "quads"]

TASKS: Final[tuple[ProjectTask, ...]] = get_args(ProjectTask)
PARTS_OF_TASK: Final[Mapping[ProjectTask, frozenset[Part]]] = {
    "terms": frozenset(),
    "triplets": frozenset({"links", "polarities"}),
    "quads": frozenset(PARTS),
}
PART_SWITCHES: Final[Mapping[str, Part]] = {"polarity": "polarities", "pairs": "links"}
"""The options with which a project of terms asks for one part more."""


@dataclass(frozen=True, slots=True)
class Person:
    id: int
    name: str
    role: Role = "annotator"
    has_account: bool = False
    disabled: bool = False


@dataclass(frozen=True, slots=True)
class Category:
    """`former_names` are other spellings that annotations may have, which now mean this one."""

    name: str
    description: str = ""
    former_names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ProjectSettings:
    """What a researcher may change. `None` stands for the product's default."""

    preset: str | None = None
    vectors: str | None = None
    lexicon: str | None = None
    strategy: str | None = None
    retrain_every: int = 20
    """How many newly labelled sentences start a retrain; 0 for never."""
    overlap_share: float = 0.0
    overlap_annotators: int = 2
    parts: frozenset[Part] = frozenset()
    """What people are asked for beyond spans."""
    guidelines: str | None = None
    start_from: str | None = None
    suggestions_from: int | None = None
    categories: tuple[Category, ...] = ()
    whole_reviews: bool = False
    """Whether the queue finishes a review before it goes on to the next."""
    source: str | None = None
    """Where the reviews came from, for the dataset's card."""
    licence: str | None = None
    citation: str | None = None
    language: str = ENGLISH
    """Once there are sentences, it changes only together with their trees."""
    encoder: str | None = None
    """For the default preset, in place of the language's."""
    final_model: int | None = None
    """The version that tags and exports, in place of the active one."""

    @property
    def task(self) -> ProjectTask:
        """The fullest task whose parts are all asked for."""
        return next(task for task in reversed(TASKS) if PARTS_OF_TASK[task] <= self.parts)

    @property
    def renamed(self) -> dict[str, str]:
        """Each category's former names, and what they now stand for."""
        return {old: one.name for one in self.categories for old in one.former_names}

    def changed(self, **changes: Any) -> "ProjectSettings":
        """Like `replace`, but `parts` may also be changed as a `task`, or by `PART_SWITCHES`."""
        parts = changes.pop("parts", self.parts)
        if (task := changes.pop("task", self.task)) != self.task:
            parts = PARTS_OF_TASK[task]
        for switch, part in PART_SWITCHES.items():
            if switch in changes:
                # Categories are asked for only together with both of the others.
                parts = parts | {part} if changes.pop(switch) else parts - {part, "categories"}
        return replace(self, parts=parts, **changes)


@dataclass(frozen=True, slots=True)
class Reset:
    """Why the models from before `revision` know something that they should not."""

    cause: Literal["base", "removal", "test", "exclusion", "unrecorded"]
    subject: str = ""
    """The name of the file or person."""
    since: float = 0.0
    """Models from before this time cannot have learnt it."""
    revision: int = 0


@dataclass(frozen=True, slots=True)
class Project:
    """A project as it stood when read; `db.schema` explains the watermarks and revisions."""

    id: int
    name: str
    settings: ProjectSettings
    created_at: float
    deleted: bool
    parser: str | None
    parser_is_fallback: bool
    parse_revision: int
    last_import: int
    last_sentence: int
    last_parsed: int
    next_parser: str | None
    last_reparsed: int
    label_revision: int
    attempted_revision: int
    reset_revision: int
    model_id: int | None
    ranking_id: int | None
    resets: tuple[Reset, ...] = ()


@dataclass(frozen=True, slots=True)
class StoredSentence:
    """A sentence with the project's trees and its current labels."""

    key: int
    sentence: Sentence
    split: Split
    annotators: int
    overlap_lot: int
    revision: int


@dataclass(frozen=True, slots=True)
class Annotation:
    """One author's labels for one sentence. `id`, `author` and `excluded` are set when read."""

    sentence_key: int
    kind: AnnotationKind
    labels: Labels
    created_at: float
    person_id: int | None = None
    import_id: int | None = None
    uid: str | None = None
    seconds: float | None = None
    reason: str | None = None
    model_id: int | None = None
    accepted: bool | None = None
    """Whether the suggestions were saved unchanged; `None` if there were none to show."""
    source_id: int | None = None
    """The outside source whose suggestions were shown."""
    id: int = 0
    author: str = ""
    excluded: bool = False
    started_from: Labels | None = None
    """For a researcher's fix, the labels on screen. For a person, the given spans they kept."""
    precedes_id: int | None = None
    """The first annotation that had come in unseen when this decision was saved."""

    @property
    def is_fix(self) -> bool:
        """Whether it decides only what it changed, where an adjudication decides everything."""
        return self.kind == "adjudication" and self.started_from is not None

    @property
    def whole(self) -> Labels:
        """The labels as their author left them, with the given spans that they kept."""
        if self.kind != "person" or self.started_from is None:
            return self.labels
        spans = in_text_order((*self.labels.spans, *self.started_from.spans))
        return replace(
            self.labels, spans=spans, covers=self.labels.covers | self.started_from.covers
        )


class Seen(NamedTuple):
    """The state of a sentence that a screen showed: the ids of its newest annotation and flag."""

    annotation: int
    flag: int = 0


@dataclass(frozen=True, slots=True)
class Counts:
    sentences: int
    labelled: Mapping[Label, int]
    complete: int
    """Labelled for both."""
    disputed: int

    def covering(self, labels: Iterable[Label]) -> int:
        """Return how many sentences are labelled for all of one or both labels."""
        first, *others = set(labels)
        return self.complete if others else self.labelled[first]


@dataclass(frozen=True, slots=True)
class QueueEntry:
    """A sentence's place in the queue: why it is there, and what the model makes of it."""

    key: int
    reason: str
    uncertainty: float | None = None
    suggested: Labels = field(default_factory=Labels)
    """It covers nothing if no model has looked at the sentence."""
    doubt: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Ranking:
    id: int
    model_id: int | None
    parse_revision: int
    last_parsed: int
    strategy: str | None
    source_id: int | None = None
    """The base that made it, before the project had a model."""
    candidates: int = 0
    """How many sentences a model assessed for it."""
    partial: bool = False


@dataclass(frozen=True, slots=True)
class ModelVersion:
    """A trained model. `folder` is relative to the workspace, and `None` once it is pruned."""

    folder: str | None
    preset: str
    is_fallback: bool
    label_revision: int
    parse_revision: int
    sentences: int
    tokens: int
    ready: frozenset[Label]
    warm: bool
    seconds: float
    figures: Mapping[str, Any]
    created_at: float
    pinned: bool = False
    id: int = 0
    version: int = 0
    base: str | None = None


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    project_id: int
    kind: str
    arguments: Mapping[str, Any]
    state: JobState
    stage: str
    progress: float | None
    heartbeat: float | None
    error: str | None
    result: Any
    attempts: int
    cancel_requested: bool
    created_at: float
    finished_at: float | None

    @property
    def pending(self) -> bool:
        return self.state in ("queued", "running")
