from dataclasses import replace

import numpy as np
import pytest

from rncrf.metrics.scoring import Score
from rncrf.model.conventions import _fit
from rncrf.model.settings import PRESETS
from rncrf.model.tagger import Model
from rncrf.model.training.keeping import base_share, with_conventions
from rncrf.model.training.training import train
from rncrf.parsers.plain import PlainParser
from rncrf.starter.models import starter_folder
from rncrf.text.labels import ASPECT, BOTH
from tests.making import marked

OFFLINE = PRESETS["offline"]
WIDE = (
    "The [room] was {very clean}.",
    "The [staff] were {not very helpful}.",
    "The [bed] was {not comfortable}.",
    "We had a {really nice} [view].",
    "The [breakfast] was {good}.",
)
PROBE = "The screen is not very bright, and the keyboard is great."


@pytest.fixture(scope="module")
def starter():
    return Model.load(starter_folder("offline"))


@pytest.fixture(scope="module")
def wide(starter):
    return train(parsed(WIDE), OFFLINE, parser="none", base=starter)


def parsed(lines, covers=BOTH):
    return PlainParser().parse([marked(line, covers) for line in lines])


def terms(model, text=PROBE):
    (found,) = model.tag(text)
    return [text[span.start : span.end] for span in found.labels.spans]


def test_five_labels_teach_that_opinions_take_negation_and_intensifiers(starter, wide):
    assert terms(starter) == ["screen", "bright", "keyboard", "great"]
    assert terms(wide) == ["screen", "not very bright", "keyboard", "great"]


def test_the_same_mechanism_learns_articles_and_words_to_the_right(starter):
    lines = [f"I found the [{thing}] {{good enough}}." for thing in ("room", "soup", "bed", "wine")]
    own = parsed(line.replace("the [", "[the ") for line in lines)
    found = terms(with_conventions(starter, own), "I found the screen good enough.")
    assert found == ["the screen", "good enough"]


def test_labels_with_the_bases_own_edges_widen_nothing(starter):
    own = parsed(["The [room] was very {clean}.", "The [bed] was not {comfortable}."])
    assert with_conventions(starter, own).blend.edges is None


def test_one_wide_span_is_no_convention(starter):
    own = parsed(["The [room] was {very clean}.", "The [bed] was not {comfortable}."])
    assert with_conventions(starter, own).blend.edges is None


def test_widening_makes_the_model_no_surer_that_there_is_a_span(starter):
    sentences = parsed(["The soup was very decent", "It was very new", "A really big bowl"], ())
    adapted = with_conventions(starter, parsed(WIDE))
    for before, after in zip(starter.assess(sentences), adapted.assess(sentences), strict=True):
        inside = 1 - before.marginals[:, 0]
        core = inside.argmax()
        assert 1 - after.marginals[core, 0] == pytest.approx(inside[core], abs=0.05)
    assert terms(adapted, sentences[0].text) == ["soup", "very decent"]


def test_the_fit_is_the_minimum_that_scikit_learn_finds():
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(0)
    evidence = random.normal(size=(30, 50)).astype(np.float32) / 3
    answers = (evidence[:, 0] > 0.1).astype(float)
    oracle = LogisticRegression(fit_intercept=False, tol=1e-8).fit(evidence, answers)
    assert _fit(evidence, answers, np.zeros(30)) == pytest.approx(oracle.coef_[0], abs=0.01)


def test_a_saved_model_keeps_its_base_and_its_conventions(wide, tmp_path):
    wide.save(tmp_path / "model")
    assert len(wide.blend.networks) == 1
    assert Model.load(tmp_path / "model").tag(PROBE) == wide.tag(PROBE)


def test_a_model_that_is_a_base_hands_on_both(starter):
    wide = train(parsed(WIDE * 2), OFFLINE, parser="none", base=starter)
    child = train(parsed(["The [soup] was {cold}."]), OFFLINE, parser="none", base=wide)
    assert len(child.blend.networks) == 2
    assert terms(child) == terms(wide)


def test_each_label_keeps_its_own_share_of_the_base(starter):
    things, words = ("room", "soup", "bed", "wine", "pool"), ("good", "bad", "nice", "poor")
    own = parsed(f"[Our] {thing} was {{{word}}}." for thing in things for word in words)
    model = train(own, OFFLINE, parser="none", base=starter)
    ((aspects, opinions),) = model.blend.shares
    assert aspects == 0
    assert opinions > 0.5
    assert terms(model, "Our coffee was tasty.") == ["Our", "tasty"]


def test_the_share_falls_with_more_labels_and_with_less_agreement():
    shares = [base_share(count, Score(80, 100, 100)) for count in (0, 10, 60, 600)]
    assert shares[0] == 1
    assert shares == sorted(set(shares), reverse=True)
    assert base_share(60, Score(30, 100, 100)) == 0 < base_share(60, Score(60, 100, 100))


def test_a_warm_retrain_keeps_the_base_for_the_label_that_is_still_scarce(starter):
    given = parsed((f"The [room] number {n} was fine." for n in range(1000)), {ASPECT})
    quick = replace(OFFLINE, epochs=1)
    parent = train(given, quick, parser="none", base=starter)
    model = train([*given, *parsed(WIDE)], quick, parser="none", base=starter, parent=parent)
    ((aspects, opinions),) = model.blend.shares
    assert (model.record.warm_rounds, aspects) == (1, 0)
    assert opinions > 0.3
    assert "not very bright" in terms(model)
