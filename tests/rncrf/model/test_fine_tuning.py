from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from rncrf.active.learner import Learner
from rncrf.errors import RncrfError
from rncrf.model import tagger
from rncrf.model.record import CHECKPOINTS_FOLDER, FINE_TUNING
from rncrf.model.training import checkpoint, schedule
from rncrf.model.training.fitting import Descent
from rncrf.text.labels import ASPECT, OPINION
from tests.rncrf.model.reviews import ASPECTS, OPINIONS, f1, fit, review, reviews
from tests.rncrf.model.test_quads import reviews as reviews_with_quads

PERFECT = {ASPECT: 100, OPINION: 100}
DISTINCT = [review(aspect, opinion) for aspect in ASPECTS for opinion in OPINIONS]
WATCHED = (reviews(48), reviews(30, seed=1))


class StoppedError(Exception):
    pass


@pytest.fixture
def settings(with_encoder):
    return replace(
        with_encoder, fine_tune=True, encoder_learning_rate=0.002, minimum_steps=0, batch_size=8
    )


def tune(settings, **options):
    return fit([*WATCHED[0], *WATCHED[1]], settings, watched=WATCHED, **options)


def weights(model):
    return {**model.network.state_dict(), **model.encoder.module.state_dict()}


def spoil(monkeypatch, harm, epochs):
    """Do `harm` to the descent after these epochs, counted from 1 through all attempts."""
    run_epoch, count = Descent.run_epoch, iter(range(1, 100))

    def spoilt(self, number):
        loss = run_epoch(self, number)
        if next(count) in epochs:
            harm(self)
        return loss

    monkeypatch.setattr(Descent, "run_epoch", spoilt)


def flatten_encoder(descent):
    for name, part in descent._fitter.encoder.module.named_parameters():
        if "LayerNorm.weight" in name:
            part.data.zero_()


def mark_nothing(descent):
    descent._fitter.network.decoder.bias.data[0] = 1000


def break_down(descent):
    descent._fitter.network.decoder.bias.data[0] = torch.nan


@pytest.mark.parametrize("harm", [flatten_encoder, mark_nothing, break_down])
def test_a_collapse_starts_another_attempt(settings, monkeypatch, harm):
    spoil(monkeypatch, harm, {2})
    stages = set()
    model = tune(settings, progress=lambda stage, share: stages.add(stage))
    outcome = model.record.provenance[FINE_TUNING]
    assert (outcome["attempts"], outcome["epoch"], outcome["collapsed"]) == (2, 4, False)
    assert "Fine-tuning again after a collapse" in stages
    assert f1(model, reviews(20, seed=2)) == PERFECT


def test_the_best_epoch_is_kept_when_every_attempt_collapses(settings, monkeypatch):
    spoil(monkeypatch, mark_nothing, {3, 6, 9})
    model = tune(settings)
    outcome = model.record.provenance[FINE_TUNING]
    assert (outcome["attempts"], outcome["collapsed"]) == (3, True)
    assert outcome["epoch"] == len(model.record.losses) <= 2
    assert np.mean([*f1(model, WATCHED[1]).values()]) == outcome["development_f1"] > 80


def test_with_no_sound_epoch_at_all_it_fails_plainly(settings, monkeypatch):
    spoil(monkeypatch, flatten_encoder, {1, 2, 3})
    with pytest.raises(RncrfError, match="collapsed 3 times"):
        tune(settings)


@pytest.mark.parametrize("damaged", [False, True])
def test_an_interrupted_run_goes_on_to_the_same_model(settings, tmp_path, monkeypatch, damaged):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    shares = []

    def stop_late(stage, share):
        if stage == "Fine-tuning" and share > 0.6:
            raise StoppedError

    def note(stage, share):
        shares.extend([share] if stage == "Fine-tuning" else [])

    with pytest.raises(StoppedError):
        tune(settings, cache=tmp_path, progress=stop_late)
    (saved,) = tmp_path.glob(f"{CHECKPOINTS_FOLDER}/*/*")
    if damaged:
        saved.write_bytes(saved.read_bytes()[:1000])
    tune(settings, cache=tmp_path, seed=1, progress=note)
    assert shares[0] == 0
    shares.clear()
    resumed = tune(settings, cache=tmp_path, progress=note)
    assert shares[0] == (0 if damaged else 0.5)
    whole = tune(settings)
    assert resumed.record == whole.record
    assert whole.record.provenance[FINE_TUNING]["attempts"] == 1
    torch.testing.assert_close(weights(resumed), weights(whole), rtol=0, atol=0)
    assert not any((tmp_path / CHECKPOINTS_FOLDER).iterdir())


def test_the_watched_sentences_teach_no_spans_and_calibrate_without_a_twin(settings):
    labelled = [replace(one, text=f"{one.text} {n}") for n in range(3) for one in DISTINCT]
    stages = set()
    learner = Learner(
        replace(settings, epochs=2), "none", progress=lambda stage, share: stages.add(stage)
    )
    model = learner.retrain(labelled, development=range(len(labelled)))
    assert model.record.provenance[FINE_TUNING]["development_sentences"] == 25
    assert len(model.vocabularies.texts) == model.record.sentences == 126
    assert set(model.record.temperatures) == {ASPECT, OPINION}
    assert "Calibrating confidence" not in stages


@pytest.mark.parametrize(("read", "learning"), [((-1,), 1), ((0, 1), 0)])
def test_only_the_tuned_layers_move(settings, tiny_bert, read, learning):
    encoder = tune(replace(settings, encoder_layers=read, tuned_layers=1, epochs=1)).encoder
    tuned, before = encoder.module.state_dict(), load_file(tiny_bert / "model.safetensors")
    moved = {name for name in before if not torch.equal(before[name], tuned[name])}
    assert {".".join(name.split(".")[:3]) for name in moved} == {f"encoder.layer.{learning}"}
    with encoder.learning():
        dropping = [layer.output.dropout.training for layer in encoder.module.encoder.layer]
    assert dropping == [learning == 0, learning == 1]


def test_a_tuned_encoder_reports_while_it_reads_for_the_heads(settings, monkeypatch):
    monkeypatch.setattr(tagger, "_TOKENS_A_CHUNK", 50)
    sentences = reviews_with_quads(40, seed=0)
    shares = []

    def note(stage, share):
        shares.extend([share] if stage == "Encoding sentences" else [])

    model = fit(sentences, replace(settings, epochs=1), parts=["polarities"], progress=note)
    assert set(model.heads) == {"polarities"}
    assert len(shares) > 3
    assert shares == sorted(set(shares))


def test_batches_by_length_hold_the_same_sentences_with_less_padding():
    random = np.random.default_rng(0)
    lengths = random.integers(3, 60, 1003)
    (epoch,) = schedule.plain_epochs(np.arange(1003), 1, 16, random)
    dealt = schedule.by_length(epoch, lengths, random)
    assert sorted(np.concatenate(dealt)) == list(range(1003))
    assert sum(len(batch) * lengths[batch].max() for batch in dealt) < 1.1 * lengths.sum()
