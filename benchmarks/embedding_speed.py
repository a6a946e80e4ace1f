"""WDEmb's training speed beside gensim's skip-gram, on one thread and on two.

    python benchmarks/embedding_speed.py REVIEWS.conllu [--sentences N] [--rounds N]

`rncrf parse unlabelled/yelp.txt --no-split -o yelp.conllu` makes the file. Both train for one epoch
on the same words, with 100 dimensions, a whole window of 5 and 5 negatives, and no subsampling.
Reading, counting and compiling are not timed. The runs take turns, and the best of each counts.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from gensim.models import Word2Vec

from rncrf.formats.reading import read_sentences
from rncrf.papers.wdemb.corpus import Corpus, open_corpus
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.papers.wdemb.training import Tally, Trainer

SETTINGS = EmbeddingSettings(epochs=1)


def wdemb(corpus: Corpus, threads: int) -> Callable[[], list[Tally]]:
    return Trainer(corpus, replace(SETTINGS, threads=threads)).run


def skip_gram(corpus: Corpus, text: Path, threads: int) -> Callable[[], object]:
    """Use gensim's fastest way in, a file that its threads read without the GIL."""
    model = Word2Vec(
        vector_size=SETTINGS.dimension,
        sg=1,
        window=SETTINGS.window,
        shrink_windows=False,
        negative=SETTINGS.word_negatives,
        sample=0,
        min_count=1,
        workers=threads,
    )
    model.build_vocab_from_freq(dict(zip(corpus.words, corpus.word_counts.tolist(), strict=True)))
    words = int(corpus.word_counts.sum())
    return partial(model.train, corpus_file=str(text), total_words=words, epochs=1)


def write_text(corpus: Corpus, path: Path) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(" ".join(words) + "\n" for words in corpus.frequent_words())


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """Return the time on the clock and on the processors."""
    clock, processors = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - clock, time.process_time() - processors


def compare(corpus: Corpus, text: Path, rounds: int) -> None:
    [tally] = wdemb(corpus, 1)()
    print(f"{corpus.token_count:,} tokens: {tally.pairs:,} pairs and {tally.triples:,} triples")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{len(corpus.words):,} words and {len(corpus.path_counts):,} paths: {peak:.0f} MiB at most"
    )
    systems: dict[str, Callable[[int], Callable[[], object]]] = {
        "WDEmb": partial(wdemb, corpus),
        "skip-gram": partial(skip_gram, corpus, text),
    }
    runs = [(name, threads) for threads in (1, 2) for name in systems]
    times = [{run: seconds(systems[run[0]](run[1])) for run in runs} for _ in range(rounds)]
    best = {run: min(each[run] for each in times) for run in runs}

    print(f"{'':10} threads  seconds  CPU seconds  pairs/s  pairs and triples/s")
    for (name, threads), (clock, processors) in best.items():
        examples = tally.pairs + tally.triples * (name == "WDEmb")
        print(
            f"{name:10} {threads:7} {clock:8.1f} {processors:12.1f} "
            f"{tally.pairs / clock:8,.0f} {examples / clock:20,.0f}"
        )
    for threads in 1, 2:
        ratio = best["skip-gram", threads][0] / best["WDEmb", threads][0]
        print(f"WDEmb's pairs a second over gensim's, threads={threads}: {ratio:.2f} (target 0.5)")
    for name in systems:
        print(f"{name}, from one thread to two: {best[name, 1][0] / best[name, 2][0]:.2f} x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sentences", type=int, help="Only the first so many.")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    sentences = islice(read_sentences(arguments.file), arguments.sentences)
    with (
        open_corpus(sentences, SETTINGS.minimum_count) as corpus,
        tempfile.TemporaryDirectory() as folder,
    ):
        write_text(corpus, Path(folder, "text"))
        compare(corpus, Path(folder, "text"), arguments.rounds)


if __name__ == "__main__":
    main()
