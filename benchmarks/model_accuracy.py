"""Aspect and opinion F1 of the presets and their ablations, as mean and deviation over seeds.

    python benchmarks/model_accuracy.py DATA [--systems default offline] [--labelled 100]

Finished runs are kept in the work folder, so an interrupted benchmark goes on where it stopped.
"""

import argparse
import json
import random
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import mean, stdev

from rncrf.metrics.scoring import score
from rncrf.model.settings import PRESETS, Settings
from rncrf.model.training.training import train
from rncrf.papers.reproduce.materials import Materials, Split, digest
from rncrf.text.labels import ASPECT
from rncrf.text.sentences import Sentence, Token

DEFAULT, OFFLINE = PRESETS["default"], PRESETS["offline"]


@dataclass(frozen=True, slots=True)
class System:
    """Without `edges`, the network gets sentences that have lost their heads and relations."""

    settings: Settings
    edges: bool = True


@dataclass(frozen=True, slots=True)
class Task:
    corpus: str
    split: Split
    labelled: int | None
    aspects_given: bool


def systems(materials: Materials, corpus: str) -> dict[str, System]:
    lexicon = str(materials.data / "opinion-lexicon.txt")
    vectors = str(materials.data / "vectors" / f"{corpus}.w2v.txt")
    return {
        "default": System(DEFAULT),
        "default-no-edges": System(DEFAULT, edges=False),
        "default-no-tree": System(replace(DEFAULT, composer="none"), edges=False),
        "default-plain-tree": System(replace(DEFAULT, composer="tree")),
        "default-resources": System(replace(DEFAULT, lexicon=lexicon, vectors=vectors)),
        "default-rare-features": System(replace(DEFAULT, fewest_texts=1)),
        "fast": System(PRESETS["fast"]),
        "offline": System(OFFLINE),
        "offline-no-edges": System(OFFLINE, edges=False),
        "offline-rare-features": System(replace(OFFLINE, fewest_texts=1)),
        "accurate": System(PRESETS["accurate"]),
    }


def without_edges(sentence: Sentence) -> Sentence:
    return replace(sentence, tokens=tuple(Token(t.start, t.end, t.pos) for t in sentence.tokens))


def run(materials: Materials, system: System, task: Task, seed: int) -> list[float]:
    """Return the aspect and the opinion F1, and the seconds of the fit."""

    def measure(path: Path) -> None:
        sentences, test = materials.split(task.corpus, task.split)
        if not system.edges:
            sentences, test = list(map(without_edges, sentences)), list(map(without_edges, test))
        if (count := task.labelled) is not None:
            order = random.Random(seed).sample(sentences, len(sentences))
            rest = [replace(each, labels=each.labels.only([ASPECT])) for each in order[count:]]
            sentences = order[:count] + (rest if task.aspects_given else [])
        cache, began = materials.out / "cache", time.perf_counter()
        model = train(sentences, system.settings, parser=materials.parser, seed=seed, cache=cache)
        seconds = time.perf_counter() - began
        scores = score([sentence.labels for sentence in test], model.predict(test))
        path.write_text(json.dumps([*(s.f1 for s in scores.values()), seconds]), encoding="utf-8")

    key = digest(asdict(system), asdict(task), materials.parser, seed)
    return list(json.loads(materials.cached(f"f1-{key}.json", measure).read_bytes()))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument("--systems", nargs="+", default=["default", "offline"])
    options.add_argument("--corpora", nargs="+", default=["res14", "lap14", "res15"])
    options.add_argument("--split", choices=["test", "development"], default="test")
    options.add_argument("--labelled", type=int, help="train on this many random sentences")
    options.add_argument("--aspects-given", action="store_true", help="and the others' aspects")
    options.add_argument("--encoder", help="in place of the preset's")
    options.add_argument("--seeds", type=int, default=3)
    arguments = options.parse_args()
    materials = Materials(arguments.data, arguments.work, arguments.parser)
    if unknown := set(arguments.systems) - set(known := systems(materials, "")):
        options.error(f"there is no system {min(unknown)}; there are {', '.join(known)}")

    print("| System |", " | ".join(arguments.corpora), "|")
    for name in arguments.systems:
        cells = []
        for corpus in arguments.corpora:
            system = systems(materials, corpus)[name]
            if arguments.encoder:
                system = replace(
                    system, settings=replace(system.settings, encoder=arguments.encoder)
                )
            task = Task(corpus, arguments.split, arguments.labelled, arguments.aspects_given)
            runs = [run(materials, system, task, seed) for seed in range(arguments.seeds)]
            aspect, opinion, seconds = zip(*runs, strict=True)
            # Later seeds find the sentences encoded, so the longest fit is the one to go by.
            cells.append(f"{summary(aspect)} / {summary(opinion)} ({max(seconds):.0f} s)")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def summary(figures: tuple[float, ...]) -> str:
    return f"{mean(figures):.1f}" + (f" ± {stdev(figures):.1f}" if len(figures) > 1 else "")


if __name__ == "__main__":
    main()
