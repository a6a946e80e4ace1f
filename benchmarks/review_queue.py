"""How many corrupted sentences the Review queue brings into its top tenth.

python benchmarks/review_queue.py DATA
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, pairwise
from math import exp
from pathlib import Path

from rncrf.active.disagreement import find_disagreements
from rncrf.active.learner import Learner
from rncrf.model.settings import PRESETS
from rncrf.papers.reproduce.materials import Materials
from rncrf.text.labels import ASPECT, LABELS, OPINION, Span, in_text_order
from rncrf.text.sentences import Sentence
from rncrf.text.tags import tokens_under

CORRUPTED_SHARE = 0.05
TOP_SHARE = 0.1
CHANCES = (0, 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 1)

Edit = tuple[Span | None, Span | None]
"""The span to take out, and the span to put in."""


def dropped(sentence: Sentence) -> list[Edit]:
    return [(span, None) for span in sentence.labels.spans]


def added(sentence: Sentence) -> list[Edit]:
    words = [token for token in sentence.tokens if sentence.text[token.start].isalpha()]
    return [(None, Span(word.start, word.end, label)) for word in words for label in LABELS]


def shifted(sentence: Sentence) -> list[Edit]:
    """Move either end of a span, or both, by one token."""
    tokens = sentence.tokens
    edits: list[Edit] = []
    for span in sentence.labels.spans:
        under = tokens_under(tokens, span)
        for left, right in ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1)):
            first, last = under[0] + left, under[-1] + right
            if 0 <= first <= last < len(tokens):
                edits.append((span, Span(tokens[first].start, tokens[last].end, span.label)))
    return edits


def retyped(sentence: Sentence) -> list[Edit]:
    return [
        (span, replace(span, label=OPINION if span.label == ASPECT else ASPECT))
        for span in sentence.labels.spans
    ]


KINDS: tuple[Callable[[Sentence], list[Edit]], ...] = (dropped, added, shifted, retyped)


def corrupt(gold: Sequence[Sentence], seed: int) -> tuple[list[Sentence], dict[int, str]]:
    """Return the sentences, and the kind of mistake in each changed one. The kinds take turns."""
    generator = random.Random(seed)
    sentences, mistakes = list(gold), dict[int, str]()
    kinds = cycle(KINDS)
    kind = next(kinds)
    for index in generator.sample(range(len(gold)), len(gold)):
        sentence, spans = gold[index], gold[index].labels.spans
        edits = [
            (old, new)
            for old, new in kind(sentence)
            if not any(new and new.overlaps(span) for span in spans if span != old)
        ]
        if edits and len(mistakes) < round(CORRUPTED_SHARE * len(gold)):
            old, new = generator.choice(edits)
            changed = in_text_order(span for span in (*spans, new) if span and span != old)
            sentences[index] = replace(sentence, labels=replace(sentence.labels, spans=changed))
            mistakes[index], kind = kind.__name__, next(kinds)
    return sentences, mistakes


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument("--corpus", default="res14")
    options.add_argument("--preset", default="default")
    options.add_argument("--seeds", type=int, default=1)
    arguments = options.parse_args()
    materials = Materials(arguments.data, arguments.work, arguments.parser)

    for seed in range(arguments.seeds):
        sentences, mistakes = corrupt(materials.corpus(arguments.corpus, "train"), seed)
        learner = Learner(
            PRESETS[arguments.preset], materials.parser, seed, cache=materials.out / "cache"
        )
        queue = find_disagreements(sentences, learner)
        top = queue[: int(TOP_SHARE * len(sentences))]
        found = Counter(mistakes[one.index] for one in top if one.index in mistakes)
        print(
            f"Seed {seed}: {found.total()} of {len(mistakes)} corrupted sentences "
            f"({found.total() / len(mistakes):.0%}) are in the first {len(top)} places; "
            f"{len(queue)} of {len(sentences)} sentences are queued."
        )
        for kind, count in Counter(mistakes.values()).items():
            print(f"  {kind}: {found[kind]} of {count}", flush=True)
        for low, high in pairwise(CHANCES):
            band = [one.index for one in queue if low < exp(-one.strength) <= high]
            wrong = sum(index in mistakes for index in band)
            print(f"  chance {low:.1%} to {high:.1%}: {wrong} of {len(band)} are corrupted")


if __name__ == "__main__":
    main()
