"""Which spans a history amounts to."""

from collections.abc import Iterable, Sequence

from annotation.current_labels.votes import NO_ANSWER, NoAnswer, Voter, values_that_count
from db.records import Annotation
from rncrf.text.labels import OPINION, Label, Labels, Span, in_text_order


class _Marks:
    """One version's spans, as sets. `added` are those that it did not start from."""

    def __init__(self, labels: Labels, started_from: Labels | None = None) -> None:
        self.covers = labels.covers
        self.marked = {span.identity for span in labels.spans}
        self.disputed = {span.identity for span in labels.disputed}
        before = {span.identity for span in started_from.spans} if started_from else self.marked
        self.added = [span for span in labels.spans if span.identity not in before]


def resolve_spans(history: Sequence[Annotation]) -> Labels:
    """Return the agreed and the disputed spans, without polarities."""
    covers = frozenset(label for one in history for label in _answers_for(one))
    voters = [
        Voter(
            one.kind,
            one.person_id,
            _Marks(one.labels, one.started_from),
            _Marks(one.started_from) if one.started_from else None,
        )
        for one in history
    ]
    marked = {span.identity for one in history for span in one.whole.spans if span.label in covers}
    agreed: list[Span] = []
    disputed: list[Span] = []
    for span in (Span(*identity) for identity in sorted(marked)):
        values = _is_marked(voters, span)
        if True in values:
            (disputed if False in values else agreed).append(span)

    # The two labels may come from different authors, who did not see each other's spans.
    by_people = [voter for voter in voters if voter.kind != "import"]
    lost = {
        one
        for one in _overlapping(agreed)
        if one.label == OPINION and not _is_marked(by_people, one)
    }
    agreed = [span for span in agreed if span not in lost]
    contested = _overlapping((*agreed, *disputed)).union(disputed)
    spans = tuple(span for span in agreed if span not in contested)
    return Labels(spans, covers, disputed=in_text_order(contested))


def _answers_for(annotation: Annotation) -> frozenset[Label]:
    """A fix does not make a label complete that it found labelled: its other spans are not its."""
    if annotation.is_fix and annotation.started_from:
        return annotation.labels.covers - annotation.started_from.covers
    return annotation.labels.covers


def _is_marked(voters: Sequence[Voter[_Marks]], span: Span) -> list[bool]:
    def ask(marks: _Marks) -> bool | NoAnswer:
        return span.identity in marks.marked if span.label in marks.covers else NO_ANSWER

    def is_touched(said: _Marks, started_from: _Marks) -> bool:
        return span.identity in started_from.disputed or any(map(span.overlaps, said.added))

    return values_that_count(voters, ask, is_touched)


def _overlapping(spans: Iterable[Span]) -> set[Span]:
    """Return those that overlap another."""
    found: set[Span] = set()
    furthest = None
    for span in in_text_order(spans):
        if furthest and furthest.overlaps(span):
            found.update((furthest, span))
        if not furthest or span.end > furthest.end:
            furthest = span
    return found
