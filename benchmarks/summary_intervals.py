"""How often the Summary's 95% intervals hold the true negative share, and how wide they are.

python -m benchmarks.summary_intervals DATA

A starter reads a labelled corpus. Each trial draws a project from it with replacement, and checks
some of that project's texts. The truth is the whole corpus's share, by its own labels.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from annotation.summary.figures import FEW_MENTIONS
from annotation.summary.grouping import find_leaders
from annotation.summary.mentions import NEGATIVE, frame_of, mentions_in
from annotation.summary.shares import bias_of, corrected_shares, plain_shares
from rncrf.formats.reading import read_sentences
from rncrf.model.tagger import Model
from rncrf.parsers.plain import PlainParser
from rncrf.starter.models import starter_folder
from rncrf.text.labels import PARTS, Labels
from rncrf.text.sentences import Sentence

CORPORA = {
    "restaurants": "aste/14res-train.txt",
    "laptops": "aste/14lap-train.txt",
    "hotels": "memd/hotel-train.json",
    "beauty, whole reviews": "dmaste/beauty-train.txt",
}
MOST_TEXTS = 1300
PROJECT = 2000
ASPECTS = 10
WHOLE = "(all)"


def read_twice(model: Model, file: Path) -> tuple[int, Any, Any]:
    """Return the number of texts, people's mentions and the model's. Each is also in `WHOLE`."""
    gold = list(islice(read_sentences(file), MOST_TEXTS))
    found = model.assess(PlainParser().parse([Sentence(one.text) for one in gold]), parts=PARTS)
    readings = [one.labels for one in gold], [Labels.from_quads(a.quads, a.spans) for a in found]
    frames = [
        frame_of((key, gold[key].text, mentions_in(one)) for key, one in enumerate(labels))
        for labels in readings
    ]
    leaders = find_leaders(pd.concat(frames).term.value_counts().to_dict())
    people, predicted = (
        one.assign(group=one.term.map(leaders))[["key", "group", "sign"]] for one in frames
    )
    return len(gold), people, predicted


def with_whole(mentions: Any) -> Any:
    return pd.concat([mentions, mentions.assign(group=WHOLE)], ignore_index=True)


def trials(texts: int, people: Any, predicted: Any, checked: int, count: int) -> Iterator[Any]:
    truth = plain_shares(with_whole(people.assign(review=people.key)), ["group"], NEGATIVE).share
    # Of fewer labelled mentions, the corpus gives no share worth calling the truth.
    known = people.group[people.groupby("group").sign.transform("size") >= FEW_MENTIONS]
    commonest = predicted.group[predicted.group.isin(known) & (predicted.group != "")]
    cells = [WHOLE, *commonest.value_counts().index[:ASPECTS]]
    random = np.random.default_rng(0)
    for _ in range(count):
        project = pd.DataFrame(
            {"key": random.integers(texts, size=PROJECT), "review": range(PROJECT)}
        )
        by_people = project[:checked].merge(people).assign(weight=1, unchecked=False)
        by_model = project.merge(predicted).assign(weight=-1, unchecked=True)
        is_checked = by_model.review < checked
        reading = pd.concat([by_people, by_model[~is_checked]], ignore_index=True)
        errors = pd.concat([by_people, by_model[is_checked]], ignore_index=True)
        bias = bias_of(reading, errors, NEGATIVE)
        methods = {
            "unchecked": plain_shares(with_whole(by_model), ["group"], NEGATIVE),
            "checked alone": plain_shares(with_whole(by_people), ["group"], NEGATIVE),
            "corrected": corrected_shares(
                with_whole(reading), with_whole(errors), ["group"], NEGATIVE, bias
            ),
        }
        for method, shares in methods.items():
            shares = shares.reindex(cells).fillna({"low": 0, "high": 1})
            yield pd.DataFrame(
                {
                    "cell": ["overall", *["aspects"] * (len(cells) - 1)],
                    "method": method,
                    "held": truth[cells].between(shares.low - 1e-9, shares.high + 1e-9),
                    "width": shares.high - shares.low,
                }
            )


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--starter", default="fast", show_default=True)
@click.option("--checked", type=int, multiple=True, default=(50,), show_default=True)
@click.option("--trials", "count", default=100, show_default=True)
def main(data: Path, starter: str, checked: tuple[int, ...], count: int) -> None:
    model = Model.load(starter_folder(starter))
    for name, file in CORPORA.items():
        read = read_twice(model, data / file)
        for size in checked:
            results = pd.concat(trials(*read, size, count)).groupby(["cell", "method"], sort=False)
            table = (100 * results.mean()).round(1).unstack()
            click.echo(f"{name}, {size} checked of {PROJECT:,}\n{table.to_string()}\n")


if __name__ == "__main__":
    main()
