"""The speed and peak memory of `rncrf parse`, or with a preset `rncrf tag`, as the file grows.

python -m benchmarks.streaming DATA 1000 10000 --parser spacy:en_core_web_md --preset default
"""

import time
from collections import Counter
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import click

from benchmarks.workloads import run
from rncrf.datasets.sample import SAMPLE_FILES
from rncrf.formats.files.source import ReadOptions
from rncrf.model.record import read_manifest
from rncrf.parsers.loading import load_parser
from rncrf.starter.models import PRESETS, starter_folder
from rncrf.streaming.stream import Stream
from rncrf.streaming.tagging import tag_file


def write_reviews(data: Path, count: int, path: Path) -> None:
    """Give each sentence a word of its own, so that no cache helps and any leak shows."""
    texts = (data / "unlabelled/yelp.txt").read_text(encoding="utf-8").splitlines()
    with path.open("w", encoding="utf-8") as file:
        for number, text in zip(range(count), cycle(texts), strict=False):
            file.write(f"visit{number} {text}\n")


def profile(model: Path, reviews: Path, out: Path) -> str:
    """Time a whole run, and inside it the parser and the encoder, after one run to load them."""
    from rncrf.model.encoders.frozen import FrozenEncoder

    spent: Counter[str] = Counter()

    def timed(name: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def run_timed(*arguments: Any) -> Any:
            started = time.process_time_ns()
            result = work(*arguments)
            spent[name] += time.process_time_ns() - started
            return result

        return run_timed

    tag_file(Stream(SAMPLE_FILES[0][0], out), model)
    parser = type(load_parser(read_manifest(model)[0].parser))
    with (
        patch.object(parser, "parse", timed("parser", parser.parse)),
        patch.object(FrozenEncoder, "encode", timed("encoder", FrozenEncoder.encode)),
    ):
        timed("all", tag_file)(Stream(reviews, out, ReadOptions(split_reviews=False)), model)
    parts = ", ".join(f"{name} {taken / 1e9:.1f} s" for name, taken in spent.items())
    return f"{parts}: {spent['all'] / (spent['parser'] + spent['encoder']):.2f} x those two"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sizes", type=int, nargs=-1, required=True)
@click.option("--parser", default="none", show_default=True)
@click.option("--preset", help="Tag, with a model trained on the sample's seed set.")
@click.option("--starter", type=click.Choice(PRESETS), help="Tag, with this starter.")
@click.option("--to", default="jsonl", show_default=True, help="What tagging writes.")
@click.option("--profile", "profiling", is_flag=True, help="Show where tagging's time goes.")
def main(
    data: Path,
    sizes: tuple[int, ...],
    parser: str,
    preset: str | None,
    starter: str | None,
    to: str,
    profiling: bool,
) -> None:
    with TemporaryDirectory() as scratch:
        model = starter_folder(starter) if starter else None
        if preset:
            project = ["--workspace", scratch, "--project", "benchmark"]
            run("import", SAMPLE_FILES[0][0], "--parser", parser, *project)
            run("train", "--preset", preset, *project)
            (model,) = Path(scratch).glob("projects/*/models/*")
        command = ["tag", "--model", model, "--to", to] if model else ["parse", "--parser", parser]
        reviews, out = Path(scratch, "reviews.txt"), Path(scratch, "out")
        previous = None
        for size in sorted(set(sizes)):
            write_reviews(data, size, reviews)
            if model and profiling:
                click.echo(f"{size:>9,} sentences: {profile(model, reviews, out)}")
                continue
            cost = run(*command, reviews, "--no-split", "-o", out)
            line = f"{size:>9,} sentences: {cost.cpu_seconds:6.1f} CPU s, {cost.megabytes:,.0f} MB"
            if previous:
                rate = (size - previous[0]) / (cost.cpu_seconds - previous[1])
                line += f", {rate:,.0f} more a CPU second"
            click.echo(line)
            previous = size, cost.cpu_seconds


if __name__ == "__main__":
    main()
