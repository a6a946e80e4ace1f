"""Any file in, CoNLL-U out."""

from dataclasses import replace
from functools import partial
from io import BytesIO

from rncrf.formats.files.report import Report
from rncrf.formats.rows.raw import id_or_placeholder
from rncrf.formats.target import WriteOptions
from rncrf.formats.writing import write_sentences
from rncrf.streaming.connecting import open_runner
from rncrf.streaming.outputs import Piece
from rncrf.streaming.runners import parse_with
from rncrf.streaming.stream import Chunk, Outcome, Stream, run_stream
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import ENGLISH


def parse_file(
    stream: Stream, parser: str, *, scheduler: str | None = None, progress: Progress = silent
) -> Outcome:
    """Write each sentence with the named parser's tree, and with any labels that it has."""
    with open_runner(scheduler, progress) as runner:
        work = partial(
            _parse_chunk,
            parser,
            WriteOptions(language=stream.options.language or ENGLISH, parser=parser),
        )
        return run_stream(stream, work, {"the parser": parser}, runner, progress)


def _parse_chunk(parser: str, options: WriteOptions, chunk: Chunk) -> Piece:
    # The writer would count each chunk's sentences from one.
    sentences = [
        replace(sentence, id=id_or_placeholder(sentence.id, number))
        for number, sentence in enumerate(parse_with(parser, chunk.sentences), chunk.first + 1)
    ]
    content, report = BytesIO(), Report()
    write_sentences(sentences, content, "conllu", options, report)
    return Piece(len(sentences), content.getvalue(), report.counts)
