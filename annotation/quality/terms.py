"""The terms of a project, and where the same words were labelled differently."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from annotation.accounts.roles import require_researcher
from annotation.current_labels import resolve
from annotation.labelling.versions import OpenSentence, Outcome, append, open_sentence
from annotation.projects.catalogue import get_project
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import annotations
from db.records import Person, ProjectSettings, Seen, StoredSentence
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.text.labels import (
    Label,
    Labels,
    Quad,
    Span,
    check_labels,
    end_identities,
    lone_end,
    spans_in,
)
from rncrf.text.sentences import Sentence, folded
from rncrf.text.stemming import term_identity

Standing = Literal["labelled", "unlabelled", "in another span", "disputed"]


@dataclass(frozen=True, slots=True)
class Term:
    """Words, in their most frequent form, with how often they were labelled and passed over."""

    text: str
    labelled: int
    unlabelled: int


@dataclass(frozen=True, slots=True)
class Occurrence:
    """The words of a term at `span`, in a sentence that was labelled for that kind of term."""

    key: int
    sentence: Sentence
    span: Span
    standing: Standing
    seen: Seen | None = None
    needs_editor: bool = False
    """Whether marking these words changes the links, which only the editor can ask for."""

    @property
    def details(self) -> set[str]:
        """The polarities and categories of the quads that have these words at one end."""
        return {
            detail
            for quad in self.sentence.labels.quads
            if self.span.identity in end_identities(quad.ends)
            for detail in (quad.polarity, quad.category)
            if detail
        }


def list_terms(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    label: Label,
    latest: int | None = None,
) -> list[Term]:
    """Return every term of this label, the most frequent first.

    With `latest`, only that many of the labelled sentences are read: the last imported.
    """
    require_researcher(workspace, actor)
    identity = term_identity(get_project(workspace, project_id).settings.language)
    forms = Counter(
        folded(stored.sentence.text[span.start : span.end])
        for stored in _labelled_for(workspace, project_id, label, latest)
        for span in stored.sentence.labels.of(label)
    )
    labelled: Counter[str] = Counter()
    shown: dict[str, str] = {}
    for form, count in forms.most_common():
        labelled[identity(form)] += count
        shown.setdefault(identity(form), form)
    stored = _labelled_for(workspace, project_id, label, latest)
    found = _occurrences(stored, label, labelled, identity)
    unlabelled = Counter(term for term, one in found if one.standing == "unlabelled")
    terms = [Term(shown[term], count, unlabelled[term]) for term, count in labelled.items()]
    return sorted(terms, key=lambda term: (-term.labelled, term.text))


def concordance(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    label: Label,
    words: str,
    latest: int | None = None,
) -> list[Occurrence]:
    """Return every place where the words stand as whole tokens, or were labelled."""
    require_researcher(workspace, actor)
    settings = get_project(workspace, project_id).settings
    identity = term_identity(settings.language)
    term = identity(words)
    with workspace.database.read() as connection:
        seen = Seen(annotations.last_id(connection))
    candidates = (
        stored
        for stored in _labelled_for(workspace, project_id, label, latest)
        if term in identity(stored.sentence.text)
        or any(
            term == identity(stored.sentence.text[one.start : one.end])
            for one in stored.sentence.labels.of(label)
        )
    )
    return [
        replace(one, seen=seen, needs_editor=needs_editor(settings, one.sentence.labels, one.span))
        for _, one in _occurrences(candidates, label, {term}, identity)
    ]


def set_labelled(
    workspace: Workspace,
    project_id: int,
    actor: Person,
    key: int,
    span: Span,
    labelled: bool,
    seen: Seen | None = None,
) -> Outcome:
    """Mark one span, in place of any that it overlaps, or unmark it. Nothing else is decided.

    The quads of a span that it replaces move to it. A span that loses its only partner keeps
    its quad, with an implicit end.
    """
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        opened = open_sentence(connection, project, actor, key, workspace.clock(), seen=seen)
        return fix_span(connection, opened, span, labelled)


def fix_span(connection: Connection, opened: OpenSentence, span: Span, labelled: bool) -> Outcome:
    shown, span = resolve(opened.seen_history), Span(*span.identity)
    if span.label not in shown.covers or any(map(span.overlaps, shown.disputed)):
        raise RncrfError("These words are not settled. Label or adjudicate the sentence first.")
    if labelled == (standing_of(shown, span) == "labelled"):
        return "unchanged"
    if needs_editor(opened.project.settings, shown, span):
        raise RncrfError("Marking these words changes the links. Open the sentence to do it.")
    before = replace(shown, disputed=(), disputed_quads=())
    staying = tuple(one for one in before.spans if not one.overlaps(span))
    if not labelled and (quads := _quads_with_implicit_end(before, span)):
        after = replace(before, spans=staying, quads=quads)
    else:
        # Quads follow their spans, so the fix need not speak of them.
        before = before.only_parts(())
        after = Labels((*staying, span) if labelled else staying, before.covers).only_parts(())
    check_labels(opened.text, after)
    return append(connection, opened, opened.ruling(after, before))


def needs_editor(settings: ProjectSettings, labels: Labels, span: Span) -> bool:
    """Return whether marking the span does more than move the edges of linked terms."""
    covered = {one.label for one in labels.spans if one.overlaps(span)}
    return "links" in settings.parts & labels.parts and covered != {span.label}


def _quads_with_implicit_end(labels: Labels, unmarked: Span) -> tuple[Quad, ...]:
    """Return the quads without the span, or none if no partner of its would be left in no quad."""
    lost = [quad for quad in labels.quads if unmarked.identity in end_identities(quad.ends)]
    others = [quad for quad in labels.quads if quad not in lost]
    left_alone = spans_in(lost) - spans_in(others) - {unmarked.identity}
    if not left_alone or "polarities" not in labels.parts:
        return ()
    implicit = [
        Quad(*lone_end(partner), quad.category, quad.polarity)
        for quad in lost
        for partner in left_alone.intersection(end_identities(quad.ends))
    ]
    return (*others, *implicit)


def _labelled_for(
    workspace: Workspace, project_id: int, label: Label, latest: int | None
) -> Iterator[StoredSentence]:
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        if latest is None:
            yield from sentences.covering(connection, project, "train", [label])
            yield from sentences.covering(connection, project, "test", [label])
        else:
            yield from sentences.latest_covering(connection, project, [label], latest)


def _occurrences(
    labelled: Iterable[StoredSentence],
    label: Label,
    terms: Collection[str],
    identity: Callable[[str], str],
) -> Iterator[tuple[str, Occurrence]]:
    prefixes = {term[:length] for term in terms for length in range(1, len(term) + 1)}
    for stored in labelled:
        text, tokens, labels = stored.sentence.text, stored.sentence.tokens, stored.sentence.labels
        # A labelled span need not start or end where a token does.
        extents = {span.extent for span in labels.of(label)}
        for first, opening in enumerate(tokens):
            for closing in tokens[first:]:
                if identity(text[opening.start : closing.end]) not in prefixes:
                    break
                extents.add((opening.start, closing.end))
        for start, end in sorted(extents):
            if (term := identity(text[start:end])) in terms:
                span = Span(start, end, label)
                standing = standing_of(labels, span)
                yield term, Occurrence(stored.key, stored.sentence, span, standing)


def standing_of(labels: Labels, span: Span) -> Standing:
    if any(one.identity == span.identity for one in labels.spans):
        return "labelled"
    if any(map(span.overlaps, labels.disputed)):
        return "disputed"
    return "in another span" if any(map(span.overlaps, labels.spans)) else "unlabelled"
