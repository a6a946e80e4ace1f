"""Which spans a history amounts to."""

from collections.abc import Sequence

from annotation.current_labels.votes import Voice, standing_values
from db.records import Annotation
from rncrf.spans import OPINION, Label, Labels, Span, in_text_order


def resolve_spans(history: Sequence[Annotation]) -> Labels:
    """Return the agreed and the disputed spans, without polarities."""
    covers = frozenset(label for one in history for label in _answers_for(one))
    voices = [Voice(one.kind, one.person_id, one.labels, one.basis) for one in history]
    marked = {span.identity for one in history for span in one.whole.spans if span.label in covers}
    agreed: list[Span] = []
    disputed: list[Span] = []
    for span in (Span(*identity) for identity in sorted(marked)):
        values = _is_marked(voices, span)
        if True in values:
            (disputed if False in values else agreed).append(span)

    # The two labels may come from different authors, who did not see each other's spans.
    clashing = [one for one in agreed if sum(map(one.overlaps, agreed)) > 1]
    by_people = [voice for voice in voices if voice.kind != "import"]
    lost = [one for one in clashing if one.label == OPINION and not _is_marked(by_people, one)]
    agreed = [one for one in agreed if one not in lost]
    disputed += [one for one in agreed if sum(map(one.overlaps, (*agreed, *disputed))) > 1]
    spans = tuple(span for span in agreed if span not in disputed)
    return Labels(spans, covers, disputed=in_text_order(disputed))


def _answers_for(annotation: Annotation) -> frozenset[Label]:
    """A fix does not make a label complete that it found labelled: its other spans are not its."""
    if annotation.is_fix and annotation.basis:
        return annotation.labels.covers - annotation.basis.covers
    return annotation.labels.covers


def _is_marked(voices: Sequence[Voice[Labels]], span: Span) -> list[bool]:
    def stance(labels: Labels) -> bool | None:
        return _has(labels.spans, span) if span.label in labels.covers else None

    def is_touched(said: Labels, basis: Labels) -> bool:
        added = (one for one in said.spans if not _has(basis.spans, one))
        return _has(basis.disputed, span) or any(map(span.overlaps, added))

    return standing_values(voices, stance, is_touched)


def _has(spans: Sequence[Span], wanted: Span) -> bool:
    return any(span.identity == wanted.identity for span in spans)
