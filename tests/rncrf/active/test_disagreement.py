from dataclasses import replace

import pytest

from rncrf.active.disagreement import find_disagreements
from rncrf.active.learner import Learner
from rncrf.errors import RncrfError
from rncrf.model.tagger import Model
from rncrf.model.training import training
from rncrf.text.labels import ASPECT, OPINION
from tests.rncrf.active.made_up import QUICK, reviews

LEARNER = Learner(QUICK, "none")
GOLD = reviews(150)


def with_spans(one, *spans):
    return replace(one, labels=replace(one.labels, spans=spans))


def terms(spans):
    return [span.identity for span in spans]


def test_wrong_labels_head_the_queue_with_their_correction():
    labelled = list(GOLD)
    aspect, opinion = zip(*(one.labels.spans for one in GOLD), strict=True)
    labelled[0] = with_spans(GOLD[0], replace(aspect[0], polarity="negative"))
    labelled[1] = with_spans(GOLD[1], replace(aspect[1], start=0), opinion[1])
    labelled[2] = with_spans(GOLD[2], aspect[2], replace(opinion[2], label=ASPECT))
    # Not labelled for opinions is no mistake.
    labelled[3] = replace(GOLD[3], labels=GOLD[3].labels.only([ASPECT]))
    found = {one.index: one for one in find_disagreements(labelled, LEARNER)}
    assert set(list(found)[:3]) == {0, 1, 2}
    assert 3 not in found
    assert all(terms(found[n].proposal.spans) == terms(GOLD[n].labels.spans) for n in range(3))


def test_a_label_with_few_examples_is_not_judged_and_stays_in_the_proposal():
    labelled = GOLD[:5] + [replace(one, labels=one.labels.only([ASPECT])) for one in GOLD[5:]]
    labelled[0] = with_spans(GOLD[0], *GOLD[0].labels.of(OPINION))
    worst, *others = find_disagreements(labelled, LEARNER)
    assert (worst.index, terms(worst.proposal.spans)) == (0, terms(GOLD[0].labels.spans))
    assert not others


def test_no_model_judges_a_text_that_it_learnt_from(monkeypatch):
    learnt, judged = [], []
    train, assess = training.train, Model.assess

    def watched_train(sentences, *arguments, **options):
        learnt.append({one.text.lower() for one in sentences})
        return train(sentences[:5], *arguments, **options)

    def watched_assess(model, sentences):
        judged.append([one.text.lower() for one in sentences])
        return assess(model, sentences)

    monkeypatch.setattr(training, "train", watched_train)
    monkeypatch.setattr(Model, "assess", watched_assess)
    copies = [replace(one, text=one.text.upper()) for one in GOLD[:30]]
    find_disagreements(GOLD[:30] + copies, LEARNER)
    assert sum(map(len, judged)) == 60
    assert all(seen.isdisjoint(texts) for seen, texts in zip(learnt, judged, strict=True))


def test_too_few_labels_are_refused_in_plain_words():
    with pytest.raises(RncrfError, match="at least 20"):
        find_disagreements(GOLD[:19], LEARNER)
