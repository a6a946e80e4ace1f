"""F1 on OpeNER's Spanish hotel reviews, as a Spanish project and as an English one.

python benchmarks/languages.py FOLDER

FOLDER holds es-train.json, es-dev.json and es-test.json from SemEval-2022 Task 10.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from rncrf.formats.reading import read_sentences
from rncrf.metrics.scoring import score_labels
from rncrf.model.settings import preset_settings
from rncrf.model.tagger import Model
from rncrf.model.training.training import train
from rncrf.parsers.loading import load_parser
from rncrf.starter.models import starter_folder
from rncrf.text.labels import LABELS, Label, Labels
from rncrf.text.sentences import Sentence

SYSTEMS = {
    "english": ("en", "default", True),
    "spanish": ("es", "default", True),
    "spanish-no-base": ("es", "default", False),
    "spanish-fast": ("es", "fast", True),
    "offline": ("es", "offline", True),
    "offline-no-base": ("es", "offline", False),
}
"""Each one's language and preset, and whether it starts from the starter."""


def overlap_f1(gold: Sequence[Labels], predicted: Sequence[Labels], label: Label) -> float:
    """Count a span as found if one overlaps it, as OpeNER's hold articles and intensifiers."""

    def share(own: Sequence[Labels], others: Sequence[Labels]) -> float:
        pairs = zip(own, others, strict=True)
        met = [any(map(span.overlaps, b.of(label))) for a, b in pairs for span in a.of(label)]
        return fmean(met) if met else 0.0

    precision, recall = share(predicted, gold), share(gold, predicted)
    return 200 * precision * recall / (precision + recall) if recall else 0.0


def figures(model: Model, test: Sequence[Sentence]) -> list[float]:
    gold, predicted = [one.labels for one in test], model.label(test)
    scores = score_labels(gold, predicted)
    exact = [scores[label].f1 for label in LABELS]
    return [*exact, fmean(exact), *(overlap_f1(gold, predicted, label) for label in LABELS)]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:es_core_news_md", help="for Spanish")
    options.add_argument("--split", choices=("dev", "test"), default="test")
    options.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    options.add_argument("--labels", nargs="+", type=int, default=[0, 60, 300, 1438])
    options.add_argument("--encoder", help="in place of the preset's, with no base")
    options.add_argument("--seeds", type=int, default=3)
    arguments = options.parse_args()
    cache = arguments.work / "cache"
    parsed: dict[str, list[list[Sentence]]] = {}

    print("system, labels: exact F1 for aspects, opinions and their mean; overlap F1 for both")
    for system in arguments.systems:
        language, preset, has_base = SYSTEMS[system]
        parser = "spacy:en_core_web_md" if language == "en" else arguments.parser
        if language not in parsed:
            files = (arguments.data / f"es-{split}.json" for split in ("train", arguments.split))
            parsed[language] = [load_parser(parser).parse([*read_sentences(f)]) for f in files]
        pool, test = parsed[language]
        named = {"encoder": arguments.encoder} if arguments.encoder else {}
        settings = preset_settings(preset, language=language, **named)
        base = Model.load(starter_folder(preset, settings.encoder), cache) if has_base else None
        for count in arguments.labels:
            rows = [figures(base, test)] if base and not count else []
            for seed in range(arguments.seeds if count else 0):
                chosen = random.Random(seed).sample(pool, min(count, len(pool)))
                model = train(chosen, settings, parser=parser, seed=seed, base=base, cache=cache)
                rows.append(figures(model, test))
            if rows:
                means = (f"{fmean(column):5.1f}" for column in zip(*rows, strict=True))
                print(f"{system:16}{count:5}", *means, flush=True)


if __name__ == "__main__":
    main()
