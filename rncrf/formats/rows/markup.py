"""Texts that are not plain: labels written into them, addresses, and HTML."""

import re
from collections.abc import Sequence
from html.parser import HTMLParser
from typing import Final

from rncrf.errors import Remedy
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.rows.raw import UNPLACED, RawSpan, Row

MARKUP_CHOICES: Final = ("keep", "html")
HAS_HTML: Final = "Texts hold HTML, which was kept as it is"
HAS_MARKUP: Final = "Texts that seem to hold labels as markup were kept as they are"
HTML_UNDER_SPANS: Final = "Texts kept their HTML, since the offsets of their spans count it"
MISDECODED: Final = (
    "Texts have letters such as Ã© or ðŸ, so an earlier program read their UTF-8 as another "
    "encoding. They were kept as they are"
)
ADDRESS: Final = re.compile(r"\A\s*(?:[a-z][a-z0-9]+://|/data/)\S+\s*\Z")

_KEEP: Final = Remedy(
    "markup", "Name the format with --format, or take the texts as they are with --markup keep"
)
_TO_TEXT: Final = Remedy(
    "markup", "Turn it into text with --markup html, or keep it with --markup keep"
)
_TAG: Final = r"(?:O|[BIEST](?:[-_]\w+)*)"
_KINDS: Final = {
    "lines of a text, #### and its labels": r"(?<!#)####(?:\s*[\[(]|\w)",
    "words with tags, as in word=TAG": rf"(?:\S[=/\\|_]{_TAG}\s+\S*?){{2}}\S[=/\\|_]{_TAG}(?!\S)",
    "sentences with $T$ in place of their aspect": r"\$T\$",
    "brat's standoff lines": r"\A[TRAEN]\d+\t\S+ \S",
    "Hu and Liu's annotated reviews": r"\A\[t\]|\A##\w|\[[+-]\d\](?:\[\w+\])*\s*##",
    "marked up with their spans": (r"(?i:[\[<]/?(?:[BE]-)?(?:asp|aspect|opinion|target)[\]>])"),
    "followed by a tab and labels": (
        rf"\t(?:(?:{_TAG}|(?i:positive|negative|neutral))(?:\t|\Z)|-?\d+,-?\d+ |[\[(][\[({{])"
    ),
    "JSON or Python records": (
        r"""\A\s*\[?\{\s*["']\w+["']\s*:|\[\s*[\[({]\s*["'\[\d][^\n]{0,999}[\])}]\s*\]\s*\Z"""
    ),
    "the addresses of files": ADDRESS.pattern,
}
_PATTERNS: Final = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_NUMBER: Final = re.compile(r"[\d\s.,]+")
_GLANCE: Final = 2_000
_SHARE: Final = 0.3
_HTML: Final = re.compile(
    r"</?(?:br|p|div|span|a|b|i|u|em|strong|li|ul|ol|h\d|img)(?:\s[^<>]{0,500})?/?>"
    r"|&(?:amp|quot|lt|gt|nbsp|apos|#\d{2,6}|#x[\da-f]{2,5});",
    re.IGNORECASE,
)
_LATER_BYTE: Final = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_UTF_8_AS_CP1252: Final = re.compile(
    rf"â€|ðŸ|ï¿½|[ÃÂ][\x80-\xaa\xac-\xba\xbc-\xbf€Ÿ‰]|(?:[Ä-Ù]{_LATER_BYTE}){{2}}"
    rf"|[à-í]{_LATER_BYTE}{{2}}[à-í]|[a-z][ÄÅ]{_LATER_BYTE}"
)
_BLOCKS: Final = re.compile(r"br|p|div|li|tr|h\d|blockquote")


def refuse_markup(sample: Sequence[Row], source: InputFile) -> None:
    """Raise if many of a file's first texts are markup. A text can never be changed later."""
    if source.options.markup == "keep":
        return
    texts = [row for row in sample if row.text.strip()]
    is_chosen = source.options.text_column or not any(row.columns for row in texts)
    if not is_chosen and len(texts) > 1 and all(_NUMBER.fullmatch(row.text) for row in texts):
        remedy = Remedy("text_column", "Choose the column that holds the text with --text-column")
        raise source.refusal(texts[0].place, "the texts seem to be numbers", remedy)
    for kind, pattern in _PATTERNS.items():
        found = [row for row in texts if pattern.search(row.text, 0, _GLANCE)]
        if len(found) > _SHARE * len(texts):
            cause = f"the texts seem to be {kind}, such as {quoted(found[0].text)}"
            raise source.refusal(found[0].place, cause, _KEEP)


def mind_markup(row: Row, source: InputFile) -> None:
    """Turn the row's HTML into text if asked, and count the markup that stays."""
    text, wanted = row.text, source.options.markup
    if wanted == "keep":
        return
    if "####[" in text or "$T$" in text:
        source.report.warn(HAS_MARKUP, row.place)
    if ("<" not in text and "&" not in text) or not (wanted or _HTML.search(text)):
        return
    if _has_offsets(row):
        source.report.warn(HTML_UNDER_SPANS, row.place, bool(wanted and _HTML.search(text)))
    elif wanted:
        row.text, row.tokens = _HtmlText().of(text), ()
    else:
        source.report.warn(HAS_HTML, row.place, remedy=_TO_TEXT)


def count_misdecoded(row: Row, source: InputFile) -> None:
    if _UTF_8_AS_CP1252.search(row.text):
        source.report.warn(MISDECODED, row.place)


def _has_offsets(row: Row) -> bool:
    return any(
        isinstance(span, RawSpan) and span.start != UNPLACED
        for each in row.annotations.values()
        for span in (*each.spans, *(end for quads in each.quads for end in quads[:2]))
    )


class _HtmlText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []

    def of(self, html: str) -> str:
        # A `<` that opens no tag, as in "I <3 it" or "price<quality", is text.
        self.feed(re.sub(r"<(?![a-zA-Z/!][^<>]*+>)", "&lt;", html))
        self.close()
        return "".join(self._pieces).strip("\n")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:  # Neither a script nor a style.
            self._pieces.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if _BLOCKS.fullmatch(tag):
            self._pieces.append("\n")
