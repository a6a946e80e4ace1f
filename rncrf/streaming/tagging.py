"""Any file in, a model's labels out, as JSONL or a flat table."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from rncrf.errors import RncrfError, UnavailableError
from rncrf.formats.files.report import Report
from rncrf.formats.tables import quad_table
from rncrf.formats.target import WriteOptions
from rncrf.formats.writing import write_sentences
from rncrf.model.record import read_manifest
from rncrf.parsers.loading import Parser, load_parser
from rncrf.parsers.names import in_language, kind_of
from rncrf.parsers.plain import GivenTrees
from rncrf.streaming.connecting import open_runner
from rncrf.streaming.outputs import Piece
from rncrf.streaming.stream import Chunk, Outcome, Stream, run_stream
from rncrf.system.progress import Progress, silent
from rncrf.text.column_polarity import with_column_polarity
from rncrf.text.pairs import propose_links
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

NO_TREES = (
    "The model learnt from trees that came with its sentences, so give it CoNLL-U, or run "
    "`rncrf parse` on its project and retrain. Sentences tagged with no tree"
)

# With AVX-512 BF16, torch would keep a kernel for each of up to 1,024 sizes of batch.
_KERNEL_CACHES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")

# A Dask worker's threads share one model.
_one_at_a_time = Lock()
_loaded: dict[tuple[Path, str, str], tuple["Model", Parser]] = {}


def tag_file(
    stream: Stream,
    model: Path,
    *,
    pairs: bool = False,
    table: quad_table.TableFormat | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Tag each sentence from its text alone, with the model in the folder and its own parser."""
    record = read_manifest(model)[0]
    language = stream.options.language or record.settings.language
    stream = replace(stream, options=replace(stream.options, ignore_labels=True, language=language))
    # The starter serves many languages, and each has its own tokens.
    parser = in_language("none", language) if kind_of(record.parser) == "none" else record.parser
    identity = _identity(model)
    with open_runner(scheduler, progress) as runner:
        work = _Tagger(runner.share(model), identity, parser, pairs, table is not None)
        if scheduler is None:
            work.load(progress)
        made_with = {
            "the model": identity,
            "the choice of --pairs": str(pairs),
            "the choice of --to": "table" if table else "",
        }
        pack = partial(quad_table.write_table, format=table) if table else None
        return run_stream(stream, work, made_with, runner, progress, pack)


def tag_parsed(model: "Model", parsed: Sequence[Sentence], pairs: bool) -> list[Sentence]:
    """With `pairs`, a model that has not learnt links gets those that the app would propose."""
    tagged = [
        replace(sentence, labels=with_column_polarity(labels, sentence.columns))
        for sentence, labels in zip(parsed, model.label(parsed), strict=True)
    ]
    return [*map(_with_links, tagged)] if pairs and "links" not in model.heads else tagged


@dataclass(frozen=True, slots=True)
class _Tagger:
    """Small enough to travel with each chunk. The model is loaded once in each process."""

    folder: Callable[[], Path]
    identity: str
    parser: str
    pairs: bool
    is_table: bool

    def __call__(self, chunk: Chunk) -> Piece:
        content, report = BytesIO(), Report()
        with _one_at_a_time:
            model, parser = self.load()
            tagged = tag_parsed(model, parser.parse(chunk.sentences), self.pairs)
        if isinstance(parser, GivenTrees):
            report.warn(NO_TREES, count=sum(not sentence.has_tree for sentence in tagged))
        if self.is_table:
            content.writelines(quad_table.line(sentence, predicted=True) for sentence in tagged)
        else:
            write_sentences(tagged, content, "jsonl", WriteOptions(predicted=True), report)
        return Piece(len(tagged), content.getvalue(), report.counts)

    def load(self, progress: Progress = silent) -> tuple["Model", Parser]:
        folder = self.folder()
        key = folder, self.identity, self.parser
        if key not in _loaded:
            for name in _KERNEL_CACHES:
                os.environ.setdefault(name, "16")
            parser = _own_parser(self.parser, progress)
            progress("Loading the model", None)
            from rncrf.model.tagger import Model

            model = replace(Model.load(folder, progress=progress), keeps_states=False)
            if _identity(folder) != self.identity:
                raise RncrfError(f"The model in {folder} changed while it was read. Run again.")
            _loaded.clear()
            _loaded[key] = model, parser
        return _loaded[key]


def _own_parser(name: str, progress: Progress) -> Parser:
    try:
        return load_parser(name, progress)
    except UnavailableError as error:
        raise UnavailableError(
            f"The model needs the parser {name}, and no other. {error}"
        ) from error


def _identity(folder: Path) -> str:
    record, checksums = read_manifest(folder)
    manifest = json.dumps([record.to_json(), checksums], sort_keys=True)
    return hashlib.sha256(manifest.encode()).hexdigest()


def _with_links(sentence: Sentence) -> Sentence:
    return replace(sentence, labels=sentence.labels.with_links(propose_links(sentence)))
