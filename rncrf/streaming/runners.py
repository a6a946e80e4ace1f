"""Where the chunks of a stream are worked on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Protocol, TypeVar

from rncrf.parsers.loading import load_parser
from rncrf.text.sentences import Sentence

CHUNK_SENTENCES = 256
"""The same everywhere, since the last digits of a result can depend on its batch."""

Item = TypeVar("Item")
Result = TypeVar("Result")


class Runner(Protocol):
    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield the results in order, taking only a few items ahead."""

    def share(self, folder: Path) -> Callable[[], Path]:
        """Return a function by which work finds the folder's files, wherever it runs."""


class ThisProcess:
    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(work, items)

    def share(self, folder: Path) -> Callable[[], Path]:
        return folder.resolve


@dataclass(frozen=True, slots=True)
class RunnerParser:
    """The parser of that name, with its work spread over a runner."""

    name: str
    runner: Runner

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        parsed = self.runner.map(partial(parse_with, self.name), chunks_of(sentences))
        return list(chain.from_iterable(parsed))


def parse_with(parser: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    return load_parser(parser).parse(sentences)


def chunks_of(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    remaining = iter(sentences)
    while chunk := list(islice(remaining, CHUNK_SENTENCES)):
        yield chunk
