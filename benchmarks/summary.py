"""How well a summary follows star ratings, and how fast its screen is as a project grows.

python -m benchmarks.summary DATA/reviews/alexa.tsv 3000 100000
"""

import os
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pandas as pd
from sklearn.metrics import roc_auc_score
from streamlit.testing.v1 import AppTest

from annotation.accounts.roles import OPERATOR
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.projects.catalogue import create_project, find_project, get_project
from annotation.summary.predicting import update_summary
from annotation.summary.selection import Selection, read_summary
from annotation.workspace import WORKSPACE_VARIABLE, Workspace
from db.predictions import summaries
from db.records import Project
from db.schema.suggestions import sources
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.reading import read_sentences
from rncrf.text.sentences import Sentence

REPEATS = 3
VIEWS = {
    "the screen": {},
    "one product": {"where": '{"variation": ["Charcoal Fabric"]}'},
    "ratings 1 and 2 in July": {"where": '{"rating": ["1", "2"], "date": ["2018-07-01.."]}'},
    "by product": {"by": "variation"},
    "by date": {"by": "date"},
    "a number's sentences": {"aspect": "sound", "polarity": "negative"},
}


def imported(workspace: Workspace, name: str, sentences: Sequence[Sentence]) -> Project:
    project = create_project(workspace, OPERATOR, name)
    import_sentences(workspace, project.id, OPERATOR, sentences, ImportOrigin(name), "none")
    return get_project(workspace, project.id)


def compare_with_stars(selection: Selection, sentences: Sequence[Sentence]) -> None:
    review = pd.Series([not one.position for one in sentences], selection.sentences.key).cumsum()
    ratings = pd.Series([int(one.columns["rating"]) for one in sentences], review.index)
    mentions = selection.mentions
    shares = (mentions.sign == 0).groupby(mentions.key.map(review)).mean()
    stars = ratings.groupby(review).first()[shares.index]
    click.echo(f"{len(shares):,} of {review.max():,} reviews have a mention")
    click.echo(f"Spearman's rho with the stars: {shares.corr(stars, method='spearman'):.2f}")
    clear = stars != 3
    click.echo(f"AUC, 1-2 against 4-5 stars: {roc_auc_score(stars[clear] < 3, shares[clear]):.2f}")
    click.echo(shares.groupby(stars).agg(["mean", "size"]).round(2).to_string())


def copies(reviews: Sequence[Sentence]) -> Iterator[Sentence]:
    for turn in count():
        for one in reviews:
            yield replace(
                one,
                review_id=one.review_id and f"{turn}-{one.review_id}",
                columns={**one.columns, "copy": str(turn)},
            )


def copy_predictions(workspace: Workspace, source: Project, target: Project) -> None:
    with workspace.database.write() as connection:
        known = {one.text: one.prediction for one in summaries.read_tagged(connection, source)}
        tagger = connection.execute(
            sources.select().filter_by(project_id=source.id, kind="summary")
        ).first()
        assert tagger
        found = list(summaries.read_tagged(connection, target))
        rows = ((one.key, 0, known[one.text]) for one in found)
        summaries.store_tagged(connection, target, tagger.name, rows)


def time_screen(workspace: Workspace, project: Project) -> dict[str, float]:
    """Run the screen's own script. Its first run reads the snapshot and the columns."""
    app = AppTest.from_string("import pages.summary\npages.summary.show()", default_timeout=60)
    app.session_state[f"rncrf-project-{workspace.uid}"] = str(project.id)

    def run(address: dict[str, str]) -> float:
        app.query_params.clear()
        app.query_params.update(address)
        started = time.process_time()
        assert not app.run().exception, app.exception
        return time.process_time() - started

    times = {"the first visit": run({})}
    for name, address in VIEWS.items():
        times[name] = statistics.median(run(address) for _ in range(REPEATS))
    return times


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("sizes", type=int, nargs=-1)
@click.option("--workspace", "folder", help="Keep the projects here, to run it again.")
def main(file: Path, sizes: tuple[int, ...], folder: str | None) -> None:
    """FILE has Amazon's Alexa reviews. Larger projects repeat them, with their predictions."""
    reviews = list(read_sentences(file, ReadOptions(text_column="verified_reviews")))
    with TemporaryDirectory() as scratch:
        os.environ[WORKSPACE_VARIABLE] = folder or scratch
        workspace = Workspace()
        real = find_project(workspace, "alexa") or imported(workspace, "alexa", reviews)
        update_summary(workspace, real.id)
        selection = read_summary(workspace, real.id, OPERATOR)
        assert selection
        compare_with_stars(selection, reviews)
        time_screen(workspace, real)  # For the imports.
        times = {}
        for size in sizes:
            if (project := find_project(workspace, str(size))) is None:
                project = imported(workspace, str(size), list(islice(copies(reviews), size)))
                copy_predictions(workspace, real, project)
                update_summary(workspace, project.id)
            times[size] = time_screen(workspace, project)
        click.echo(f"CPU seconds\n{pd.DataFrame(times).round(2).to_string()}")


if __name__ == "__main__":
    main()
