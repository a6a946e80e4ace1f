"""Stanza and spaCy, with their real code."""

from dataclasses import replace

import pytest

from rncrf.text.labels import BOTH, Labels, Span
from rncrf.text.sentences import Sentence, Token
from tests.rncrf.parsers.guarantees import assert_sound, awkward_texts, roots

pytestmark = pytest.mark.slow

CLEAN = ["I can't fault the warm bread.", "Our waiter didn't know what the soup was!"]


@pytest.fixture(params=["stanza_parser", "spacy_parser"])
def parser(request):
    return request.getfixturevalue(request.param)


def parse(parser, *texts):
    return parser.parse([Sentence(text) for text in texts])


def described(sentence):
    return [(token.start, token.end, token.pos, token.head) for token in sentence.tokens]


def test_any_text_gets_one_sound_tree(parser):
    texts = awkward_texts(40)
    parsed = parse(parser, *texts)
    assert [sentence.text for sentence in parsed] == texts
    for sentence in parsed:
        assert_sound(sentence)
        assert roots(sentence) == bool(sentence.text.strip())
        assert all(token.pos and token.relation for token in sentence.tokens)


def test_full_stops_and_blank_lines_do_not_split_a_sentence(parser):
    (sentence,) = parse(parser, "The tea was good.\r\n\r\nThe staff were rude.\n\nWe left.")
    assert roots(sentence) == 1
    assert sentence.words[-3:] == ["We", "left", "."]


def test_blank_texts_do_not_shift_their_neighbours(parser):
    assert parser.parse([]) == []
    assert parse(parser, " ") == [Sentence(" ")]
    parsed = parse(parser, "", "Good tea", "\n\n", "\xa0 Bad cake")
    assert ["".join(each.words) for each in parsed] == ["", "Goodtea", "", "Badcake"]
    assert [each.words for each in parsed[1::2]] == [
        parse(parser, each.text)[0].words for each in parsed[1::2]
    ]


def test_given_boundaries_and_everything_but_the_tokens_are_kept(parser):
    given = Sentence(
        "didn't overcook",
        id="007",
        tokens=(Token(0, 6), Token(7, 11), Token(11, 15)),
        labels=Labels((Span(7, 15, "OPINION"),), BOTH),
        review_id="r",
        position=2,
        columns={"stars": "4"},
    )
    parsed = parser.parse([Sentence("Fine."), given])[1]
    assert parsed.words == ["didn't", "over", "cook"]
    assert parsed.has_tree
    assert replace(parsed, tokens=given.tokens) == given


def test_parsing_again_changes_nothing(parser):
    parsed = parse(parser, *CLEAN)
    assert parser.parse(parsed) == parsed


def test_spacy_trees_are_those_of_spacy_alone(spacy_parser):
    for sentence in parse(spacy_parser, *CLEAN):
        document = spacy_parser._pipeline(sentence.text)
        assert described(sentence) == [
            (word.idx, word.idx + len(word), word.pos_, -1 if word.head == word else word.head.i)
            for word in document
        ]
        assert [token.relation for token in sentence.tokens] == [w.dep_.lower() for w in document]


def test_spacy_does_not_remember_the_words_it_has_seen(spacy_parser):
    strings = spacy_parser._pipeline.vocab.strings
    before = len(strings)
    parse(spacy_parser, *(f"The zq{number}x was good." for number in range(50)))
    assert len(strings) == before


def test_stanza_trees_are_those_of_stanza_alone(stanza_parser):
    for sentence in parse(stanza_parser, *CLEAN):
        words = list(stanza_parser._pipeline(sentence.text).iter_words())
        assert described(sentence) == [
            (word.start_char, word.end_char, word.upos, word.head - 1) for word in words
        ]
        assert [token.relation for token in sentence.tokens] == [word.deprel for word in words]
        assert "n't" in sentence.words


def test_a_token_that_stanza_calls_unknown_keeps_its_text(stanza_parser):
    address = "http://127.0.0.1/" + "x" * 1100
    raw = stanza_parser._pipeline(f"See {address}", processors="tokenize")
    assert "<UNK>" in [token.text for token in raw.iter_tokens()]
    assert parse(stanza_parser, f"See {address}")[0].words == ["See", address]


def test_a_multi_word_token_whose_words_have_no_offsets_stays_whole(stanza_parser, monkeypatch):
    expander = stanza_parser._pipeline.processors["mwt"].trainer
    for method in ("predict_dict", "ensemble"):
        monkeypatch.setattr(expander, method, lambda tokens, *_: ["do not"] * len(tokens))
    raw = stanza_parser._pipeline("I don't know.", processors="tokenize,mwt")
    assert None in [word.start_char for word in raw.iter_words()]
    assert parse(stanza_parser, "I don't know.")[0].words == ["I", "don't", "know", "."]


def test_stanza_gives_an_overlong_sentence_several_trees(stanza_parser, monkeypatch):
    monkeypatch.setattr("rncrf.parsers.stanza_parser.MAX_TREE_WORDS", 4)
    (sentence,) = parse(stanza_parser, "we like the tea and we like the cake too")
    assert_sound(sentence)
    assert roots(sentence) == 3
    assert all(t.head == -1 or t.head // 4 == i // 4 for i, t in enumerate(sentence.tokens))
