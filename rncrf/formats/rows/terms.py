"""Labels from terms alone, such as a language model gives."""

from collections.abc import Iterable

from rncrf.formats.files.report import Report
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.rows.building import to_labels
from rncrf.formats.rows.placing import occurrences
from rncrf.formats.rows.raw import RawLabels, RawQuad, Row
from rncrf.text.labels import BOTH, Labels


def place_terms(
    text: str, quads: Iterable[RawQuad], *, linked: bool = True
) -> tuple[Labels, list[str]]:
    """Return labels for both aspects and opinions, and the terms that are not in the text.

    A quad with such a term is left out, though its other term stays as a span. If `linked`, a
    missing end is implicit; otherwise it was not looked for.
    """
    quads = list(quads)
    terms = dict.fromkeys(end for one in quads for end in one[:2] if isinstance(end, str))
    annotation = RawLabels((), quads=quads, parts=["links"] if linked else [])
    labels = to_labels(Row("", text), annotation, BOTH, ReadOptions(), Report())
    return labels, [term for term in terms if not occurrences(text, term)]
