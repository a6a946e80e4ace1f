"""A model's file must not spell out the sentences that it learnt from."""

import numpy as np
from safetensors.numpy import load_file

from rncrf.model.features.templates import feature_keys
from rncrf.model.features.tokens import pack_tokens
from rncrf.model.quads.candidates import Candidates
from rncrf.model.quads.features import link_features, word_features
from rncrf.model.settings import PRESETS
from rncrf.model.training.training import train
from rncrf.parsers.plain import PlainParser
from rncrf.starter.reading import read_line
from rncrf.text.labels import PARTS
from rncrf.text.sentences import Sentence

OFFLINE = PRESETS["offline"]


def parsed(lines):
    pairs = map(read_line, lines)
    return PlainParser().parse([Sentence(text, labels=labels) for text, labels in pairs])


def keys_of(sentences):
    tokens = pack_tokens(sentences)
    candidates = Candidates.of(sentences, [one.labels.spans for one in sentences], tokens)
    tables = (
        feature_keys(tokens, OFFLINE.tag_features + OFFLINE.hidden_features),
        link_features(candidates, tokens),
        word_features(candidates, tokens),
    )
    return set(np.concatenate([table.ravel() for table in tables]).tolist())


def test_no_key_of_only_two_texts_is_saved_however_often_they_come(tmp_path):
    usual = parsed(f"The [soup] was {{good|1+}} on day {day}." for day in range(4))
    secret = "My [oncologist] in Thurso , Thurso , Thurso seemed {evasive|1-}"
    private = parsed([secret, secret.upper(), secret, f"{secret} again"])
    train(usual + private, OFFLINE, parser="none", parts=PARTS).save(tmp_path / "model")
    tensors = load_file(tmp_path / "model" / "weights.safetensors").values()
    saved = {key for one in tensors if one.dtype == np.int64 for key in one.ravel().tolist()}
    telling = keys_of(private) - keys_of(usual)
    assert len(telling) > 100
    assert not telling & saved
    assert len(keys_of(usual) & saved) > 100
