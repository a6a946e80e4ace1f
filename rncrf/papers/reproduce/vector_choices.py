"""What `--vectors` means for each data set."""

import hashlib
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Final

from rncrf.errors import RncrfError
from rncrf.model.vectors import (
    SPACY_PREFIX,
    load_vectors,
    save_vectors,
    train_on_sentences,
    vectors_file,
)
from rncrf.papers.reproduce.materials import Materials, digest
from rncrf.text.sentences import Sentence

FROM_DATA: Final = "data"
TRAINED: Final = "trained"
TRAINED_FROM: Final = "trained:"
"""Followed by the general vectors that word2vec begins from."""
_TRAINED_DIMENSION: Final = 300


def short_name(choice: str) -> str:
    """Return the choice without its folders, for a table."""
    if choice.startswith(TRAINED_FROM):
        return TRAINED_FROM + short_name(choice.removeprefix(TRAINED_FROM))
    return Path(choice.removeprefix(SPACY_PREFIX)).name


def identify(materials: Materials, dataset: str, choice: str) -> str:
    """Return a fingerprint that changes with the vectors, and not with their place."""
    if choice == TRAINED:
        return digest(choice, _file_digest(materials.unlabelled(dataset)))
    if choice.startswith(TRAINED_FROM):
        parts = (TRAINED, choice.removeprefix(TRAINED_FROM))
        return digest([identify(materials, dataset, part) for part in parts])
    file = vectors_file(_source(materials, dataset, choice))
    return digest(choice) if file is None else _file_digest(file)


def vectors_for(materials: Materials, dataset: str, choice: str) -> str:
    """Return a small file with the chosen vectors of the data set's words."""
    if choice == TRAINED or choice.startswith(TRAINED_FROM):
        return trained_vectors(materials, dataset, _TRAINED_DIMENSION, choice)
    words = _vocabulary(materials, dataset)

    def cut_down(path: Path) -> None:
        save_vectors(load_vectors(_source(materials, dataset, choice), words), path)

    key = digest(identify(materials, dataset, choice), words)
    return str(materials.cached(f"vectors-{dataset}-{key}.txt", cut_down))


def trained_vectors(
    materials: Materials, dataset: str, dimension: int, choice: str = TRAINED
) -> str:
    """Return a file of skip-gram vectors from the domain's unlabelled and training text."""
    words = _vocabulary(materials, dataset)

    def train(path: Path) -> None:
        lines = materials.unlabelled(dataset).read_text(encoding="utf-8").splitlines()
        text = chain(map(Sentence, lines), materials.corpus(dataset, "train"))
        start = None
        if choice != TRAINED:
            general = _source(materials, dataset, choice.removeprefix(TRAINED_FROM))
            start = load_vectors(general, {*words, *chain.from_iterable(map(str.split, lines))})
        vectors = train_on_sentences(
            text, dimension=dimension, minimum_count=2, epochs=None, start=start
        )
        save_vectors(vectors, path)

    key = digest(identify(materials, dataset, choice), words)
    return str(materials.cached(f"word2vec-{dataset}-{dimension}-{key}.txt", train))


def _source(materials: Materials, dataset: str, choice: str) -> str:
    if choice != FROM_DATA:
        return choice.replace("{dataset}", dataset)
    path = materials.data / "vectors" / f"{dataset}.w2v.txt"
    if not path.is_file():
        raise RncrfError(
            f"{path} is missing. Put word2vec text there, or choose other vectors, such as "
            "--vectors spacy:en_core_web_lg."
        )
    return str(path)


def _vocabulary(materials: Materials, dataset: str) -> list[str]:
    train, test = materials.split(dataset, "test")
    return sorted({word for sentence in train + test for word in sentence.words})


def _file_digest(path: Path) -> str:
    status = path.stat()
    return _digest_of_version(path, status.st_mtime_ns, status.st_size)


@cache
def _digest_of_version(path: Path, modified: int, size: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
