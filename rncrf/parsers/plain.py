"""The parsers that need no model: tokens by rule, and trees that came with the text."""

from collections.abc import Sequence
from dataclasses import replace

from rncrf.parsers.names import in_language
from rncrf.parsers.repair import repair_tree, token_extents
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import Sentence, Token
from rncrf.text.tokenising import tokenize


class PlainParser:
    """Gives tokens and no trees."""

    name = "none"

    def __init__(self, language: str = ENGLISH) -> None:
        self.name, self._language = in_language(self.name, language), language

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return [replace(sentence, tokens=self._tokens(sentence)) for sentence in sentences]

    def _tokens(self, sentence: Sentence) -> tuple[Token, ...]:
        if not sentence.tokens:
            return tokenize(sentence.text, self._language)
        return tuple(Token(*extent) for extent in token_extents(sentence.text, sentence.tokens))


class GivenTrees(PlainParser):
    """Keeps the trees that came with the sentences, and only tokenises the rest."""

    name = "conllu"

    def _tokens(self, sentence: Sentence) -> tuple[Token, ...]:
        if sentence.has_tree:
            return repair_tree(sentence.text, sentence.tokens)
        return super()._tokens(sentence)
