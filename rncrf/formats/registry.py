"""The formats that can be read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Final

from rncrf.formats import aste, bio, jsonl, line_formats, opinion_lists, parquet, plain_text, quads
from rncrf.formats.conllu import reading as conllu
from rncrf.formats.files.source import InputFile
from rncrf.formats.rows.raw import Row
from rncrf.formats.semeval import reading as semeval
from rncrf.formats.tables import reading as tables
from rncrf.formats.tools import brat, doccano, label_studio, prodigy, webanno
from rncrf.text.labels import ASPECT, BOTH, Label


@dataclass(frozen=True, slots=True)
class ReadFormat:
    description: str
    rows: Callable[[InputFile], Iterable[Row]]
    holds_reviews: bool = False
    """Whether its texts may be whole reviews, to be split into sentences."""
    from_browser: bool = False
    """Whether its offsets may be counted as JavaScript counts."""
    usual_labels: frozenset[Label] = BOTH
    """The labels to look for in a file that does not say which it covers."""
    plain_texts: bool = False
    """Whether nothing in the format shows that its texts are free of markup."""
    in_two_files: bool = False
    """Whether its reader takes the companion file. For the others that is an opinion list."""
    has_columns: bool = False
    """Whether its texts are in columns or fields that a user can name."""


READ_FORMATS: Final = {
    "jsonl": ReadFormat("JSON Lines", jsonl.read, plain_texts=True, has_columns=True),
    "semeval": ReadFormat("SemEval XML", semeval.read, usual_labels=frozenset({ASPECT})),
    "opinions": ReadFormat("Opinion list", opinion_lists.read),
    "text": ReadFormat("Plain text", plain_text.read, holds_reviews=True, plain_texts=True),
    "csv": ReadFormat("CSV", tables.read, holds_reviews=True, plain_texts=True, has_columns=True),
    "tsv": ReadFormat("TSV", tables.read, holds_reviews=True, plain_texts=True, has_columns=True),
    "xlsx": ReadFormat(
        "Excel", tables.read, holds_reviews=True, plain_texts=True, has_columns=True
    ),
    "parquet": ReadFormat(
        "Parquet", parquet.read, holds_reviews=True, plain_texts=True, has_columns=True
    ),
    "bio": ReadFormat("BIO or CoNLL columns", bio.read),
    "conllu": ReadFormat("CoNLL-U", conllu.read),
    "aste": ReadFormat("ASTE triplets", aste.read),
    "asqp": ReadFormat("ASQP quads or TASD triplets", quads.read_asqp),
    "acos": ReadFormat("ACOS quads", quads.read_acos),
    "tagged": ReadFormat("Words with tags, as word=TAG", line_formats.read_tagged_words),
    "apc": ReadFormat("PyABSA sentences with $T$", line_formats.read_placeholders),
    "hu-liu": ReadFormat("Hu and Liu's reviews", line_formats.read_hu_liu),
    "doccano": ReadFormat(
        "doccano export",
        doccano.read,
        holds_reviews=True,
        from_browser=True,
        plain_texts=True,
        has_columns=True,
    ),
    "label-studio": ReadFormat(
        "Label Studio export",
        label_studio.read,
        holds_reviews=True,
        from_browser=True,
        has_columns=True,
    ),
    "prodigy": ReadFormat(
        "Prodigy export", prodigy.read, holds_reviews=True, plain_texts=True, has_columns=True
    ),
    "brat": ReadFormat("brat standoff", brat.read, holds_reviews=True, in_two_files=True),
    "webanno": ReadFormat("INCEpTION's WebAnno TSV", webanno.read),
}
