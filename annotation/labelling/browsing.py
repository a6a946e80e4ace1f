"""Looking through a project's sentences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final, Literal, cast, get_args

from annotation.accounts.roles import is_researcher, require_annotator
from annotation.current_labels import own_labels
from annotation.labelling.gaps import Gap, cuts_a_word, gaps_in, is_incomplete
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import annotations
from db.records import Person, Project, Split, StoredSentence
from db.texts import search, sentences
from db.texts.search import IndexedState, Search
from rncrf.text.sentences import Sentence

PAGE_SIZE: Final = 20
COUNTED: Final = 1000
"""Beyond this many matches that nobody has worked on, the search stops counting."""

OwnState = Literal["incomplete", "flagged by me", "skipped by me"]
State = Literal[IndexedState, OwnState, Gap, "inside a word", "withheld"]
_FOR_ANNOTATORS: Final = (*get_args(OwnState), *get_args(Gap))


@dataclass(frozen=True, slots=True)
class Wanted:
    """`words` that are a category's name find its sentences too."""

    words: str = ""
    split: Split | None = None
    state: State | None = None
    person_id: int | None = None
    rows: tuple[int, ...] | None = None
    """The files' rows that a sentence must come from."""
    detail: str | None = None
    """A category or polarity that one of its quads must have."""


@dataclass(frozen=True, slots=True)
class Found:
    sentences: list[StoredSentence]
    """One page of them."""
    keys: list[int]
    """Those that people last worked on come first, and then the rest in import order."""
    count: int
    is_exact: bool
    """If not, there are more than `count`."""
    closed: frozenset[int] = frozenset()
    """Those that an annotator only skipped or flagged, and so cannot open."""


def states_for(project: Project, researcher: bool) -> list[State]:
    """Return the states worth offering. Others would tell an annotator where people disagree."""
    gaps = {"no category": "categories", "no polarity": "polarities", "unlinked": "links"}
    return [
        state
        for state in (get_args(State) if researcher else _FOR_ANNOTATORS)
        if state not in gaps or gaps[state] in project.settings.parts
    ]


def browse(
    workspace: Workspace, project_id: int, actor: Person | None, wanted: Wanted, page: int = 0
) -> Found:
    """Return the matches, with one page of them read. An annotator finds only their own work."""
    require_annotator(workspace, actor)
    owner = None if actor is None or is_researcher(workspace, actor) else actor.id
    if owner:
        state = wanted.state if wanted.state in _FOR_ANNOTATORS else None
        need_not_be_labelled = state in ("flagged by me", "skipped by me")
        wanted = replace(wanted, state=state, person_id=None if need_not_be_labelled else owner)
    start, end = page * PAGE_SIZE, (page + 1) * PAGE_SIZE
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        finder = _Finder(connection, project, actor.id if actor else None, owner)
        worked_on = search.last_worked_on(connection, project, wanted.person_id or owner)
        keys, is_exact = finder.matches(wanted, worked_on, max(COUNTED, end + 1))
        shown = finder.read(keys[start:end])
        count = None if is_exact else finder.tallied(wanted)
    closed = frozenset(keys).difference(worked_on) if owner else frozenset()
    return Found(shown, keys, count or len(keys), is_exact or count is not None, closed)


@dataclass(frozen=True, slots=True)
class _Finder:
    connection: Connection
    project: Project
    me: int | None
    owner: int | None
    """Whose labels are read in place of the current ones."""

    def matches(
        self, wanted: Wanted, worked_on: Sequence[int], limit: int
    ) -> tuple[list[int], bool]:
        """Return the keys in order, and whether they are all."""
        is_indexed = wanted.state in get_args(IndexedState)
        indexed = cast(IndexedState, wanted.state) if is_indexed else None
        among = self._narrowed(wanted)
        query = Search(wanted.words, wanted.split, indexed, wanted.person_id, wanted.rows, among)
        candidates = set(worked_on).intersection(worked_on if among is None else among)
        hits = set(self._find(replace(query, keys=tuple(candidates)), len(candidates)))
        hits.update(by_category := self._by_category(query))
        most = len(hits) + (limit if among is None else len(among))
        found = self._find(query, most + 1)
        first = [key for key in worked_on if key in hits]
        rest = sorted({*found[:most], *by_category}.difference(first))
        return first + rest, len(found) <= most

    def tallied(self, wanted: Wanted) -> int | None:
        """Return the count, where the tallies have it."""
        counts = sentences.counts(self.connection, self.project, wanted.split)
        begun = sum(counts.labelled.values()) - counts.complete
        known: dict[State | None, int] = {
            None: counts.sentences,
            "labelled": counts.complete,
            "partly labelled": begun - counts.complete,
            "unlabelled": counts.sentences - begun,
            "disputed": counts.disputed,
        }
        is_plain = wanted == Wanted(split=wanted.split, state=wanted.state)
        return known.get(wanted.state) if is_plain else None

    def read(self, keys: Sequence[int]) -> list[StoredSentence]:
        found = sentences.by_keys(self.connection, self.project, keys)
        if self.owner:
            histories = annotations.histories(self.connection, self.project, keys)
            for key, one in found.items():
                labels = own_labels(histories[key], self.owner)
                found[key] = replace(one, sentence=replace(one.sentence, labels=labels))
        return [found[key] for key in keys if key in found]

    def _find(self, query: Search, limit: int) -> list[int]:
        if query.keys == ():
            return []
        return search.find(self.connection, self.project, query, 0, limit)

    def _narrowed(self, wanted: Wanted) -> tuple[int, ...] | None:
        """Return the keys that pass the filters which no index serves, if there are any."""
        passing = self._in_state(wanted.state)
        if wanted.detail:
            having = self._having(wanted.detail)
            passing = having if passing is None else passing & having
        return None if passing is None else tuple(passing)

    def _in_state(self, state: State | None) -> set[int] | None:
        asked = self.project.settings.parts
        if state == "flagged by me":
            return set(search.flagged_by(self.connection, self.project, self.me))
        if state == "skipped by me":
            return set(search.skipped_by(self.connection, self.project, self.me))
        if state == "withheld":
            return set(sentences.withheld(self.connection, self.project))
        if state == "inside a word":
            return self._passing(cuts_a_word)
        if state == "incomplete":
            return self._passing(lambda one: is_incomplete(one.labels, asked))
        if state in get_args(Gap):
            return self._passing(lambda one: state in gaps_in(one.labels, asked))
        return None

    def _by_category(self, query: Search) -> list[int]:
        typed = query.words.strip().casefold()
        for category in self.project.settings.categories:
            if category.name.casefold() == typed:
                having = self._having(category.name)
                keys = tuple(having if query.keys is None else having.intersection(query.keys))
                return self._find(replace(query, words="", keys=keys), len(keys))
        return []

    def _having(self, detail: str) -> set[int]:
        return self._passing(
            lambda one: any(detail in (quad.category, quad.polarity) for quad in one.labels.quads)
        )

    def _passing(self, test: Callable[[Sentence], bool]) -> set[int]:
        return {one.key for one in self._labelled() if test(one.sentence)}

    def _labelled(self) -> Iterator[StoredSentence]:
        if self.owner:
            yield from self.read(search.last_worked_on(self.connection, self.project, self.owner))
        else:
            for split in get_args(Split):
                yield from sentences.labelled(self.connection, self.project, split)
