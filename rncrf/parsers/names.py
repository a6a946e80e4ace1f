"""A parser's name, `KIND[@LANGUAGE][:SOURCE]`, which is all that a project or a model keeps."""

import re
from typing import NamedTuple

from rncrf.text.languages import ENGLISH, language_named

PARSER_NAMES = "stanza, stanza:FOLDER, spacy:NAME_OR_FOLDER, conllu or none"


class ParserName(NamedTuple):
    kind: str
    language: str = ENGLISH
    source: str = ""

    @classmethod
    def of(cls, name: str, language: str = ENGLISH) -> "ParserName":
        """Read a name. `language` serves if it has none."""
        start, _, source = name.partition(":")
        kind, _, code = start.partition("@")
        return cls(kind, language_named(code).code if code else language, source)

    def __str__(self) -> str:
        # A spaCy pipeline has its own language.
        unsaid = self.language == ENGLISH or (self.kind == "spacy" and self.source)
        start = self.kind if unsaid else f"{self.kind}@{self.language}"
        return f"{start}:{self.source}" if self.source else start


def in_language(name: str, language: str) -> str:
    """Return the name that "stanza" or "none" stands for, where the texts are in this language."""
    return str(ParserName.of(name, language))


def kind_of(name: str | None) -> str:
    """Return "stanza", "spacy", "conllu" or "none"."""
    return re.split("[@:]", name or "none")[0]
