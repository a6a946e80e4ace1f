import itertools
import random

import pytest

from rncrf.errors import RncrfError
from rncrf.metrics.scoring import Score, score
from rncrf.text.labels import ASPECT, BOTH, LABELS, OPINION, Labels, Quad, Span, check_labels
from rncrf.text.sentences import Token
from rncrf.text.tags import TAGS, allowed_tags, spans_to_tags, tags_to_spans
from rncrf.text.tokenising import tokenize
from tests.making import marked


def names(tags):
    return [TAGS[tag] for tag in tags]


def allowed(tokens, labels):
    masks = allowed_tags(tokens, labels)
    return [{name for bit, name in enumerate(TAGS) if mask >> bit & 1} for mask in masks]


def valid_taggings(length):
    for tags in itertools.product(range(len(TAGS)), repeat=length):
        pairs = itertools.pairwise(["O", *names(tags)])
        if all(after[0] != "I" or after[2:] == before[2:] for before, after in pairs):
            yield tags


def test_adjacent_aspects_each_begin_a_span():
    sentence = marked("[pizza] [pasta salad] {rocks}")
    tagging = spans_to_tags(tokenize(sentence.text), sentence.labels.spans)
    assert names(tagging.tags) == ["B-ASPECT", "B-ASPECT", "I-ASPECT", "B-OPINION"]
    assert (tagging.widened, tagging.shared) == (0, frozenset())


def test_the_aspect_wins_a_shared_token_which_is_unknown_in_training():
    sentence = marked("{Tasty}-[soup base] here")
    tokens = [Token(0, 10), Token(11, 15), Token(16, 20)]
    tagging = spans_to_tags(tokens, sentence.labels.spans)
    assert names(tagging.tags) == ["B-ASPECT", "I-ASPECT", "O"]
    assert (tagging.widened, tagging.shared) == (2, {0})
    assert allowed(tokens, sentence.labels) == [set(TAGS), {"B-ASPECT", "I-ASPECT"}, {"O"}]


def test_disputed_tokens_are_unknown():
    labels = Labels((), BOTH, disputed=(Span(2, 3, OPINION),))
    assert allowed(tokenize("a b c"), labels) == [{"O"}, set(TAGS), {"O"}]


@pytest.mark.parametrize("covers", [(), (ASPECT,), (OPINION,), LABELS])
def test_the_mask_admits_exactly_the_taggings_that_agree_with_the_labels(covers):
    tokens = tokenize("a b c d")
    taggings = list(valid_taggings(4))
    for truth in random.Random(0).sample(taggings, 25):
        assert spans_to_tags(tokens, tags_to_spans(tokens, truth)).tags == truth
        known = Labels(tags_to_spans(tokens, truth), BOTH).only(covers)
        masks = allowed_tags(tokens, known)
        for tags in taggings:
            admitted = all(mask >> tag & 1 for mask, tag in zip(masks, tags, strict=True))
            assert admitted == (Labels(tags_to_spans(tokens, tags), BOTH).only(covers) == known)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (Labels((Span(3, 99, ASPECT),), BOTH), "does not fit"),
        (Labels((Span(3, 4, ASPECT),), BOTH), "white space"),
        (Labels((Span(0, 7, ASPECT), Span(0, 3, OPINION)), BOTH), "overlap"),
        (Labels((Span(0, 3, OPINION),), frozenset({ASPECT})), "leaves out"),
        (Labels((Span(0, 3, OPINION, "great"),), BOTH), "polarity"),
        (Labels((Span(0, 3, OPINION),), BOTH, (Quad((4, 7), (0, 3)),)), "is not marked"),
    ],
)
def test_labels_that_cannot_be_are_refused(labels, cause):
    with pytest.raises(RncrfError, match=cause):
        check_labels("hot dog", labels)


def test_scores_need_exact_offsets_and_skip_labels_that_are_not_covered():
    gold = [marked("{Great} [fish soup]").labels, marked("Cold [tea]", [ASPECT]).labels]
    predicted = [marked("{Great} fish [soup]").labels.spans, marked("{Cold} [tea]").labels.spans]
    scores = score(gold, predicted)
    assert scores == {ASPECT: Score(1, 2, 2), OPINION: Score(1, 1, 1)}
    assert (scores[ASPECT].f1, scores[OPINION].f1) == (50, 100)
