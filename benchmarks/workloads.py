"""Large inputs made from the public data, and the cost of a command that runs on them."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from rncrf.datasets.semeval import read_corpus
from rncrf.formats.writing import write_sentences
from rncrf.text.labels import ASPECT, Labels
from rncrf.text.sentences import Sentence

RNCRF = Path(sys.executable).with_name("rncrf")
SAMPLED_EVERY = 0.02


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(*arguments: object) -> Cost:
    """Run `rncrf`, and show what it printed only if it fails."""
    started, cpu_before, peak = time.perf_counter(), _children_cpu(), 0
    with TemporaryFile("w+") as printed:
        command = [RNCRF, *map(str, arguments)]
        process = psutil.Popen(command, stdout=printed, stderr=subprocess.STDOUT)
        # Sampled, because a child's `ru_maxrss` starts from its parent's.
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(SAMPLED_EVERY)
        if process.returncode:
            printed.seek(0)
            raise RuntimeError(printed.read())
    return Cost(time.perf_counter() - started, _children_cpu() - cpu_before, peak / 2**20)


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def gold_sentences(data: Path, split: str = "train") -> list[Sentence]:
    """Return SemEval-2014's restaurants with both labels, from what `rncrf fetch` downloads."""
    return [
        Sentence(each.text, each.id, labels=_terms(each.labels))
        for each in read_corpus(data, "res14", split, opinions=True)
    ]


def _terms(labels: Labels) -> Labels:
    """Leave out the aspects' polarities, which a project of terms does not have."""
    spans = (replace(s, polarity=None) if s.label == ASPECT else s for s in labels.spans)
    return Labels(spans=tuple(spans), covers=labels.covers)


def gold_lines(data: Path, split: str = "train") -> list[bytes]:
    """Return the same as lines of JSONL."""
    out = BytesIO()
    write_sentences(gold_sentences(data, split), out, "jsonl")
    return out.getvalue().splitlines(keepends=True)


def write_corpus(data: Path, count: int, path: Path, *, open_every: int, first: int = 0) -> None:
    """Write SemEval-2014's restaurant sentences round and round, each with a word of its own.

    One in `open_every` has only its aspects, and so is left to label.
    """
    lines = gold_lines(data)
    with path.open("w", encoding="utf-8") as file:
        for number, gold in islice(enumerate(cycle(map(json.loads, lines))), first, first + count):
            row = {**gold, "id": str(number), "text": f"{gold['text']} visit{number}"}
            if number % open_every == 0:
                aspects = [span for span in row["spans"] if span["label"] == "ASPECT"]
                row |= {"spans": aspects, "covers": ["ASPECT"]}
            file.write(json.dumps(row) + "\n")
