"""The keys that an ideal annotator needs to turn the starter's suggestions into right triplets.

    python -m benchmarks.keys DATA [--split dev]

DATA holds aste/14res-test.txt. It needs Node.js and `make spacy`. The keys are pressed on the
labeller's own editing rules, twice over the same suggestions: with the cursor alone and no
suggested polarity for added spans, and then with both letters and suggested polarities.
"""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import click

import rncrf
from annotation.labelling.tasks import Task
from pages.labeller.cards import task_card
from pages.labeller.messages import Card
from rncrf.active.strategies import token_doubt
from rncrf.parsers.loading import load_parser
from rncrf.starter.models import starter_folder
from rncrf.text.labels import Labels, Part
from rncrf.text.sentences import Sentence

SENTENCES = 200
TRIPLETS = frozenset[Part](["links", "polarities"])
Keys = list[str] | None


def cards_for(sentences: Sequence[Sentence], preset: str) -> list[Card]:
    pool = [replace(sentence, labels=Labels()) for sentence in sentences]
    assessments = rncrf.load(starter_folder(preset)).assess(pool, parts=TRIPLETS)
    tasks = [
        Task(
            key,
            sentence,
            Labels(),
            "uncertain",
            suggested=Labels.from_quads(found.quads, found.spans),
            doubt=tuple(map(float, token_doubt(found))),
        )
        for key, (sentence, found) in enumerate(zip(pool, assessments, strict=True))
    ]
    return [task_card(task, ("", ""), TRIPLETS) for task in tasks]


def fewest_keys(cards: Sequence[Card], right: Sequence[Sentence], letters: bool) -> list[Keys]:
    sentences = [
        {
            "card": card,
            "answer": {
                "spans": [asdict(span) for span in sentence.labels.spans],
                "quads": [asdict(quad) for quad in sentence.labels.quads],
            },
        }
        for card, sentence in zip(cards, right, strict=True)
    ]
    answer = subprocess.check_output(
        ["node", Path(__file__).with_name("count.js")],
        input=json.dumps({"letters": letters, "sentences": sentences}),
        text=True,
    )
    return list(json.loads(answer))


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", default="test", show_default=True)
@click.option("--preset", default="default", show_default=True)
def main(data: Path, split: str, preset: str) -> None:
    right = rncrf.read(data / f"aste/14res-{split}.txt")[:SENTENCES]
    right = load_parser("spacy:en_core_web_md").parse(right)
    cards = cards_for(right, preset)
    runs = {
        "Cursor": fewest_keys([{**card, "leanings": None} for card in cards], right, False),
        "Letters": fewest_keys(cards, right, True),
    }
    solved = [at for at in range(len(cards)) if all(run[at] for run in runs.values())]
    click.echo(f"The search finished {len(solved)} of {len(cards)} sentences both ways.")
    click.echo("| With | Keys | A sentence | Counting Shift |\n|---|--:|--:|--:|")
    for name, run in runs.items():
        keys = [key for at in solved for key in run[at] or ()]
        # J is pressed once, and stays on.
        count = len(keys) + (name == "Letters")
        shifts = sum(key.startswith("Shift+") for key in keys)
        click.echo(f"| {name} | {count} | {count / len(solved):.2f} | {count + shifts} |")


if __name__ == "__main__":
    main()
