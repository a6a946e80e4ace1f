"""Labels from terms alone, such as a language model gives."""

from collections.abc import Iterable

from rncrf.formats.files.report import Report
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.rows.marks import to_labels
from rncrf.formats.rows.placing import occurrences
from rncrf.formats.rows.raw import RawLabels, Row, Said
from rncrf.text.labels import BOTH, Labels

__all__ = ["Said", "place_terms"]


def place_terms(
    text: str, said: Iterable[Said], *, linked: bool = True
) -> tuple[Labels, list[str]]:
    """Return labels for both aspects and opinions, and the terms that are not in the text.

    A quad with such a term is left out, though its other term stays as a span. If `linked`, a
    missing end is implicit; otherwise it was not looked for.
    """
    said = list(said)
    terms = dict.fromkeys(end for one in said for end in one[:2] if isinstance(end, str))
    annotation = RawLabels((), said=said, parts=["links"] if linked else [])
    labels = to_labels(Row("", text), annotation, BOTH, ReadOptions(), Report())
    return labels, [term for term in terms if not occurrences(text, term)]
