"""From a row's annotations, by whoever made them, to its one set of labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Final

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.limits import REVIEW_CHARACTERS
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import InputFile, ReadOptions, listed
from rncrf.formats.registry import ReadFormat
from rncrf.formats.rows.building import to_labels
from rncrf.formats.rows.label_names import (
    UnknownNamesError,
    is_unknown_label,
    is_unknown_polarity,
    meaning_of,
    named_label,
)
from rncrf.formats.rows.raw import RawLabels, Row
from rncrf.text.labels import BOTH, Label, Labels

PREDICTIONS: Final = "Sentences marked as a model's predictions were read without their spans"

_UNLABELLED: Final = Labels()
_COVERS: Final = Remedy("covers", "--covers says otherwise")
_WHOSE: Final = Remedy("from_annotator", "Import the file once for each, with --from-annotator")


@dataclass(slots=True)
class Names:
    """The names that a file uses."""

    labels: set[str] = field(default_factory=set)
    polarities: set[str] = field(default_factory=set)
    annotators: set[str] = field(default_factory=set)
    rows: int = 0

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self.rows += 1
            self.annotators.update(filter(None, row.annotations))
            for each in row.annotations.values():
                self.labels |= each.names()
                given = [span.polarity for span in each.spans]
                given += [link.polarity for link in each.links] + [
                    one.polarity for one in each.quads
                ]
                self.polarities.update(name.strip() for name in given if name)

    def unknown_labels(self, options: ReadOptions) -> list[str]:
        return sorted(name for name in self.labels if is_unknown_label(name, options))

    def unknown_polarities(self, options: ReadOptions) -> list[str]:
        return sorted(name for name in self.polarities if is_unknown_polarity(name, options))


class FileLabels:
    def __init__(self, source: InputFile, format: ReadFormat) -> None:
        self._source, self._format = source, format

    def of(self, row: Row) -> Labels:
        options, report = self._source.options, self._source.report
        if not row.annotations or options.ignore_labels or len(row.text) > REVIEW_CHARACTERS:
            return _UNLABELLED
        if row.fault:
            raise row.fault
        versions = []
        for person, annotation in row.annotations.items():
            if options.from_annotator not in (None, person):
                continue
            if not options.keep_predictions and _is_predicted(annotation):
                report.warn(PREDICTIONS, row.place)
                continue
            browser = self._format.from_browser
            try:
                covers = self._covers(annotation)
                versions.append(
                    to_labels(row, annotation, covers, options, report, browser=browser)
                )
            except UnknownNamesError as error:
                raise self._every_unknown_name() from error
        if versions[1:] and any(version != versions[0] for version in versions[1:]):
            cause = f"the annotators {listed(row.annotations)} labelled this text differently"
            raise self._source.refusal(row.place, cause, _WHOSE)
        return versions[0] if versions else _UNLABELLED

    def _rows_again(self) -> Iterable[Row]:
        return self._format.rows(replace(self._source, report=Report()))

    def _every_unknown_name(self) -> RncrfError:
        """List them all at once, from the first row that has one."""
        options, names, place = self._source.options, Names(), None
        for row in self._rows_again():
            names.add([row])
            if not place and (names.unknown_labels(options) or names.unknown_polarities(options)):
                place = row.place
        error = UnknownNamesError(names.unknown_labels(options), names.unknown_polarities(options))
        assert error.remedy
        cause = str(error).removesuffix(f". {error.remedy.advice}")
        return self._source.refusal(place, cause, error.remedy)

    def _covers(self, annotation: RawLabels) -> frozenset[Label]:
        stated = None if annotation.covers is None else _named_labels(tuple(annotation.covers))
        if self._source.options.covers is not None:
            return (BOTH if stated is None else stated).intersection(self._source.options.covers)
        if stated is not None:
            return stated
        return BOTH if self._in_file == BOTH else self._in_file.union(self._used(annotation))

    def _used(self, annotation: RawLabels) -> list[Label]:
        meanings = (meaning_of(name, self._source.options) for name in annotation.names())
        return [meaning.label for meaning in meanings if meaning]

    @cached_property
    def _in_file(self) -> frozenset[Label]:
        """The labels that the file uses at all: it was not annotated for the others."""
        found: set[Label] = set()
        for row in self._rows_again():
            for annotation in row.annotations.values():
                found.update(self._used(annotation))
            if found >= self._format.usual_labels:
                break
        for label in sorted(self._format.usual_labels - found):
            what = f"Files with no {label} span were taken as not labelled for it; {_COVERS.advice}"
            self._source.report.warn(what, remedy=_COVERS)
        return frozenset(found)


def _is_predicted(annotation: RawLabels) -> bool:
    for span in annotation.spans:
        if span.confidence is not None:
            return True
    return annotation.predicted or bool(
        annotation.quads and any(s.confidence for s in annotation.quads)
    )


@lru_cache(maxsize=16)
def _named_labels(names: tuple[str, ...]) -> frozenset[Label]:
    return frozenset(map(named_label, names))
