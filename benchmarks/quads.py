"""Exact-match F1 of triplets and quads, and what they add to a warm retrain.

    python -m benchmarks.quads DATA [--split dev] [--start-from none] [--parts accuracy speed]

DATA holds ASTE-Data-V2, ASQP and ACOS, as aste/14res-train.txt and the like. The gold tuples are
read here, apart from the product's readers, so those that it cannot represent count as misses.
"""

import argparse
import re
import time
from ast import literal_eval
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean, median, stdev

import rncrf
from rncrf.active.ranking import rank
from rncrf.active.strategies import DEFAULT_STRATEGY
from rncrf.metrics.scoring import Score
from rncrf.model.settings import PRESETS
from rncrf.model.tagger import Model
from rncrf.model.training.training import train
from rncrf.parsers.loading import load_parser
from rncrf.starter.models import starter_folder
from rncrf.text.labels import BOTH, PARTS, Extent, Labels, Part, Quad
from rncrf.text.sentences import Sentence, Token

SUFFIXES = {"aste/14res": "txt", "aste/14lap": "txt", "asqp/rest15": "txt", "acos/laptop": "tsv"}
POLARITIES = {
    "POS": "positive",
    "NEG": "negative",
    "NEU": "neutral",
    "0": "negative",
    "1": "neutral",
    "2": "positive",
}
Tuple = tuple[object, ...]


def gold_tuples(name: str, path: Path) -> Iterator[tuple[str, set[Tuple]]]:
    """Yield each line's text and tuples. ASQP gives terms as text, and the others by place."""
    for line in path.read_text(encoding="utf-8").splitlines():
        text, *said = line.split("\t" if name.startswith("acos") else "####")
        starts = [0]
        for word in text.split(" "):
            starts.append(starts[-1] + len(word) + 1)

        def extent(first: int, end: int, starts: list[int] = starts) -> Extent | None:
            return (starts[first], starts[end] - 1) if first >= 0 else None

        if name.startswith("asqp"):
            yield text, {(a, o, category, sign) for a, category, sign, o in literal_eval(said[0])}
        elif name.startswith("aste"):
            yield (
                text,
                {
                    (extent(a[0], a[-1] + 1), extent(o[0], o[-1] + 1), None, POLARITIES[sign])
                    for a, o, sign in literal_eval(said[0])
                },
            )
        else:
            yield (
                text,
                {
                    (extent(*literal_eval(a)), extent(*literal_eval(o)), category, POLARITIES[sign])
                    for a, category, sign, o in map(str.split, said)
                },
            )


def as_tuple(name: str, text: str, quad: Quad) -> Tuple:
    as_text = [text[slice(*end)] if end else "NULL" for end in quad.ends]
    return *(as_text if name.startswith("asqp") else quad.ends), quad.category, quad.polarity


def read(arguments: argparse.Namespace, name: str, split: str) -> list[Sentence]:
    path = arguments.data / f"{name}-{split}.{SUFFIXES[name]}"
    return load_parser(arguments.parser).parse(rncrf.read(path))


def accuracy(arguments: argparse.Namespace, name: str, base: Model | None) -> None:
    labelled = read(arguments, name, "train")
    gold = list(gold_tuples(name, arguments.data / f"{name}-{arguments.split}.{SUFFIXES[name]}"))
    test = load_parser(arguments.parser).parse([pre_split(text) for text, _ in gold])
    runs = []
    for seed in range(arguments.seeds):
        settings, cache = PRESETS[arguments.preset], arguments.work / "cache"
        model = train(
            labelled,
            settings,
            parser=arguments.parser,
            seed=seed,
            base=base,
            parts=PARTS,
            cache=cache,
        )
        total = Score()
        for (text, wanted), labels in zip(gold, model.label(test), strict=True):
            found = {as_tuple(name, text, quad) for quad in labels.quads}
            total += Score(len(wanted & found), len(found), len(wanted))
        runs.append(total.f1)
    spread = f" ± {stdev(runs):.1f}" if len(runs) > 1 else ""
    print(f"{name:14}{mean(runs):.1f}{spread}", flush=True)


def pre_split(text: str) -> Sentence:
    return Sentence(text, tokens=tuple(Token(*word.span()) for word in re.finditer(r"\S+", text)))


def speed(arguments: argparse.Namespace, name: str, base: Model | None) -> None:
    """Time 20 new labels, a warm retrain and a ranking of as many sentences, in turn."""
    labelled = read(arguments, name, "train")
    pool = [replace(one, labels=Labels()) for one in labelled]
    settings, cache = PRESETS[arguments.preset], arguments.work / "cache"
    fit = partial(train, settings=settings, parser=arguments.parser, base=base, cache=cache)
    parent = fit(labelled[:-20], parts=PARTS)

    def seconds(parts: Collection[Part]) -> float:
        started = time.process_time()
        model = fit(labelled, parent=parent, parts=parts)
        rank(pool, model, BOTH, strategy=DEFAULT_STRATEGY, count=len(pool), seed=0, parts=parts)
        return time.process_time() - started

    spans, quads = map(median, zip(*((seconds(()), seconds(PARTS)) for _ in range(5)), strict=True))
    print(f"{name:14}{quads:.2f} s with quads, {spans:.2f} s without: {quads / spans:.2f} x")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument(
        "--preset", choices=["default", "fast", "offline", "accurate"], default="default"
    )
    options.add_argument("--start-from", choices=["starter", "none"], default="starter")
    options.add_argument("--parts", nargs="+", choices=["accuracy", "speed"], default=["accuracy"])
    options.add_argument("--corpora", nargs="+", choices=list(SUFFIXES), default=list(SUFFIXES))
    options.add_argument("--split", choices=["test", "dev"], default="test")
    options.add_argument("--seeds", type=int, default=3)
    arguments = options.parse_args()
    base = (
        Model.load(starter_folder(arguments.preset)) if arguments.start_from == "starter" else None
    )
    for part in arguments.parts:
        for name in arguments.corpora:
            (accuracy if part == "accuracy" else speed)(arguments, name, base)


if __name__ == "__main__":
    main()
