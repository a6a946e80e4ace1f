"""A dataset bundle: a zip of train, dev and test splits with their card."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import IO, BinaryIO, Final, cast

from rncrf.errors import RncrfError
from rncrf.formats.bundle.card import FILES, Provenance, SplitCounts, render_card
from rncrf.formats.bundle.partition import SPLITS, Sentences, Splitter
from rncrf.formats.files.report import Report
from rncrf.formats.jsonl import json_line, quad_fields
from rncrf.formats.target import Target, WriteOptions, covered, spaceless_tokens
from rncrf.formats.writing import DISPUTED, NO_CATEGORIES, NO_DETAILS, write_sentences
from rncrf.text.labels import PARTS
from rncrf.text.sentences import Sentence
from rncrf.text.tags import TAGS

__all__ = ["Provenance", "write_bundle"]

LEAKS: Final = "Training sentences that share a text or review with the test split were left out"
NO_COLUMNS: Final = "Sentences lost their other columns, which a bundle does not publish"

_OF_QUADS: Final = ("aste", "asqp", "acos")
_LEFT_OUT, _IN_DISPUTE = 3, 4


def write_bundle(
    train: Sentences,
    test: Sentences,
    out: BinaryIO,
    card: Provenance,
    options: WriteOptions = WriteOptions(),  # noqa: B008
    report: Report | None = None,
) -> int:
    """Write the zip, and return how many sentences it holds.

    `train` and `test` are each called several times, and must give the same sentences each time.
    Dev is drawn from `train`, and so is test where `test` gives nothing.
    """
    target = Target(options, report or Report())
    splitter = Splitter(train, test, options)
    places = bytes(_place(sentence, splitter) for sentence in train())
    target.report.warn(LEAKS, count=places.count(_LEFT_OUT))
    disputed = sum(sentence.labels.in_dispute for sentence in test())
    target.report.warn(DISPUTED, count=places.count(_IN_DISPUTE) + disputed)

    def members(split: str) -> Iterator[Sentence]:
        if split == "test" and splitter.has_fixed_test:
            return (sentence for sentence in test() if not sentence.labels.in_dispute)
        wanted = SPLITS.index(split)
        return (
            sentence for sentence, place in zip(train(), places, strict=True) if place == wanted
        )

    filled = [split for split in SPLITS if next(members(split), None) is not None]
    if not filled:
        raise RncrfError("There are no sentences to put in a bundle. Label some first.")
    counts = {}
    with zipfile.ZipFile(out, "w") as archive:
        for split in filled:
            with _member(archive, f"{split}.jsonl") as file:
                counts[split] = _write_records(members(split), file, target)
        formats = _filled_formats(list(counts.values()))
        for split, format in product(filled, formats):
            losses = Report()
            with _member(archive, f"{split}{FILES[format][0]}") as file:
                bare = (replace(one, columns={}) if one.columns else one for one in members(split))
                write_sentences(bare, cast(BinaryIO, file), format, options, losses)
            # The other formats are known to hold less than the JSONL beside them.
            for what, count in losses.counts.items() if format in _OF_QUADS else ():
                if what not in (NO_DETAILS, NO_CATEGORIES):
                    target.report.warn(f"In {format.upper()}: {what}", count=count)
        texts = {
            "README.md": render_card(
                card,
                counts,
                formats,
                options,
                fixed_test=splitter.has_fixed_test,
                left_out=places.count(_LEFT_OUT),
            ),
            "GUIDELINES.md": card.guidelines,
        }
        for name, text in texts.items():
            if text:
                with _member(archive, name) as file:
                    file.write(text.encode())
    return sum(count.totals["Sentences"] for count in counts.values())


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


def _place(sentence: Sentence, splitter: Splitter) -> int:
    if sentence.labels.in_dispute:
        return _IN_DISPUTE
    split = splitter.split_of(sentence)
    return _LEFT_OUT if split is None else SPLITS.index(split)


def _member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    """Open a file whose header has no clock or platform in it, so that the bytes repeat."""
    entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
    entry.compress_type = zipfile.ZIP_DEFLATED
    entry.create_system, entry.external_attr = 3, 0o100644 << 16
    return archive.open(entry, "w", force_zip64=True)


def _write_records(sentences: Iterator[Sentence], file: IO[bytes], target: Target) -> SplitCounts:
    """Write rows that all have the same fields, as typed readers need, and count them."""
    count = SplitCounts()
    for number, sentence in enumerate(sentences, start=1):
        labels = sentence.labels
        tokens, words = spaceless_tokens(sentence)
        record = {
            "id": sentence.id,
            "text": sentence.text,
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
            "tokens": words,
            "tags": [TAGS[tag] for tag in target.tags(sentence, tokens, number)],
            "review_id": sentence.review_id,
            "position": sentence.position,
            "predicted": target.options.predicted,
        }
        file.write(json_line(record).encode())
        target.report.warn(NO_COLUMNS, count=bool(sentence.columns))
        count.add(sentence, len(words))
    return count
