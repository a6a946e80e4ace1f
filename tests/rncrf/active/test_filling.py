import random

from rncrf.active.filling import Scope, completed
from rncrf.text.labels import ASPECT, BOTH, OPINION, PARTS, Labels, Quad, Span, check_labels

SOUP, COLD, BREAD = (0, 4), (5, 9), (10, 15)
TRIPLETS = frozenset({"links", "polarities"})


def test_a_given_polarity_overrules_the_models_and_a_given_link_stays():
    predicted = Labels.from_quads([Quad(SOUP, COLD, "food", "negative")], parts=PARTS)
    signed = Labels((Span(*SOUP, ASPECT, "neutral"),), frozenset({ASPECT}))
    assert completed(signed, predicted).quads == (Quad(SOUP, COLD, "food", "neutral"),)
    linked = Labels.from_quads([Quad(BREAD, COLD)], [Span(*SOUP, ASPECT)])
    assert completed(linked, predicted).quads == (Quad(BREAD, COLD, "food", "negative"),)


def test_a_predicted_span_gives_way_to_a_persons_and_takes_its_quad_along():
    predicted = Labels.from_quads([Quad(SOUP, COLD, None, "negative")], parts=TRIPLETS)
    known = Labels((Span(0, 9, ASPECT),), frozenset({ASPECT}))
    assert completed(known, predicted) == Labels(known.spans, BOTH, parts=TRIPLETS)


def some_labels(generator):
    aspects, opinions = [None], [None]
    for start in generator.sample(range(0, 40, 5), 4):
        generator.choice([aspects, opinions]).append((start, start + generator.randint(1, 4)))
    quads = [
        Quad(
            generator.choice(aspects),
            generator.choice(opinions),
            generator.choice("ab"),
            generator.choice(["positive", "negative"]),
        )
        for _ in range(generator.randint(0, 3))
    ]
    return Labels.from_quads(quads, parts=PARTS)


def test_filling_never_changes_what_people_gave_and_leaves_valid_labels():
    generator = random.Random(0)
    for _ in range(500):
        covers = generator.choice([(), [ASPECT], [OPINION], BOTH])
        parts = generator.sample(PARTS, generator.randint(0, 3))
        known = some_labels(generator).only(covers).only_parts(parts)
        filled = completed(known, some_labels(generator))
        check_labels("x" * 40, filled)
        assert Scope(BOTH, frozenset(PARTS)).is_met_by(filled)
        for label in known.covers:
            assert [s.extent for s in filled.of(label)] == [s.extent for s in known.of(label)]
        if "links" in known.parts:
            assert filled.only_parts(known.parts).quads == known.quads
        assert known.categories <= filled.categories
