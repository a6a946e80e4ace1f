"""The data of the experiments, and what is made from it once and kept."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Final, Literal

from filelock import FileLock

from rncrf.datasets.semeval import read_corpus
from rncrf.errors import RncrfError
from rncrf.parsers.loading import Parser, load_parser
from rncrf.system.atomic import put_in_place
from rncrf.text.partition import group_names
from rncrf.text.sentences import Sentence, Token

Split = Literal["test", "development"]

_DEVELOPMENT_ONE_IN: Final = 5
_UNLABELLED: Final = {"res14": "yelp.txt", "res15": "yelp.txt", "lap14": "laptops.txt"}


def digest(*parts: object) -> str:
    """Return a short fingerprint of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def file_name(text: str) -> str:
    return re.sub(r"[^a-z0-9+]+", "-", text.lower()).strip("-")


@dataclass(frozen=True, slots=True)
class Materials:
    """`data` is only read. Caches and results go to `out`."""

    data: Path
    out: Path
    parser: str
    device: str = "cpu"

    def corpus(self, dataset: str, part: Literal["train", "test"]) -> list[Sentence]:
        """Return the sentences with their trees and both kinds of label."""
        return list(_parsed_corpus(self, dataset, part))

    def split(self, dataset: str, split: Split) -> tuple[list[Sentence], list[Sentence]]:
        """Return what to train on and what to score on.

        The development split is a fifth of the training set, by a hash of each group's name.
        """
        train = self.corpus(dataset, "train")
        if split == "test":
            return train, self.corpus(dataset, "test")
        kept: list[Sentence] = []
        held_out: list[Sentence] = []
        for sentence, group in zip(train, group_names(train), strict=True):
            lot = int(digest(group), 16) % _DEVELOPMENT_ONE_IN
            (kept if lot else held_out).append(sentence)
        return kept, held_out

    def unlabelled(self, dataset: str) -> Path:
        """Return the file of the domain's unlabelled reviews, one sentence a line."""
        return self._required(
            Path("unlabelled", _UNLABELLED[dataset]), "reviews of the domain, one sentence a line"
        )

    def lexicon(self) -> Path:
        return self._required(Path("opinion-lexicon.txt"), "opinion words, one a line")

    def load_parser(self) -> Parser:
        return _parser(self.parser)

    def cached(self, name: str, build: Callable[[Path], object]) -> Path:
        """Return a file or folder of the cache, which `build` writes unless it is there.

        One process builds while the others wait. `build` gets a temporary path, which may hold
        what an interrupted attempt left.
        """
        path = self.out / "cache" / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_name(f"{name}.lock")):
                if not path.exists():
                    partial = path.with_name(f"partial-{name}")
                    build(partial)
                    put_in_place(partial, path)
        return path

    def _required(self, name: Path, content: str) -> Path:
        path = self.data / name
        if not path.is_file():
            raise RncrfError(f"{path} is missing. Put a file of {content} there.")
        return path


@cache
def _parser(name: str) -> Parser:
    return load_parser(name)


@cache
def _parsed_corpus(
    materials: Materials, dataset: str, part: Literal["train", "test"]
) -> tuple[Sentence, ...]:
    sentences = read_corpus(materials.data, dataset, part, opinions=True)

    def parse(path: Path) -> None:
        parsed = materials.load_parser().parse(sentences)
        path.write_text(json.dumps([sentence.tokens for sentence in parsed]), encoding="utf-8")

    key = digest(materials.parser, [sentence.text for sentence in sentences])
    path = materials.cached(f"trees-{dataset}-{part}-{key}.json", parse)
    return tuple(
        replace(sentence, tokens=tuple(Token(*token) for token in tokens))
        for sentence, tokens in zip(sentences, json.loads(path.read_bytes()), strict=True)
    )
