"""The sentences that an export may hold, at one moment of a project."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from db.engine.database import Connection
from db.records import Project, Split, StoredSentence
from db.texts import sentences
from rncrf.formats.bundle.partition import Splits
from rncrf.formats.target import WriteOptions
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import BOTH, Label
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
        found = sentences.lacking(self.connection, self.project, split, self.labels)
        return self._allowed(found, self.count_unlabelled(split))

    def count_unlabelled(self, split: Split | None) -> int:
        counts = sentences.counts(self.connection, self.project, split)
        return counts.sentences - counts.covering(self.labels)

    def splits(self, options: WriteOptions, released: Mapping[str, str]) -> Splits:
        """Every format draws them this way, so dev is the same in each."""
        return Splits(
            lambda: self.labelled("train"), lambda: self.labelled("test"), options, released
        )

    def _allowed(self, found: Iterable[StoredSentence], total: int) -> Iterator[Sentence]:
        for done, stored in enumerate(found):
            if not done % 2000:
                self._progress("Writing", done / total)
            if stored.key not in self.left_out:
                yield stored.sentence
