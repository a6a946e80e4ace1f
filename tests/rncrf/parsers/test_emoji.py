"""An emoji is a word of its own, however it is typed and whatever parses it."""

import pytest

from rncrf.parsers.loading import load_parser
from rncrf.parsers.plain import PlainParser
from rncrf.text.emoji import is_emoji, with_emoji_apart
from rncrf.text.sentences import Sentence, Token

WALES = "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"
EMOJI = ("😍", "❤️", "👍🏽", "👩🏽\u200d🍳", "🇮🇹", "1️⃣", "ℹ️", WALES)


@pytest.fixture(params=["none", "spanish", "spacy_parser", "stanza_parser"])
def parser(request):
    if request.param == "spanish":
        return PlainParser("es")
    return (
        load_parser("none") if request.param == "none" else request.getfixturevalue(request.param)
    )


def test_the_words_beside_an_emoji_are_those_of_the_text_without_it(parser):
    shape = "{0}The soup wasn't warm{0}{0}but the bread was lovely{0}"
    [bare] = parser.parse([Sentence(shape.format(" "))])
    parsed = parser.parse([Sentence(shape.format(emoji)) for emoji in EMOJI])
    for emoji, sentence in zip(EMOJI, parsed, strict=True):
        assert [word for word in sentence.words if is_emoji(word)] == [emoji] * 4
        assert [word for word in sentence.words if not is_emoji(word)] == bare.words


def test_tokens_that_came_with_the_text_keep_their_edges(parser):
    [parsed] = parser.parse([Sentence("nice😍 tea", tokens=(Token(0, 5), Token(6, 9)))])
    assert parsed.words == ["nice😍", "tea"]


def test_an_encoder_reads_spaces_around_each_emoji():
    [typed] = load_parser("none").parse([Sentence("😍good❤️❤️tea 😡 cold👍🏽")])
    spaced = with_emoji_apart(typed)
    assert spaced.text == "😍 good ❤️ ❤️ tea 😡 cold 👍🏽"
    assert spaced.words == typed.words == spaced.text.split()
