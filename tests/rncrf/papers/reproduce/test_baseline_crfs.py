from dataclasses import replace

import pytest

from rncrf.errors import RncrfError
from rncrf.metrics.scoring import score
from rncrf.papers.reproduce import templates
from rncrf.papers.reproduce.bundled_crf import BundledCrf
from rncrf.papers.reproduce.crf_features import CrfSettings
from rncrf.text.labels import ASPECT, OPINION
from rncrf.text.sentences import NO_HEAD, Sentence, Token

pytestmark = pytest.mark.slow

SENTENCE = Sentence(
    "My iPad-2 died",
    tokens=(
        Token(0, 2, "PRON", 1, "poss"),
        Token(3, 9, "NOUN", 2, "nsubj"),
        Token(10, 14, "VERB", NO_HEAD, "root"),
    ),
)
LIGHT = CrfSettings(l2=0.01)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (templates.words_in_window, "word[-2]=|word[-1]=my|word[0]=ipad-2|word[1]=died|word[2]="),
        (templates.pos_in_window, "pos[-2]=|pos[-1]=PRON|pos[0]=NOUN|pos[1]=VERB|pos[2]="),
        (templates.shape, "shape=xXx-9"),
        (templates.dependencies, "head=died|up=nsubj|down=poss"),
        (
            templates.affixes,
            "prefix=i|suffix=2|prefix=ip|suffix=-2|prefix=ipa|suffix=d-2|prefix=ipad|suffix=ad-2",
        ),
        (
            templates.bigrams_in_window,
            "words[-2]= my|words[-1]=my ipad-2|words[0]=ipad-2 died|words[1]=died |"
            "tags[-2]= PRON|tags[-1]=PRON NOUN|tags[0]=NOUN VERB|tags[1]=VERB ",
        ),
    ],
)
def test_templates_give_the_features_worked_out_by_hand(template, expected):
    assert template(SENTENCE)[1] == expected.split("|")


def test_the_crf_learns_its_training_set_and_tags_an_empty_sentence(sample):
    crf = BundledCrf(sample["train"], templates.CRF_2, LIGHT)
    scores = score([each.labels for each in sample["train"]], crf.predict(sample["train"]))
    assert min(scores[ASPECT].f1, scores[OPINION].f1) > 97
    assert crf.predict([Sentence("")]) == [()]


def test_missing_opinions_are_not_learnt_as_no_opinions(sample):
    aspects_only = [replace(each, labels=each.labels.only([ASPECT])) for each in sample["train"]]
    plain = BundledCrf(sample["train"], templates.CRF_1, LIGHT)
    mixed = BundledCrf(sample["train"] + aspects_only, templates.CRF_1, LIGHT)
    assert mixed.predict(sample["test"]) == plain.predict(sample["test"])
    with pytest.raises(RncrfError, match="labelled for ASPECT and OPINION"):
        BundledCrf(aspects_only, templates.CRF_1, LIGHT)


def test_a_crf_for_aspects_predicts_no_opinion(sample):
    crf = BundledCrf(sample["train"], templates.CRF_1, LIGHT, frozenset({ASPECT}))
    assert {span.label for spans in crf.predict(sample["test"]) for span in spans} == {ASPECT}
