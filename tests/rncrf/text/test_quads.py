import random
from dataclasses import replace

import pytest

from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, BOTH, OPINION, PARTS, Labels, Link, Quad, Span, check_labels

TEXT = "Good cheap soup here"
GOOD, CHEAP, SOUP, HERE = (0, 4), (5, 10), (11, 15), (16, 20)
QUADS = (
    Quad(SOUP, GOOD, "FOOD#QUALITY", "positive"),
    Quad(SOUP, None, "FOOD#STYLE", "negative"),
    Quad(None, CHEAP, "FOOD#PRICES", "positive"),
    Quad(None, None, "RESTAURANT#GENERAL", "neutral"),
)


def test_any_quads_are_read_back_as_they_were_given():
    generator = random.Random(1)
    choices = (
        [SOUP, HERE, None],
        [GOOD, CHEAP, None],
        ["A", "B", None],
        ["positive", "negative", None],
    )
    for _ in range(300):
        quads = {Quad(*map(generator.choice, choices)) for _ in range(generator.randint(0, 5))}
        labels = Labels.from_quads(quads, parts=PARTS)
        check_labels(TEXT, labels)
        assert set(labels.quads) == quads
        assert labels.parts == set(PARTS)


def test_quads_show_as_links_and_polarities():
    labels = Labels.from_quads(QUADS)
    assert labels.links == (Link(SOUP, GOOD, "positive"),)
    assert [span.polarity for span in labels.spans] == [None, "positive", "negative"]


def test_triplets_and_polarities_equal_the_same_labels_made_of_links_and_spans():
    spans = Span(*GOOD, OPINION), Span(*SOUP, ASPECT), Span(*HERE, ASPECT, "neutral")
    labels = Labels(spans, BOTH).with_links([Link(SOUP, GOOD, "positive")])
    assert labels.quads == (Quad(SOUP, GOOD, None, "positive"), Quad(HERE, None, None, "neutral"))
    assert labels.parts == {"links", "polarities"}
    assert Labels.from_quads(labels.quads, parts=labels.parts) == labels


def test_equal_labels_compare_equal_however_they_were_made():
    good, soup = Span(*GOOD, OPINION, "positive"), Span(*SOUP, ASPECT)
    here = Span(*HERE, ASPECT, "neutral")
    linked, lone = Quad(SOUP, GOOD, None, "positive"), Quad(HERE, None, None, "neutral")
    ways = {
        Labels((good, soup, here), BOTH, (linked,)),
        Labels((Span(*HERE, ASPECT), soup, good), BOTH, (lone, linked, lone)),
        Labels((good, soup, here), BOTH, parts=frozenset({"links"})).with_links([Link(SOUP, GOOD)]),
        Labels.from_quads([lone, linked], [good], parts=["polarities"]),
    }
    assert len(ways) == 1


def test_a_span_that_goes_takes_its_quads_along():
    labels = Labels.from_quads(QUADS)
    assert labels.with_spans(labels.spans[1:]).quads == QUADS[1:]
    assert labels.with_spans(()).quads == QUADS[3:]
    assert labels.with_spans(()).parts == labels.parts


def test_an_aspect_keeps_its_own_polarity_or_else_its_link_s():
    link = [Link(SOUP, GOOD, "positive")]
    for own, kept in ((None, "positive"), ("negative", "negative")):
        labels = Labels((Span(*GOOD, OPINION), Span(*SOUP, ASPECT, own)), BOTH).with_links(link)
        assert labels.only([ASPECT]) == Labels((Span(*SOUP, ASPECT, kept),), frozenset([ASPECT]))


def test_what_is_left_out_was_not_looked_for():
    labels = Labels.from_quads(QUADS)
    aspects = labels.only([ASPECT])
    assert aspects.parts == {"polarities", "categories"}
    assert set(aspects.quads) == {replace(quad, opinion=None) for quad in QUADS}
    triplets = labels.only_parts(["links", "polarities"])
    assert triplets.quads == tuple(replace(quad, category=None) for quad in QUADS)
    assert labels.only_parts([]) == Labels(tuple(Span(*s.identity) for s in labels.spans), BOTH)


@pytest.mark.parametrize(
    ("quad", "fault"),
    [
        (Quad(None, None, " "), "needs a category"),
        (Quad(None, None, "A", "good"), 'the polarity "good"'),
        (Quad((11, 99), None, "A"), "does not fit"),
        (Quad(SOUP, (5, 15)), "overlap"),
    ],
)
def test_a_bad_quad_is_refused(quad, fault):
    with pytest.raises(RncrfError, match=fault):
        check_labels(TEXT, Labels.from_quads([quad]))
