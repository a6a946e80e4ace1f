"""The functions that `import rncrf` offers."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rncrf.active.learner import Learner
from rncrf.errors import RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.reading import read_sentences
from rncrf.formats.rows.raw import Row
from rncrf.formats.rows.text_columns import is_in_parts, review_parts
from rncrf.formats.tables import quad_table
from rncrf.metrics.scoring import Measure, Score, score_labels
from rncrf.model.settings import preset_settings
from rncrf.parsers.loading import choose_parser, load_parser
from rncrf.parsers.names import in_language
from rncrf.starter.models import STARTER, available_starter, starter_folder
from rncrf.streaming.tagging import tag_parsed
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Labels, Quad, Span, check_labels
from rncrf.text.languages import ENGLISH, language_named
from rncrf.text.segmentation import split_review
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from pandas import DataFrame

    from rncrf.model.tagger import Model

File = str | PathLike[str]


def read(path: File, **options: Any) -> list[Sentence]:
    """Read a file in any format that can be imported. What had to be changed is a warning."""
    report = Report()
    sentences = list(read_sentences(path, ReadOptions(**options), report))
    for message in report.messages():
        warnings.warn(message, stacklevel=2)
    return sentences


def train(
    data: File | Iterable[Sentence],
    preset: str = "default",
    *,
    parser: str | None = None,
    seed: int = 0,
    start_from: "File | Model | None" = None,
    cache: File | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> "Model":
    """Parse a file or sentences, and train a preset on them. `changes` override its settings.

    `start_from` is a base: "starter", a model, or a model's folder.
    """
    paths = {name: fspath(value) for name, value in changes.items() if isinstance(value, PathLike)}
    settings = preset_settings(preset, **changes | paths)
    language = settings.language
    sentences = _labelled(data, language)
    if isinstance(start_from, str | PathLike):
        start_from = load(
            starter_folder(preset, settings.encoder) if start_from == STARTER else start_from
        )
    if parser:
        chosen, notice = load_parser(in_language(parser, language), progress), None
    else:
        chosen, notice = choose_parser(progress, language=language)
    if notice:
        warnings.warn(notice, stacklevel=2)
    progress("Parsing", None)
    folder = None if cache is None else Path(cache)
    learner = Learner(settings, chosen.name, seed, start_from, folder, progress)
    return learner.fit(chosen.parse(sentences))


def load(
    folder: File | None = None, *, starter: str = "default", cache: File | None = None
) -> "Model":
    """Read a model folder, or with none the `starter` of that preset."""
    from rncrf.model.tagger import Model

    if folder is None:
        folder = available_starter(partial(warnings.warn, stacklevel=3), preset=starter)
    return Model.load(folder, None if cache is None else Path(cache))


def evaluate(
    model: "Model", data: File | Iterable[Sentence], *, parser: str | None = None
) -> dict[Measure, Score]:
    """Score a model's spans, triplets and quads by exact offsets, decoding from the text alone."""
    sentences = model.parse(_labelled(data, model.record.settings.language), parser)
    return score_labels([sentence.labels for sentence in sentences], model.label(sentences))


def tag(
    reviews: "str | PathLike[str] | Iterable[str | Sentence] | DataFrame",
    model: "Model | None" = None,
    *,
    pairs: bool = False,
    **options: Any,
) -> list[Sentence]:
    """Split reviews into sentences, and tag those as `rncrf tag` does, by default with the starter.

    A string is a review, and a `Path` is a file. `options` are `read`'s.
    """
    own = model.record.settings.language if model else ENGLISH
    language = options["language"] = language_named(options.get("language") or own).code
    if isinstance(reviews, PathLike):
        sentences = read(reviews, **options | {"ignore_labels": True})
    else:
        reading = ReadOptions(**options)
        sentences = _as_sentences(reviews, reading)
        if reading.split_reviews:
            sentences = [one for review in sentences for one in split_review(review, language)]
        if is_in_parts(reading):
            sentences = list(_numbered_in_their_reviews(sentences))
    model = model or _starter(language)
    # The starter serves many languages, and each has its own tokens.
    parser = in_language("none", language) if model.record.parser == "none" else None
    return tag_parsed(model, model.parse(sentences, parser), pairs)


def table(sentences: Iterable[Sentence]) -> "DataFrame":
    """Return a row for each quad, as `rncrf tag --to parquet` writes them."""

    def is_predicted(labels: Labels) -> bool:
        parts: tuple[Span | Quad, ...] = (*labels.spans, *labels.quads)
        return any(one.confidence is not None for one in parts)

    return quad_table.data_frame(
        [quad_table.line(one, is_predicted(one.labels)) for one in sentences]
    )


@lru_cache
def _starter(language: str) -> "Model":
    return load(available_starter(partial(warnings.warn, stacklevel=4), language=language))


def _as_sentences(reviews: Any, options: ReadOptions) -> list[Sentence]:
    """A review with no id gets its place in the list, or its label in a data frame's index."""
    if hasattr(reviews, "columns"):
        return _in_data_frame(reviews, options)
    found = []
    for number, review in enumerate([reviews] if isinstance(reviews, str) else reviews):
        if not isinstance(review, str | Sentence):
            raise RncrfError(f"Review {number} is {review!r:.60}, which is not a string.")
        review = Sentence(review, str(number)) if isinstance(review, str) else review
        found.append(replace(review, labels=Labels()))
    return found


def _in_data_frame(frame: "DataFrame", options: ReadOptions) -> list[Sentence]:
    frame = frame.rename(columns=str).astype("str").fillna("")
    texts, id = list(options.text_columns) or ["text"], options.id_column
    for name in filter(None, (*texts, id)):
        if name not in frame.columns:
            raise RncrfError(
                f'The data frame has no column "{name}". Its columns are {[*frame.columns]}.'
            )
    rows: Iterable[Row] = (
        Row("", cells.pop(texts[0]), cells.pop(id) if id else str(label), columns=cells)
        for label, cells in zip(frame.index, frame.to_dict("records"), strict=True)
    )
    if is_in_parts(options):
        rows = (row for row in review_parts(rows, options, Report()) if row.text.strip())
    return [
        Sentence(row.text, row.id, review_id=row.review_id, columns=row.columns) for row in rows
    ]


def _numbered_in_their_reviews(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    for _, review in groupby(sentences, lambda sentence: sentence.review_id):
        yield from (replace(one, position=position) for position, one in enumerate(review))


def _labelled(data: File | Iterable[Sentence], language: str) -> list[Sentence]:
    sentences = read(data, language=language) if isinstance(data, str | PathLike) else list(data)
    for number, sentence in enumerate(sentences, 1):
        if not isinstance(sentence, Sentence):
            raise RncrfError(f"Item {number} is {sentence!r:.60}, which is not an rncrf.Sentence.")
        try:
            check_labels(sentence.text, sentence.labels)
        except RncrfError as error:
            raise RncrfError(f"Sentence {number}: {error}.") from None
    if not (labelled := [sentence for sentence in sentences if sentence.labels.covers]):
        raise RncrfError("None of these sentences is labelled.")
    return labelled
