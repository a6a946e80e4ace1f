"""Measure each format's speed, and how well reviews are split into sentences.

python -m benchmarks.formats DATA [SENTENCES]
"""

import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, cycle, groupby, islice
from pathlib import Path

from benchmarks.workloads import gold_sentences
from rncrf.formats.reading import read_sentences
from rncrf.formats.writing import WRITE_FORMATS, write_sentences
from rncrf.metrics.scoring import Score
from rncrf.text.pairs import propose_links
from rncrf.text.segmentation import sentence_extents
from rncrf.text.sentences import Sentence
from rncrf.text.tokenising import tokenize


def labelled_pool(data: Path) -> list[Sentence]:
    pool = [replace(s, tokens=tokenize(s.text)) for s in gold_sentences(data)]
    return [replace(s, labels=s.labels.with_links(propose_links(s))) for s in pool]


def repeated(pool: list[Sentence], count: int) -> Iterator[Sentence]:
    return islice(cycle(pool), count)


def write(pool: list[Sentence], count: int, path: Path, format: str) -> int:
    with path.open("wb") as out:
        return write_sentences(repeated(pool, count), out, format)


def read(path: Path) -> int:
    return deque(enumerate(read_sentences(path), start=1), maxlen=1)[0][0]


def rate(work: Callable[[], int]) -> float:
    started = time.process_time()
    return work() / (time.process_time() - started)


def boundary_score(path: Path) -> Score:
    """Join each review's sentences with spaces, and see whether the splitter finds them again."""
    score = Score()
    for _, review in groupby(read_sentences(path), lambda sentence: sentence.review_id):
        texts = [sentence.text.strip() for sentence in review]
        gold = set(accumulate(len(text) + 1 for text in texts[:-1]))
        found = {start for start, _ in sentence_extents(" ".join(texts))[1:]}
        score += Score(len(gold & found), len(found), len(gold))
    return score


def main(data: Path, count: int) -> None:
    pool = labelled_pool(data)
    print("| Sentences a CPU second | Read | Write |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for format, details in WRITE_FORMATS.items():
            if format in ("asqp", "acos"):
                continue  # They need categories, which these sentences lack.
            path = Path(folder, format + details.suffix)
            written = rate(partial(write, pool, count, path, format))
            print(f"| {format} | {rate(partial(read, path)):,.0f} | {written:,.0f} |", flush=True)
    for split in ("train", "test"):
        score = boundary_score(data / f"semeval15/restaurants-{split}.xml")
        print(
            f"Sentence boundaries, SemEval-2015 {split}: precision {score.precision:.1f}, "
            f"recall {score.recall:.1f}, of {score.gold:,}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 20_000)
