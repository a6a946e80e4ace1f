import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from rncrf.errors import RncrfError, UnavailableError
from rncrf.model.encoders.cache import DiskCache, MemoryCache
from rncrf.model.encoders.frozen import FrozenEncoder
from rncrf.model.encoders.pieces import Splitter
from rncrf.model.encoders.source import locate
from rncrf.model.features.examples import make_examples
from rncrf.model.features.tokens import pack_tokens
from rncrf.model.network import inputs
from rncrf.model.network.dropout import Dropout
from rncrf.model.tagger import Model
from rncrf.text.sentences import Sentence, Token
from tests.rncrf.loopback import dead_address
from tests.rncrf.model.reviews import f1, fit, plain, reviews, write_tiny_bert

CPU = torch.device("cpu")
SENTENCES = reviews(20)


def pieces_of_tokens(folder, sentences):
    splitter = Splitter(locate(str(folder)))
    pieces = splitter.split(sentences)
    names = [splitter.tokenizer.id_to_token(i) for window in pieces.windows for i in window]
    owned = np.split(pieces.rows, pieces.offsets[1:-1])
    return [" ".join(names[row] for row in rows) for rows in owned], pieces.windows


class Counting(FrozenEncoder):
    def __init__(self, folder, layers=(1, 2)):
        super().__init__(locate(str(folder)), layers, CPU)
        self.count = 0

    def encode(self, sentences):
        self.count += len(sentences)
        return super().encode(sentences)

    def read(self, cache, sentences=SENTENCES):
        return self.states(sentences, pack_tokens(sentences), cache)


def test_a_token_owns_the_pieces_that_overlap_it(tiny_bert):
    clitic = Sentence(
        " Didn't  SOUP", tokens=(Token(1, 4), Token(4, 7), Token(9, 11), Token(11, 13))
    )
    odd = plain("😀 \u200b \ud83d [SEP] lambs")
    owned, _ = pieces_of_tokens(tiny_bert, [clitic, odd])
    assert owned[:4] == ["did", "##n ' t", "soup", "soup"]
    assert owned[4:] == ["[UNK]", "", "?", "[ s ##e ##p ]", "lamb ##s"]


def test_a_sentence_longer_than_the_encoder_is_read_in_overlapping_windows(tiny_bert):
    words = [word for sentence in reviews(30) for word in sentence.words[1:3]] * 3
    owned, windows = pieces_of_tokens(tiny_bert, [plain(" ".join(words)), plain("soup")])
    assert owned == [*words, "soup"]
    assert max(map(len, windows)) <= 40
    assert windows[0][-9:-1] == windows[1][1:9]


def test_a_sentencepiece_file_serves_as_the_tokenizer(tmp_path):
    import sentencepiece

    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(sentence.text for sentence in reviews(60)),
        model_prefix=tmp_path / "sentencepiece.bpe",
        vocab_size=60,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    (tmp_path / "config.json").write_text('{"model_type": "xlm-roberta"}')
    (tmp_path / "model.safetensors").touch()
    owned, _ = pieces_of_tokens(tmp_path, SENTENCES[:1])
    assert [pieces.replace(" ", "").lstrip("▁") for pieces in owned] == SENTENCES[0].words


def test_a_dimension_with_no_variance_does_no_harm(with_encoder):
    settings = replace(with_encoder, hidden_features=(), tag_features=(), minimum_steps=100)
    model = fit(reviews(60), settings)
    scale = model.network.inputs.state_scale
    assert scale[16 + 5] <= 2 * scale.median()
    assert min(f1(model, reviews(20, seed=1)).values()) > 90


@pytest.mark.parametrize(("precision", "error"), [(torch.float32, 1e-4), (torch.bfloat16, 0.05)])
def test_tagging_reads_the_states_as_training_does(with_encoder, monkeypatch, precision, error):
    monkeypatch.setattr(inputs, "fastest_precision", lambda device: precision)
    settings = replace(with_encoder, input_dropout=0, feature_dropout=0, dropout=0)
    model, tokens = fit(SENTENCES, settings), pack_tokens(SENTENCES)
    states = model.encoder.states(SENTENCES, tokens, None)
    batch = make_examples(SENTENCES, tokens, model.vocabularies, settings, states)
    in_training = model.network.inputs(batch, None, Dropout(np.random.default_rng(0)))
    in_tagging = model.network.inputs(batch, None, None)
    torch.testing.assert_close(in_tagging, in_training, atol=error, rtol=0)


def test_a_sentence_is_encoded_once_and_found_again_on_disk(tiny_bert, tmp_path, forget):
    encoder = Counting(tiny_bert)
    first = encoder.read(tmp_path)
    assert (encoder.read(None) == first).all()
    forget()
    assert (encoder.read(tmp_path) == first).all()
    assert encoder.count == len({sentence.text for sentence in SENTENCES})


def test_other_tokens_layers_or_weights_are_not_served_from_the_cache(tiny_bert, tmp_path, forget):
    Counting(tiny_bert).read(tmp_path)
    for other in Counting(tiny_bert, (2, 1)), Counting(write_tiny_bert(tmp_path / "b", seed=1)):
        other.read(tmp_path, SENTENCES[:1])
        assert other.count == 1
    same = Counting(tiny_bert)
    same.read(tmp_path, [SENTENCES[0], replace(SENTENCES[0], tokens=(Token(0, 9),))])
    assert same.count == 1


@pytest.mark.parametrize("seed", range(12))
def test_a_deleted_or_damaged_cache_changes_nothing(tiny_bert, tmp_path, forget, seed):
    encoder = Counting(tiny_bert)
    wanted = encoder.read(tmp_path)
    (path,) = tmp_path.rglob("*.safetensors")
    content = bytearray(path.read_bytes())
    if seed == 0:
        shutil.rmtree(path.parent)
    elif seed == 1:
        path.write_bytes(content[: len(content) // 2])
    else:
        # The header and the index lie in the first bytes.
        content[np.random.default_rng(seed).integers(len(content) if seed % 2 else 600)] ^= 1
        path.write_bytes(content)
    forget()
    assert (encoder.read(tmp_path) == wanted).all()


def test_a_cache_that_cannot_be_written_is_done_without(tiny_bert, tmp_path, forget):
    (tmp_path / "file").touch()
    assert len(Counting(tiny_bert).read(tmp_path / "file")) == sum(len(s.tokens) for s in SENTENCES)


def test_both_caches_drop_what_was_used_longest_ago(tmp_path):
    keys, states = [bytes([n]) * 16 for n in range(4)], np.ones((50, 100), np.int16)
    for cache in MemoryCache(35_000), DiskCache(tmp_path, 35_000):
        for key in keys[:3]:
            cache.put({key: states})
            for path in tmp_path.rglob("*.safetensors"):
                os.utime(path, (0, path.stat().st_mtime - 10))
        cache.get(keys[:1])
        cache.put({keys[3]: states})
        assert set(cache.get(keys)) == {keys[0], keys[2], keys[3]}


def test_a_fine_tuned_encoder_is_saved_with_its_model(with_encoder, tiny_bert, tmp_path):
    settings = replace(with_encoder, fine_tune=True, encoder_learning_rate=0.01, minimum_steps=0)
    model = fit(reviews(20), settings)
    wanted = model.assess([plain("The soup was here")])[0].marginals
    fit(reviews(24), settings, parent=model)
    model.save(tmp_path / "model")

    name = "encoder.layer.0.intermediate.dense.weight"
    tuned = load_file(tmp_path / "model" / "encoder" / "model.safetensors")[name]
    assert (tuned - load_file(tiny_bert / "model.safetensors")[name]).abs().max() > 0.005
    loaded = Model.load(tmp_path / "model").assess([plain("The soup was here")])[0].marginals
    assert loaded == pytest.approx(wanted, abs=1e-5)


def test_an_encoder_that_gives_nan_fails_the_run(with_encoder, tmp_path):
    path = write_tiny_bert(tmp_path / "bert") / "model.safetensors"
    weights = {name: tensor.clone() for name, tensor in load_file(path).items()}
    weights["embeddings.LayerNorm.bias"][0] = torch.nan
    save_file(weights, path)
    with pytest.raises(RncrfError, match="NaN"):
        fit(SENTENCES, replace(with_encoder, encoder=str(path.parent)))


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_broken_or_incomplete_encoder_is_unavailable(with_encoder, tmp_path, name):
    folder = write_tiny_bert(tmp_path / "bert")
    settings = replace(with_encoder, encoder=str(folder))
    (folder / name).write_text("{broken")
    with pytest.raises(UnavailableError, match="cannot be loaded"):
        fit(SENTENCES, settings)
    (folder / name).unlink()
    with pytest.raises(UnavailableError, match="is not an encoder"):
        fit(SENTENCES, settings)


def test_a_layer_that_the_encoder_lacks_is_named(with_encoder):
    with pytest.raises(RncrfError, match="no layer 3"):
        fit(SENTENCES, replace(with_encoder, encoder_layers=(3,)))


LOCATE = """
import json
from rncrf.errors import UnavailableError
from rncrf.model.encoders import source
try:
    source.locate("owner/absent")
except UnavailableError as error:
    print(json.dumps([source.locate("owner/kept").revision, str(error)]))
"""


@pytest.mark.parametrize("silent", [False, True])
def test_without_the_hub_a_kept_encoder_is_found_and_another_fails(tiny_bert, tmp_path, silent):
    kept, commit = tmp_path / "models--owner--kept", "a" * 40
    shutil.copytree(tiny_bert, kept / "snapshots" / commit)
    (kept / "refs").mkdir()
    (kept / "refs" / "main").write_text(commit)
    with dead_address(silent=silent) as address:
        hub = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        environment = os.environ | hub | {"HF_HUB_ETAG_TIMEOUT": "1"}
        output = subprocess.check_output(
            [sys.executable, "-c", LOCATE], env=environment, timeout=60
        )
    revision, message = json.loads(output)
    assert revision == commit
    assert '"owner/absent" cannot be downloaded' in message
    assert '"offline" preset' in message
