"""Tokens and their tags as JSON lines, under the names that token-classification scripts expect."""

from typing import Final

from rncrf.formats.jsonl import json_line
from rncrf.formats.rows.raw import id_or_placeholder
from rncrf.formats.target import Target, spaceless_tokens
from rncrf.text.sentences import Sentence

TAGS_FIELD: Final = "ner_tags"


def write(sentence: Sentence, number: int, target: Target) -> str:
    tokens, words = spaceless_tokens(sentence)
    tags = [target.tag_names[tag] for tag in target.tags(sentence, tokens, number)]
    row = {"id": id_or_placeholder(sentence.id, number), "tokens": words, TAGS_FIELD: tags}
    says_which = target.options.predicted or target.options.filled
    return json_line({**row, "predicted": target.options.predicted} if says_which else row)
