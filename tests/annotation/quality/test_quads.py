"""Links, polarities and categories are decided, disputed and kept as spans are."""

from dataclasses import replace

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.labelling import saving
from annotation.projects.catalogue import change_settings, status
from annotation.quality import adjudication, terms
from annotation.quality.agreement import agreement_report, report_to_json
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, BOTH, OPINION, PARTS, Labels, Link, Quad, Span
from rncrf.text.sentences import Sentence
from tests.annotation.crew import from_markup
from tests.making import add

TEXT, MARKED = "Very hot soup, fine tea.", "Very {hot} [soup], {fine} [tea]."
VERY_HOT, HOT, SOUP, FINE, TEA = (0, 8), (5, 8), (9, 13), (15, 19), (20, 23)
ON_SOUP, ON_TEA = Quad(SOUP, HOT, "Food", "positive"), Quad(TEA, FINE, "Drinks", "neutral")
WORDLESS = Quad(None, None, "Place", "negative")


def bring(crew, *quads, covers=BOTH):
    labels = Labels.from_quads(quads, covers=covers)
    add(crew.workspace, crew.project, [Sentence(TEXT, labels=labels)])
    return labels


def label(crew, name, *quads, parts=PARTS, **more):
    crew.label(name, MARKED, quads=quads, parts=frozenset(parts), **more)


def quads(crew):
    return crew.labels(TEXT).quads


def case(crew):
    keys = adjudication.unsettled(*crew.place, OPERATOR)
    assert status(*crew.place).total.disputed == len(keys) == 1
    return adjudication.cases(*crew.place, OPERATOR, keys)[0]


@pytest.mark.parametrize(
    "theirs",
    [
        (replace(ON_SOUP, polarity="negative"), ON_TEA),
        (replace(ON_SOUP, category="Drinks"), ON_TEA),
        (replace(ON_SOUP, opinion=FINE), ON_TEA),
        (ON_SOUP, ON_TEA, WORDLESS),
        (),
    ],
)
def test_a_difference_in_any_part_is_a_dispute_whose_sides_can_be_told_apart(crew, theirs):
    crew.bring(TEXT)
    label(crew, "a", ON_SOUP, ON_TEA)
    label(crew, "b", *theirs)
    dispute = case(crew)
    assert dispute.details_only
    assert dispute.parts == set(PARTS)
    assert set(quads(crew)) & {ON_SOUP, *theirs} == set(theirs) & {ON_SOUP, ON_TEA}
    sides = {name: side.quads for name, side in dispute.versions.items()}
    assert sides == {"a": (ON_SOUP, ON_TEA), "b": theirs}

    settlement = crew.submission(MARKED, quads=theirs, parts=dispute.parts)
    assert adjudication.settle(*crew.place, crew.person("judge"), settlement) == "counts"
    assert quads(crew) == theirs


def test_a_settlement_that_did_not_show_the_polarity_does_not_decide_it(crew):
    crew.bring(TEXT)
    crew.label("a", "Very {hot+} [soup], fine tea.")
    crew.label("b", "Very {hot-} [soup], fine tea.")
    blind = crew.submission("Very {hot} [soup], fine tea.", parts=frozenset())
    assert adjudication.settle(*crew.place, crew.person("judge"), blind) == "disputed"
    assert (quads(crew), case(crew).parts) == ((), {"polarities"})


def test_a_link_that_was_switched_off_stays_off(crew):
    bring(crew, ON_SOUP)
    change_settings(*crew.place, OPERATOR, pairs=True)
    crew.label("a", "Very {hot} [soup], fine tea.")
    reopened = saving.open_for_editing(*crew.place, crew.person("a"), crew.key(TEXT))
    assert reopened.sentence.labels.links == ()
    assert "links" in reopened.sentence.labels.parts


def test_links_are_kept_when_the_opinions_are_given(crew):
    crew.bring("Very {hot} soup, fine tea.", covers=[OPINION])
    given, links = crew.labels(TEXT), (Link(SOUP, HOT, "positive"),)
    crew.label("a", "Very {hot} [soup], fine tea.", given=given, links=links)
    assert crew.labels(TEXT).links == links


@pytest.mark.parametrize("where", ["Sentences", "Terms"])
def test_redrawing_a_span_keeps_its_quads_and_those_with_no_words(crew, where):
    bring(crew, ON_SOUP, ON_TEA, WORDLESS)
    if where == "Terms":
        wider = Span(*VERY_HOT, OPINION)
        terms.set_labelled(*crew.place, crew.person("a"), crew.key(TEXT), wider, True)
    else:
        edit = crew.submission("{Very hot} [soup], {fine} [tea].", parts=frozenset())
        saving.save_edit(*crew.place, crew.person("a"), edit)
    assert quads(crew) == (replace(ON_SOUP, opinion=VERY_HOT), ON_TEA, WORDLESS)


def test_semevals_categories_pass_to_the_triplets_that_a_person_adds(crew):
    quality, price = Quad(SOUP, None, "Food", "positive"), Quad(SOUP, None, "Price", "negative")
    given = bring(crew, quality, price, Quad(TEA, None, "Drinks", "neutral"), covers=[ASPECT])
    triplets = Quad(SOUP, HOT, None, "positive"), Quad(SOUP, FINE, None, "negative")
    label(crew, "a", *triplets, Quad(TEA, None, None, "neutral"), parts=PARTS[:2], given=given)
    assert quads(crew) == (ON_SOUP, replace(price, opinion=FINE), replace(ON_TEA, opinion=None))
    assert agreement_report(*crew.place, OPERATOR).shared == 0


def test_a_later_file_cannot_add_implicit_quads_to_a_persons(crew):
    crew.bring(TEXT)
    label(crew, "a", ON_SOUP)
    bring(crew, ON_SOUP, replace(ON_TEA, opinion=None), WORDLESS)
    assert quads(crew) == (ON_SOUP,)


def test_a_polarity_left_open_yields_but_one_that_was_cleared_does_not(crew):
    crew.bring(TEXT)
    label(crew, "a", ON_SOUP)
    label(crew, "b", replace(ON_SOUP, polarity=None))
    assert (quads(crew), crew.labels(TEXT).in_dispute) == ((ON_SOUP,), False)
    label(crew, "b", ON_SOUP)
    label(crew, "b", replace(ON_SOUP, polarity=None))
    assert crew.labels(TEXT).in_dispute


def test_a_quad_must_end_in_marked_spans(crew):
    crew.bring(TEXT)
    with pytest.raises(RncrfError, match="opinion 0-8, which is not marked"):
        label(crew, "a", replace(ON_SOUP, opinion=VERY_HOT))


def test_agreement_is_measured_on_each_part(crew):
    crew.bring("Very hot [soup], fine [tea].", covers=[ASPECT])
    given = from_markup("Very hot [soup], fine [tea].", [ASPECT]).labels
    label(crew, "a", ON_SOUP, ON_TEA, WORDLESS, given=given)
    other = replace(ON_TEA, polarity="positive"), replace(WORDLESS, category="Food")
    label(crew, "b", ON_SOUP, *other, Quad(TEA, None, "Drinks", "neutral"), given=given)
    figures = report_to_json(agreement_report(*crew.place, OPERATOR))["quads"]
    # Of 3 and 4 quads, 3 have the same ends, 2 the same polarity too, and 1 is the same.
    # For each alpha 2 of the 6 values differ from their twin, and 22 of the 30 pairs differ.
    expected = {"link_f1": 600 / 7, "triplet_f1": 400 / 7, "quad_f1": 200 / 7}
    expected |= dict.fromkeys(("polarity_alpha", "category_alpha"), 1 - (2 / 6) / (22 / 30))
    assert {name: figures[name]["value"] for name in expected} == pytest.approx(expected)
