"""Splitting a text into tokens by rule."""

from collections.abc import Iterator

import regex

from rncrf.text.emoji import emoji_extents, without_emoji
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import Token

_LETTER = r"[\p{L}\p{N}\p{M}_]"
_NEGATION = rf"[nN]['’][tT](?!{_LETTER})"
_CLITIC = rf"['’](?i:s|m|d|re|ve|ll)(?!{_LETTER})"
# Python also counts the separators 1C to 1F as white space, which Unicode does not.
_VISIBLE = r"[^\s\x1c-\x1f]"
_UNSPACED = r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}]"
_NUMBER = r"\d+(?:[.,:/]\d+)+"
_INITIALS = r"(?:\p{L}\.){2,}"
_SIGNS = (
    r"\.{2,}|[!?]{2,}|-{2,}",
    rf"[:;]-?[()](?!{_LETTER})",
    rf"{_VISIBLE}\p{{M}}*",
)
_ENGLISH_RULES = (
    r"[A-Za-z]++(?=[ ,]|\.?\Z)",  # Most words, quickly.
    rf"(?:https?://|www\.){_VISIBLE}*[\p{{L}}\p{{N}}/]",
    rf"{_NUMBER}{_LETTER}*",
    _INITIALS,
    _NEGATION,
    _CLITIC,
    rf"(?:(?!{_NEGATION}){_LETTER}|(?<=\p{{L}})(?!{_CLITIC})['’](?=\p{{L}}))+",
    *_SIGNS,
)
_GENERAL_RULES = (
    rf"(?P<unspaced>[{_UNSPACED}&&{_LETTER}]+)",
    r"(?:https?://|www\.)[!-~]*[A-Za-z\d/]",
    _NUMBER,
    _INITIALS,
    # An elision keeps its apostrophe. After a longer word it stands alone, as it may open a suffix.
    r"\p{Latin}{1,2}['’](?=\p{L})",
    # Persian words hold non-joiners.
    rf"[{_LETTER}--{_UNSPACED}](?:[\u200c\u200d]?[{_LETTER}--{_UNSPACED}])*",
    *_SIGNS,
)
_ENGLISH_TOKEN = regex.compile("|".join(_ENGLISH_RULES))
_GENERAL_TOKEN = regex.compile("|".join(_GENERAL_RULES), regex.V1)


def tokenize(text: str, language: str = ENGLISH) -> tuple[Token, ...]:
    """Split English much as the Universal Dependencies treebanks do: `did|n't`, `$|4.50`.

    Other languages are split at every sign, and scripts with no spaces by ICU's dictionaries.
    """
    if emoji := emoji_extents(text):
        words = tokenize(without_emoji(text), language)
        return tuple(sorted([*words, *(Token(*extent) for extent in emoji)]))
    if language != ENGLISH:
        return tuple(_general_tokens(text, language))
    # Handing the GIL back for every token takes as long as the matching.
    found = _ENGLISH_TOKEN.finditer(text, concurrent=False)
    return tuple([Token(*match.span()) for match in found])


def _general_tokens(text: str, language: str) -> Iterator[Token]:
    from icu4py.breakers import WordBreaker

    for match in _GENERAL_TOKEN.finditer(text, concurrent=False):
        start = match.start()
        # By the words' lengths, as ICU's own offsets count UTF-16 units.
        for word in WordBreaker(match[0], language) if match["unspaced"] else [match[0]]:
            yield Token(start, start + len(word))
            start += len(word)
