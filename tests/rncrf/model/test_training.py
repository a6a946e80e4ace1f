from dataclasses import replace

import numpy as np
import pytest
import torch

from rncrf.errors import RncrfError
from rncrf.model.settings import PRESETS
from rncrf.model.training import schedule
from rncrf.text.labels import ASPECT, BOTH, LABELS, OPINION, Labels, Span
from rncrf.text.sentences import Sentence
from tests.rncrf.model.reviews import OFFLINE, f1, fit, plain, review, reviews, terms

PERFECT = {ASPECT: 100, OPINION: 100}
PAPER = replace(
    PRESETS["paper"],
    dimension=16,
    batch_size=5,
    learning_rate=0.2,
    learning_rate_decay=0.2,
    epochs=4,
    minimum_steps=0,
)
SOFTMAX = {
    "decoder": "softmax",
    "window": 1,
    "pretraining_epochs": 0,
    "optimiser": "adagrad",
    "gradient_limit": 0,
}


def only(sentences, label):
    return [replace(sentence, labels=sentence.labels.only([label])) for sentence in sentences]


def weights(model):
    return {name: tensor.clone() for name, tensor in model.network.state_dict().items()}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"pos_flags": True, "name_lists": True},
        {"composer": "none", "pretraining_epochs": 0, "epochs": 8, "learning_rate": 1.0},
        SOFTMAX,
        SOFTMAX | {"composer": "lstm"},
    ],
)
def test_every_variant_of_the_papers_model_learns(changes):
    assert f1(fit(reviews(60), replace(PAPER, **changes)), reviews(20, seed=1)) == PERFECT


@pytest.mark.parametrize(("count", "steps"), [(150, 1050), (3041, 3041)])
def test_few_sentences_lengthen_the_papers_epochs_before_its_rate_falls(count, steps):
    epochs = schedule.cold_epochs(np.arange(count), PRESETS["paper"], np.random.default_rng(0))
    assert list(map(len, epochs)) == [steps, steps]


def test_the_tree_carries_what_lies_beyond_the_window():
    def sentence(predicate):
        full = review("soup", predicate, ASPECT if predicate == "bland" else None, None)
        return replace(full, labels=full.labels.only([ASPECT]))

    sentences = [sentence("bland"), sentence("outside")] * 20
    settings = replace(
        OFFLINE, window=1, tag_features=(), feature_dropout=0, minimum_steps=80, margin=0
    )
    assert f1(fit(sentences, settings), sentences) == {ASPECT: 100}
    assert f1(fit(sentences, replace(settings, composer="none")), sentences)[ASPECT] < 70


def test_sentences_without_trees_train_and_tag():
    bare = [replace(plain(each.text), labels=each.labels) for each in reviews(60)]
    assert f1(fit(bare), bare) == PERFECT


def test_missing_opinions_are_not_learnt_as_absent():
    model = fit(reviews(24) + only(reviews(200, seed=2), ASPECT))
    assert f1(model, reviews(20, seed=1)) == PERFECT


@pytest.mark.parametrize(
    ("sentences", "labels"), [(only(reviews(40), ASPECT), LABELS), (reviews(40), (ASPECT,))]
)
def test_a_label_that_was_not_learnt_is_never_predicted(sentences, labels):
    model = fit(sentences, replace(OFFLINE, labels=labels))
    assert model.record.labels == (ASPECT,)
    assert f1(model, reviews(20)) == {ASPECT: 100, OPINION: 0}
    for assessment in model.assess([plain("The soup was rude"), review("soup", "rude")]):
        assert assessment.marginals[:, :3].sum(1) == pytest.approx(1)


def test_a_seed_fixes_the_model_and_leaves_torchs_own_generator_alone(model):
    state = torch.get_rng_state()
    torch.testing.assert_close(weights(fit(reviews(60))), weights(model), atol=0, rtol=0)
    assert fit(reviews(60), seed=1).record.losses != model.record.losses
    assert torch.equal(torch.get_rng_state(), state)


def test_a_warm_retrain_learns_new_words_and_leaves_its_parent_as_it_was(model):
    before = weights(model)
    new = [review("gazpacho", "here", ASPECT, None), review("bicycle", "here", None, None)] * 4
    assert f1(model, new)[ASPECT] < 100

    child = fit(reviews(60) + new, parent=model)

    assert child.record.warm_rounds == 1
    assert f1(child, reviews(20, seed=1) + new) == PERFECT
    assert child.record.losses[0] < model.record.losses[0] / 2
    torch.testing.assert_close(weights(model), before, atol=0, rtol=0)


def test_a_warm_epoch_has_every_new_sentence_and_a_bounded_sample_of_the_rest():
    new = np.arange(50_000) % 2500 == 0
    for epoch in schedule.warm_epochs(np.arange(50_000), new, OFFLINE, np.random.default_rng(0)):
        shown = np.concatenate(epoch)
        assert new[shown].sum() == 20
        assert 200 < len(shown) < 2000


def test_shrinking_keeps_repeated_warm_rounds_from_inflating_the_weights(model, monkeypatch):
    def size_after_three_rounds():
        child = model
        for _ in range(3):
            child = fit(reviews(60), parent=child)
        assert f1(child, reviews(20, seed=1)) == PERFECT
        return weights(child)["tag_features"].norm()

    shrunk = size_after_three_rounds()
    monkeypatch.setattr(schedule, "kept_share", lambda *_: 1.0)
    assert shrunk < 0.9 * size_after_three_rounds()


@pytest.mark.parametrize(("size", "fresh"), [(50_000, 20), (700, 300)])
def test_a_warm_round_keeps_its_weights_on_a_large_or_largely_new_set(size, fresh):
    shown = np.arange(size)
    assert schedule.kept_share([shown[:700]], shown, shown < fresh) > 0.99


def test_a_corrected_sentence_counts_as_new(model, monkeypatch):
    seen, warm_epochs = [], schedule.warm_epochs
    monkeypatch.setattr(schedule, "warm_epochs", lambda *a: seen.append(a[1]) or warm_epochs(*a))
    sentences = reviews(60)
    sentences[7] = replace(sentences[7], labels=Labels((), BOTH))
    fit(sentences, parent=model)
    assert np.flatnonzero(seen[0]).tolist() == [7]


def test_a_parent_with_another_parser_or_settings_gives_way_to_a_cold_fit(model):
    assert fit(reviews(8), parent=model, parser="stanza").record.warm_rounds == 0
    assert fit(reviews(8), replace(OFFLINE, dimension=8), parent=model).record.warm_rounds == 0


def test_a_run_that_ends_in_nan_is_an_error():
    with pytest.raises(RncrfError, match="NaN"):
        fit(reviews(20), replace(OFFLINE, learning_rate=1e30))


@pytest.mark.parametrize("sentences", [[], [plain("a b")], [review("train", "here", None, None)]])
def test_training_needs_a_span(sentences):
    with pytest.raises(RncrfError, match="nothing to learn"):
        fit(sentences)


def test_one_labelled_word_is_enough_to_train():
    sentence = replace(plain("Soup"), labels=Labels((Span(0, 4, ASPECT),), BOTH))
    blank = Sentence("\u200b", labels=Labels((), BOTH))
    assert f1(fit([sentence, blank, plain("unlabelled")]), [sentence])[ASPECT] == 100


def test_progress_may_cancel_training():
    def cancel(stage, share):
        if share and share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(reviews(20), progress=cancel)


def test_a_missing_device_is_named():
    with pytest.raises(RncrfError, match="cuda:99"):
        fit(reviews(4), replace(OFFLINE, device="cuda:99"))


def test_suggestions_respect_the_given_aspects_and_leave_them_out(model):
    odd = Labels((Span(0, 8, ASPECT),), frozenset([ASPECT]))
    sentence = replace(review("soup", "bland"), labels=odd)
    (assessment,) = model.assess([sentence])

    assert terms(sentence, assessment.spans) == [("bland", OPINION)]
    assert assessment.marginals[:2] == pytest.approx(np.eye(5)[[1, 2]])
    assert not assessment.marginals[2:, 1:3].any()
    assert terms(sentence, model.predict([sentence], given=True)[0])[0] == ("The soup", ASPECT)
    assert terms(sentence, model.predict([sentence])[0])[0] == ("soup", ASPECT)


def test_a_sentence_is_tagged_alike_alone_and_in_a_pool_of_many_chunks(model):
    odd = [Sentence(""), plain("\ud83d 😀 soup"), Sentence(" ")]
    sentences = odd + reviews(1500, seed=3) + odd
    together = model.assess([replace(sentence, labels=Labels()) for sentence in sentences])
    for index in 0, 1, 700, 1400, len(sentences) - 1:
        (alone,) = model.assess([replace(sentences[index], labels=Labels())])
        assert together[index].marginals == pytest.approx(alone.marginals, abs=1e-5)
        assert [s.identity for s in together[index].spans] == [s.identity for s in alone.spans]
    assert model.predict([]) == []


def test_temperature_softens_confidence_and_nothing_else(model):
    sentences = [replace(review("soup", "bland"), labels=Labels())]
    (before,), (after,) = model.assess(sentences), model.with_temperature(2).assess(sentences)
    odds = [[s.confidence / (1 - s.confidence) for s in each.spans] for each in (before, after)]
    assert len(odds[0]) == 2
    assert odds[1] == pytest.approx(np.sqrt(odds[0]) / 2)
    assert (after.marginals == before.marginals).all()
