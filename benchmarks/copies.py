"""Show that identical texts and long reviews with wide rows cost no more than others.

    python -m benchmarks.copies 20000

Half of the sentences are labelled, and an import includes ranking the others.
Each figure is a ratio of CPU times or of sizes, and is about 1 if the cost is linear.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.projects.catalogue import create_project, get_project
from annotation.workspace import Workspace
from db.texts import sentences
from rncrf.text.labels import BOTH, OPINION, Labels, Span
from rncrf.text.sentences import Sentence

LABELS = Labels((Span(0, 4, OPINION),), BOTH)
REVIEW_SENTENCES = 100
WIDE_CELL = "x" * 10_000


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def costs(rows: Iterable[Sentence]) -> dict[str, float]:
    listed = list(rows)
    with TemporaryDirectory() as folder, closing(Workspace(Path(folder))) as workspace:
        project = create_project(workspace, OPERATOR, "copies")

        def bring() -> None:
            import_sentences(workspace, project.id, OPERATOR, listed, ImportOrigin("a"), "none")

        def read() -> None:
            with workspace.database.read() as connection:
                list(sentences.trainable(connection, get_project(workspace, project.id)))

        steps = {"Import": bring, "Import again": bring, "Read for training": read}
        found = {name: cpu_seconds(step) for name, step in steps.items()}
        workspace.close()
        return {**found, "Database size": workspace.database.path.stat().st_size}


@click.command()
@click.argument("size", type=int)
def main(size: int) -> None:
    def row(number: int, table: int, review: int | None = None) -> Sentence:
        columns = {} if review is None else {"review": str(review), "notes": WIDE_CELL}
        labels = LABELS if number % 2 else Labels()
        return Sentence(f"Warm bread at table {table:07}.", labels=labels, columns=columns)

    costs(row(number, number) for number in range(100))  # Loads the libraries.
    plain = costs(row(number, number) for number in range(size))
    copies = costs(row(number, 0) for number in range(size))
    wide = costs(row(number, number, number // REVIEW_SENTENCES) for number in range(size))
    click.echo(
        "| Against as many different sentences | Copies of one text | With 10 kB of columns |"
    )
    click.echo("|---|--:|--:|")
    for name, usual in plain.items():
        click.echo(f"| {name} | {copies[name] / usual:.1f} | {wide[name] / usual:.1f} |")


if __name__ == "__main__":
    main()
