"""A dataset bundle: a zip of train, dev and test splits with their card."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import BinaryIO, Final, cast

from rncrf.formats.bundle.card import FILES, Provenance, SplitCounts, render_card
from rncrf.formats.bundle.partition import Splits
from rncrf.formats.files.report import Report
from rncrf.formats.jsonl import json_line, quad_fields
from rncrf.formats.target import Target, covered, spaceless_tokens
from rncrf.formats.writing import DISPUTED, NO_CATEGORIES, NO_DETAILS, write_sentences
from rncrf.text.labels import PARTS, Labels
from rncrf.text.sentences import Sentence
from rncrf.text.tags import TAGS

STRADDLING: Final = "New sentences were left out, as they share texts or reviews with two splits"
NO_COLUMNS: Final = "Sentences lost their other columns, which a bundle does not publish"

_OF_QUADS: Final = ("aste", "asqp", "acos")


def write_bundle(
    splits: Splits, archive: zipfile.ZipFile, card: Provenance, report: Report
) -> dict[str, int]:
    """Write the splits and their card, and return how many sentences each split holds."""
    target = Target(splits.options, report)
    counts = {}
    for split in splits_to_write(splits, report):
        with member(archive, f"{split}.jsonl") as file:
            counts[split] = _write_records(splits.members(split), file, target, card.columns)
    formats = _filled_formats(list(counts.values()))
    for split, format in product(counts, formats):
        losses = Report()
        with member(archive, f"{split}{FILES[format][0]}") as file:
            bare = (replace(one, columns={}) for one in splits.members(split))
            write_sentences(bare, file, format, splits.options, losses)
        # The other formats are known to hold less than the JSONL beside them.
        for what, count in losses.counts.items() if format in _OF_QUADS else ():
            if what not in (NO_DETAILS, NO_CATEGORIES):
                report.warn(f"In {format.upper()}: {what}", count=count)
    texts = {
        "README.md": render_card(card, counts, formats, splits.options, splits.has_fixed_test),
        "GUIDELINES.md": card.guidelines,
    }
    for name, text in texts.items():
        if text:
            with member(archive, name) as file:
                file.write(text.encode())
    return {split: count.totals["Sentences"] for split, count in counts.items()}


def splits_to_write(splits: Splits, report: Report) -> list[str]:
    """Return the splits that have any sentences, and count what none of them holds."""
    report.warn(STRADDLING, count=splits.straddling)
    report.warn(DISPUTED, count=splits.count_disputed())
    return splits.filled()


def member(archive: zipfile.ZipFile, name: str) -> BinaryIO:
    """Open a file whose header has no clock or platform in it, so that the bytes repeat."""
    entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
    entry.compress_type = zipfile.ZIP_DEFLATED
    entry.create_system, entry.external_attr = 3, 0o100644 << 16
    return cast(BinaryIO, archive.open(entry, "w", force_zip64=True))


def label_fields(labels: Labels) -> dict[str, object]:
    return {
        "spans": [
            {"start": s.start, "end": s.end, "label": s.label, "polarity": s.polarity}
            for s in labels.spans
        ],
        "covers": covered(labels),
        "links": [
            {"aspect": link.aspect, "opinion": link.opinion, "polarity": link.polarity}
            for link in labels.links
        ],
        **quad_fields(labels),
    }


def _filled_formats(counts: Sequence[SplitCounts]) -> list[str]:
    """Return the formats, beside JSONL, that the labels are enough for."""
    parts = set().union(*(count.parts for count in counts))
    is_filled = {
        "bio": True,
        "conllu": any(count.has_trees for count in counts),
        "semeval": "categories" not in parts,
        "semeval16": "categories" in parts,
        "aste": parts >= {"links", "polarities"},
        "asqp": parts == set(PARTS),
        "acos": parts == set(PARTS),
    }
    return [format for format in is_filled if is_filled[format]]


def _write_records(
    sentences: Iterator[Sentence], file: BinaryIO, target: Target, columns: Sequence[str] | None
) -> SplitCounts:
    """Write rows that all have the same fields, as typed readers need, and count them."""
    count = SplitCounts()
    for number, sentence in enumerate(sentences, start=1):
        tokens, words = spaceless_tokens(sentence)
        record = {
            "id": sentence.id,
            "text": sentence.text,
            **label_fields(sentence.labels),
            "tokens": words,
            "tags": [TAGS[tag] for tag in target.tags(sentence, tokens, number)],
            "review_id": sentence.review_id,
            "position": sentence.position,
            "predicted": target.options.predicted,
        }
        if columns:
            record["columns"] = {name: sentence.columns.get(name, "") for name in columns}
        file.write(json_line(record).encode())
        target.report.warn(NO_COLUMNS, count=columns is None and bool(sentence.columns))
        count.add(sentence, len(words))
    return count
