"""What one ranking costs in time and disk as the pool grows.

    python benchmarks/ranking_cost.py DATA [--sizes 20000 160000]

The pool is DATA/unlabelled/yelp.txt, without trees. The model learns from 300 res14 sentences.
"""

import argparse
import tempfile
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.learning import model_versions
from annotation.learning.ranking import Ranker, switch_ranking, write_ranking
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import create_project, get_project
from annotation.workspace import Workspace
from rncrf.datasets.semeval import read_corpus
from rncrf.text.sentences import Sentence

LABELLED = 300
TURNS = 3


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def measure(workspace: Workspace, data: Path, sizes: list[int]) -> None:
    project = create_project(workspace, OPERATOR, "pool")
    gold = read_corpus(data, "res14", "train", opinions=True)[:LABELLED]
    import_sentences(workspace, project.id, OPERATOR, gold, ImportOrigin("gold"), "none")
    version, _ = train_project(workspace, project.id, TrainOptions(preset="default"))
    model = model_versions.load(workspace, version)
    lines = (data / "unlabelled" / "yelp.txt").read_text(encoding="utf-8").splitlines()

    for before, size in zip([0, *sizes], sizes, strict=False):
        rows = (Sentence(text, str(n)) for n, text in islice(enumerate(lines), before, size))
        import_sentences(workspace, project.id, OPERATOR, rows, ImportOrigin(f"pool-{size}"))
        for turn in range(TURNS):
            project = get_project(workspace, project.id)
            cached, started = megabytes(workspace.cache), time.perf_counter()
            ranking_id = write_ranking(workspace, project, Ranker(model, version.ready, turn))
            with workspace.database.write() as connection:
                switch_ranking(connection, project, ranking_id, version.id)
                count, hints = connection.exec_driver_sql(
                    "SELECT count(*), total(length(hints)) FROM ranked"
                ).one()
            print(
                f"{min(size, len(lines)):,} sentences, ranking {turn + 1}: "
                f"{time.perf_counter() - started:.1f} s, {count:,} rows stored "
                f"({hints / 1e6:.1f} MB of suggestions), "
                f"encoder cache {megabytes(workspace.cache) - cached:+.0f} MB",
                flush=True,
            )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--sizes", type=int, nargs="+", default=[20_000, 160_000])
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as folder, closing(Workspace(Path(folder))) as workspace:
        measure(workspace, arguments.data, sorted(arguments.sizes))


if __name__ == "__main__":
    main()
