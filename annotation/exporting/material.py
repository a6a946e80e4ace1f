"""The sentences that an export may hold, at one moment of a project."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from db.engine.database import Connection
from db.labels import audits
from db.records import Project, Split, StoredSentence
from db.texts import sentences
from rncrf.active.filling import completed
from rncrf.formats.bundle.partition import Splits
from rncrf.formats.target import WriteOptions
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import BOTH, Label, Labels
from rncrf.text.sentences import Sentence


class Material:
    """Streams a project's sentences, without any that would give its test split away."""

    def __init__(
        self,
        connection: Connection,
        project: Project,
        labels: Iterable[Label],
        progress: Progress = silent,
        left_out: Collection[int] = (),
    ) -> None:
        self.connection, self.project, self.labels = connection, project, frozenset(labels)
        self._progress = progress
        withheld = sentences.withheld(connection, project)
        self.left_out = frozenset([*withheld, *left_out])
        self.withheld = sum(
            self.labels <= stored.sentence.labels.covers
            for stored in sentences.by_keys(connection, project, withheld).values()
        )
        """How many labelled training sentences are held back for the test split's sake."""

    def labelled(self, split: Split) -> Iterator[Sentence]:
        """Stream those that are labelled for all the wanted labels, with only those labels."""
        total = sentences.counts(self.connection, self.project, split).covering(self.labels)
        found = sentences.covering(self.connection, self.project, split, self.labels)
        for sentence in self._allowed(found, total):
            narrow = self.labels != BOTH
            yield (
                replace(sentence, labels=sentence.labels.only(self.labels)) if narrow else sentence
            )

    def unlabelled(self, split: Split) -> Iterator[Sentence]:
        """Stream those that a model may tag: not the ones that an audit needs labelled blind."""
        blind = set(audits.unanswered(self.connection, self.project))
        found = sentences.lacking(self.connection, self.project, split, self.labels)
        shown = (stored for stored in found if stored.key not in blind)
        return self._allowed(shown, self.count_unlabelled(split))

    def filled(
        self, predicted: Mapping[int, Labels], parts: Collection[str]
    ) -> Iterator[tuple[Sentence, bool]]:
        """Stream the training sentences, each with whether it needed the model's labels.

        A sentence that lacks only a part of quads needs them if that is among `parts`.
        """
        total = sentences.counts(self.connection, self.project, "train").sentences
        found = sentences.covering(self.connection, self.project, "train", ())
        for stored in self._stored_allowed(found, total):
            known = stored.sentence.labels
            whole = completed(known, predicted[stored.key]) if stored.key in predicted else known
            lacks_parts = not (whole.parts - known.parts).isdisjoint(parts)
            is_predicted = lacks_parts or not self.labels <= known.covers
            labels = (whole if is_predicted else known).only(self.labels)
            if labels.covers == self.labels:
                yield replace(stored.sentence, labels=labels), is_predicted

    def count_unlabelled(self, split: Split | None) -> int:
        counts = sentences.counts(self.connection, self.project, split)
        return counts.sentences - counts.covering(self.labels)

    def splits(self, options: WriteOptions, released: Mapping[str, str]) -> Splits:
        """Every format draws them this way, so dev is the same in each."""
        return Splits(
            lambda: self.labelled("train"), lambda: self.labelled("test"), options, released
        )

    def _allowed(self, found: Iterable[StoredSentence], total: int) -> Iterator[Sentence]:
        return (stored.sentence for stored in self._stored_allowed(found, total))

    def _stored_allowed(
        self, found: Iterable[StoredSentence], total: int
    ) -> Iterator[StoredSentence]:
        for done, stored in enumerate(found):
            if not done % 2000:
                self._progress("Writing", done / total)
            if stored.key not in self.left_out:
                yield stored
