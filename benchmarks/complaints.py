"""How the time and memory for finding common complaints grow with the sentences.

python -m benchmarks.complaints DATA/reviews/banks.csv 12500 25000 50000 100000

The file's sentences are encoded once. Larger projects repeat them, each with noise in its vector.
"""

import time
import tracemalloc
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from sklearn.preprocessing import normalize

from annotation.summary.encoder import SentenceEncoder, Vectors
from annotation.summary.mentions import frame_of
from annotation.summary.themes.clauses import clauses_of
from annotation.summary.themes.finding import find_themes
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.reading import read_sentences
from rncrf.model.settings import MINILM

NOISE = 0.02


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("sizes", type=int, nargs=-1)
def main(file: Path, sizes: tuple[int, ...]) -> None:
    """FILE has the columns "review" and "rating"."""
    read = list(read_sentences(file, ReadOptions(text_column="review")))
    stars = np.sign([float(one.columns["rating"]) - 3 for one in read])
    random = np.random.default_rng(0)
    with TemporaryDirectory() as cache:
        encoder = SentenceEncoder(MINILM, Path(cache))
        started = time.process_time()
        encoder(clauses_of(enumerate(one.text for one in read)).text.tolist())
        click.echo(
            f"Encoding: {len(read) / (time.process_time() - started):.0f} sentences a second"
        )

        def embed(texts: Sequence[str]) -> Vectors:
            vectors = encoder([text.partition("\0")[0] for text in texts])
            vectors += NOISE * random.standard_normal(vectors.shape, np.float32)
            return np.asarray(normalize(vectors, copy=False))

        for size in sizes:
            clauses = clauses_of((key, read[key % len(read)].text) for key in range(size))
            clauses = clauses.assign(
                text=[f"{row.text}\0{row.key // len(read)}" for row in clauses.itertuples()],
                review=clauses.key,
                stars=stars[clauses.key % len(read)],
                is_labelled=False,
            )
            tracemalloc.start()
            started = time.process_time()
            _, themes = find_themes(clauses, frame_of([]), embed, MINILM)
            seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            click.echo(f"{size:,}: {seconds:.1f} CPU s, {peak / 1e6:.0f} MB, {len(themes)} themes")


if __name__ == "__main__":
    main()
