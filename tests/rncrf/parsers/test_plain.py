import random

import pytest

from rncrf.parsers.loading import load_parser
from rncrf.text.sentences import Sentence, Token
from rncrf.text.tokenising import tokenize
from tests.rncrf.parsers.guarantees import assert_sound, awkward_texts


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I didn't like it.", "I did n't like it ."),
        ("CAN’T WAIT", "CA N’T WAIT"),
        ("The chef's at five o'clock", "The chef 's at five o'clock"),
        ("did n't , it 's", "did n't , it 's"),
        ("$4.50, or 1,000 at 7:30pm", "$ 4.50 , or 1,000 at 7:30pm"),
        ("Soup-awful...really?!", "Soup - awful ... really ?!"),
        ("Good.Bad,'sweet' (e.g. tea) :)", "Good . Bad , ' sweet ' ( e.g. tea ) :)"),
        ("cre\u0300me\xa0brûlée", "cre\u0300me brûlée"),
        ("yum👩🏽\u200d🍳🇮🇹❤️", "yum 👩🏽\u200d🍳 🇮🇹 ❤️"),
        ("(http://127.0.0.1/menu?a=1).", "( http://127.0.0.1/menu?a=1 ) ."),
    ],
)
def test_words_are_split_as_in_the_treebanks(text, words):
    assert Sentence(text, tokens=tokenize(text)).words == words.split(" ")


def test_offsets_count_code_points():
    assert tokenize("😀 Great pizza")[-1] == Token(8, 13)


def test_plain_tokens_spell_any_text():
    every_character = "".join(map(chr, range(0x3100)))
    for text in awkward_texts(500):
        assert_sound(Sentence(text, tokens=tokenize(text)))
    words = Sentence(every_character, tokens=tokenize(every_character)).words
    assert "".join(words) == "".join(every_character.split())


def test_none_keeps_given_boundaries_and_drops_the_tree():
    given = Sentence("well-done", tokens=(Token(0, 9, "ADJ", -1, "root"),))
    assert load_parser("none").parse([given])[0].tokens == (Token(0, 9),)


def test_conllu_keeps_trees_and_tokenises_the_rest():
    tree = (Token(0, 3, "ADJ", 1, "amod"), Token(4, 7, "NOUN", -1, "root"))
    kept, plain = load_parser("conllu").parse([Sentence("Hot tea", tokens=tree), Sentence("Ok.")])
    assert kept.tokens == tree
    assert plain.tokens == (Token(0, 2), Token(2, 3))


def test_a_given_word_with_a_space_is_split_and_the_arcs_follow():
    tree = (Token(0, 5, "NUM", 1, "nummod"), Token(6, 9, "NOUN", -1, "root"))
    (parsed,) = load_parser("conllu").parse([Sentence("1 000 yen", tokens=tree)])
    assert parsed.tokens == (
        Token(0, 1, "NUM", 2, "nummod"),
        Token(2, 5, "X", 0, "dep"),
        Token(6, 9, "NOUN", -1, "root"),
    )


def test_given_trees_with_cycles_gaps_and_blank_words_are_made_sound():
    generator = random.Random(1)
    for text in awkward_texts(300)[3:]:
        cuts = sorted(generator.choices(range(len(text) + 1), k=12))
        extents = zip(cuts[::2], cuts[1::2], strict=True)
        tree = tuple(Token(*each, "X", generator.randrange(-1, 6), "dep") for each in extents)
        assert_sound(load_parser("conllu").parse([Sentence(text, tokens=tree)])[0])
