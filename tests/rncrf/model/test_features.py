from dataclasses import replace

import numpy as np
import pytest

from rncrf.errors import RncrfError
from rncrf.model.features.templates import feature_keys
from rncrf.model.features.tokens import pack_tokens
from rncrf.model.features.vocabulary import Vocabulary
from rncrf.model.features.word_lists import learn_name_lists, listed, read_lexicon
from rncrf.model.settings import PRESETS, Settings, preset_settings
from rncrf.text.sentences import Sentence, Token
from tests.rncrf.model.reviews import plain, review


def marked(sentences, phrases):
    words = [word for sentence in sentences for word in sentence.words]
    return [words[index] for index in np.flatnonzero(listed(pack_tokens(sentences), phrases))]


def test_a_vocabulary_keeps_its_numbers_as_it_grows():
    # Multiples of a large power of two all fall in one slot.
    old, new = np.arange(-50, 50) << 40, np.arange(100) * 7 + 1
    small = Vocabulary().grown(old.repeat(2))
    large = small.grown(np.concatenate([new, old]))
    assert (small.rows(new) == -1).all()
    assert (large.rows(old) == small.rows(old)).all()
    assert sorted(large.rows(np.concatenate([old, new]))) == list(range(200))


def test_two_tokens_share_a_key_exactly_when_they_share_the_templates_value():
    sentences = [review("soup", "lovely"), review("Soup", "lively"), review("wine list", "rude")]
    values = []
    for sentence in sentences:
        words = [word.lower() for word in sentence.words]
        for index, token in enumerate(sentence.tokens):
            before = words[index - 1] if index else None
            head = sentence.tokens[token.head].pos if token.head >= 0 else None
            word = words[index]
            values += [(0, word), (1, word[-3:]), (2, before, word), (3, head, token.relation)]
    templates = ["word", "suffix3", "word[-1] word", "pos[head] relation"]
    keys = feature_keys(pack_tokens(sentences), templates).ravel().tolist()
    assert len(set(keys)) == len(set(values)) == len(set(zip(keys, values, strict=True)))


def test_the_keys_that_saved_models_hold_never_change():
    keys = feature_keys(pack_tokens([plain("Warm bread")]), ["shape", "word[-1] suffix2"])
    assert keys.tolist() == [
        [5342318612763225977, -7122941138843596018],
        [1278164126008699673, -2795235705289532326],
    ]


def test_a_lexicon_marks_words_and_phrases_but_not_across_sentences(tmp_path):
    path = tmp_path / "lexicon.txt"
    path.write_text("\ufeff; soup\n\nLovely\t+1\nwell done\n", encoding="utf-8")
    sentences = [plain("LOVELY soup well done ; well"), plain("done")]
    assert marked(sentences, read_lexicon(str(path))) == ["LOVELY", "well", "done"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot be read"), (b"na\xefve", "not UTF-8"), (b"\n", "no words")],
)
def test_a_bad_lexicon_is_named(tmp_path, content, cause):
    path = tmp_path / "lexicon.txt"
    if content:
        path.write_bytes(content)
    with pytest.raises(RncrfError, match=rf"lexicon\.txt .*{cause}"):
        read_lexicon(str(path))


def test_name_lists_hold_frequent_terms_and_words_that_are_mostly_aspects():
    sentences = [review("wine list", "rude")] * 3 + [review("soup", "rude")]
    sentences += [review("list", "here", None, None)] * 4
    terms, words = learn_name_lists(sentences)
    probe = [plain("wine list soup list")]
    assert marked(probe, terms) == ["wine", "list"]
    assert marked(probe, words) == ["wine"]


@pytest.mark.parametrize(
    ("heads", "cause"),
    [([1, 0], "a cycle"), ([0, -1], "a cycle"), ([2, -1], "a head outside"), ([], "no tokens")],
)
def test_a_broken_tree_is_refused_with_its_sentence(heads, cause):
    tokens = tuple(Token(2 * i, 2 * i + 1, head=head) for i, head in enumerate(heads))
    with pytest.raises(RncrfError, match=f'"a b" has {cause}'):
        pack_tokens([plain("fine"), Sentence("a b", tokens=tokens), plain("also fine")])


@pytest.mark.parametrize("name", PRESETS)
def test_settings_survive_json(name):
    assert Settings.from_json(PRESETS[name].to_json()) == PRESETS[name]


@pytest.mark.parametrize(
    "change",
    [
        {"window": 4},
        {"epochs": 0},
        {"dropout": 1},
        {"composer": "cnn"},
        {"labels": ("TOPIC",)},
        {"encoder_layers": 3},
    ],
)
def test_an_impossible_setting_is_named(change):
    with pytest.raises(RncrfError, match=next(iter(change))):
        replace(PRESETS["default"], **change)


def test_an_unknown_preset_or_setting_lists_the_known_ones():
    with pytest.raises(RncrfError, match="offline"):
        preset_settings("quick")
    with pytest.raises(RncrfError, match=r'"epoch".*epochs'):
        preset_settings("default", epoch=3)
