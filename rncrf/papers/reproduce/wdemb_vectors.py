"""Each method's embeddings of a data set's domain, trained once and kept."""

import atexit
import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Final, Literal

from rncrf.formats.files.source import ReadOptions
from rncrf.formats.reading import read_sentences
from rncrf.model.vectors import Vectors, load_vectors, save_vectors, train_vectors
from rncrf.papers.reproduce.materials import Materials, digest, file_name
from rncrf.papers.reproduce.vector_choices import TRAINED, identify
from rncrf.papers.wdemb.baselines.depemb import train_depemb
from rncrf.papers.wdemb.corpus import Corpus, open_corpus
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.papers.wdemb.training import train_on_corpus
from rncrf.streaming.runners import chunks_of
from rncrf.text.sentences import Sentence, Token

Baseline = Literal["DRNLM", "Skip-gram", "CBOW", "DepEmb"]

_OPEN_CORPORA: Final = ExitStack()
atexit.register(_OPEN_CORPORA.close)


def wdemb_folder(materials: Materials, dataset: str, settings: EmbeddingSettings) -> Path:
    def train(folder: Path) -> None:
        corpus = _corpus(materials, dataset, settings.minimum_count)
        train_on_corpus(corpus, settings, parser=materials.parser).save(folder)

    return materials.cached(_name("WDEmb", materials, dataset, settings), train)


def baseline_vectors(
    method: Baseline, materials: Materials, dataset: str, settings: EmbeddingSettings
) -> Vectors:
    """Train on WDEmb's text and vocabulary, for as many epochs."""

    def train(path: Path) -> None:
        corpus = _corpus(materials, dataset, settings.minimum_count)
        save_vectors(_train_baseline(method, corpus, settings), path)

    name = f"{_name(method, materials, dataset, settings)}.txt"
    return load_vectors(str(materials.cached(name, train)))


def _train_baseline(method: Baseline, corpus: Corpus, settings: EmbeddingSettings) -> Vectors:
    if method == "DepEmb":
        return train_depemb(corpus, settings)
    if method == "DRNLM":
        from rncrf.papers.wdemb.baselines.drnlm import train_drnlm

        return train_drnlm(corpus, settings)
    return train_vectors(
        list(corpus.frequent_words()),
        dimension=settings.dimension,
        skip_gram=method == "Skip-gram",
        window=settings.window,
        negatives=settings.word_negatives,
        minimum_count=settings.minimum_count,
        epochs=settings.epochs_for(corpus.token_count),
        seed=settings.seed,
    )


@cache
def _corpus(materials: Materials, dataset: str, minimum_count: int) -> Corpus:
    """Count the domain's text once for all the methods and sizes."""
    return _OPEN_CORPORA.enter_context(open_corpus(_domain_text(materials, dataset), minimum_count))


def _domain_text(materials: Materials, dataset: str) -> Iterator[Sentence]:
    """Stream the unlabelled reviews, and then the training sentences. No test text is read."""

    def parse(path: Path) -> None:
        options = ReadOptions(format="text", split_reviews=False)
        reviews = read_sentences(materials.unlabelled(dataset), options)
        with path.open("w", encoding="utf-8") as out:
            for chunk in map(materials.load_parser().parse, chunks_of(reviews)):
                out.writelines(json.dumps([each.text, each.tokens]) + "\n" for each in chunk)

    key = digest(materials.parser, identify(materials, dataset, TRAINED))
    with materials.cached(f"unlabelled-trees-{key}.jsonl", parse).open(encoding="utf-8") as lines:
        for text, tokens in map(json.loads, lines):
            yield Sentence(text, tokens=tuple(map(Token._make, tokens)))
    yield from materials.corpus(dataset, "train")


def _name(method: str, materials: Materials, dataset: str, settings: EmbeddingSettings) -> str:
    texts = [sentence.text for sentence in materials.corpus(dataset, "train")]
    key = digest(materials.parser, identify(materials, dataset, TRAINED), texts, asdict(settings))
    return f"{file_name(method)}-{dataset}-{settings.dimension}-{key}"
