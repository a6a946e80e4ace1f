import pytest

from annotation.accounts.roles import OPERATOR
from annotation.labelling import queue
from annotation.quality import terms
from annotation.quality.terms import Term
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, BOTH, OPINION, Link, Span


def concordance(crew, label, words):
    return terms.concordance(*crew.place, OPERATOR, label, words)


def fix(crew, occurrence, labelled=True):
    terms.set_labelled(*crew.place, crew.person("a"), occurrence.key, occurrence.span, labelled)


def test_terms_are_counted_whatever_their_case_and_spacing(crew):
    crew.bring("[Wine list] and [tea].", "A [wine  list].", "No wine list.", "Steam.", covers=BOTH)
    assert terms.list_terms(*crew.place, OPERATOR, ASPECT) == [
        Term("wine list", 2, 1),
        Term("tea", 1, 0),
    ]


def test_the_reading_can_be_limited_to_the_latest_sentences(crew):
    crew.bring("[Tea].", "Green [tea].", "More tea.", covers=BOTH)
    assert terms.list_terms(*crew.place, OPERATOR, ASPECT, latest=2) == [Term("tea", 1, 1)]
    assert len(terms.concordance(*crew.place, OPERATOR, ASPECT, "tea", latest=2)) == 2


def test_words_that_nobody_looked_at_are_not_counted_as_missed(crew):
    crew.bring("{Hot} soup.", covers=BOTH)
    crew.bring("Hot [tea].", covers=[ASPECT])
    assert terms.list_terms(*crew.place, OPERATOR, OPINION) == [Term("hot", 1, 0)]


def test_the_concordance_tells_how_each_occurrence_stands(crew):
    crew.bring("{Hot}, so hot.", "A [hot dog].", "Too hot?", "{Hot}test.", "Shot.", covers=BOTH)
    crew.label("a", "Too {hot}?")
    crew.label("b", "Too hot?")
    assert [one.standing for one in concordance(crew, OPINION, "HOT")] == [
        "labelled",
        "unlabelled",
        "in another span",
        "disputed",
        "labelled",
    ]


def test_a_fix_changes_one_span_and_keeps_the_other_polarities_and_links(crew):
    crew.bring("Hot soup, hot tea.")
    crew.label("b", "{Hot+} [soup], hot [tea].", links=(Link((4, 8), (0, 3)),))
    before = crew.labels("Hot soup, hot tea.")
    missed = concordance(crew, OPINION, "hot")[1]
    fix(crew, missed)
    assert crew.current("Hot soup, hot tea.") == "{Hot} [soup], {hot} [tea]."
    fix(crew, missed, labelled=False)
    assert crew.labels("Hot soup, hot tea.") == before


def test_marking_replaces_an_overlapping_span_of_the_other_label(crew):
    crew.bring("A [hot dog] and [tea].", covers=BOTH)
    fix(crew, concordance(crew, OPINION, "hot")[0])
    assert crew.current("A hot dog and tea.") == "A {hot} dog and [tea]."


def test_fixing_a_given_aspect_leaves_the_sentence_to_be_labelled_for_opinions(crew):
    crew.bring("Hot soup.", covers=[ASPECT])
    fix(crew, concordance(crew, ASPECT, "soup")[0])
    assert (crew.current("Hot soup."), crew.labels("Hot soup.").covers) == ("Hot [soup].", {ASPECT})
    assert len(queue.next_tasks(*crew.place, crew.person("a"), 5)) == 1


def test_a_fix_does_not_settle_a_dispute_on_the_side(crew):
    crew.bring("Hot and thin.")
    crew.label("b", "Hot and {thin}.")
    crew.label("c", "Hot and thin.")
    with pytest.raises(RncrfError, match="adjudicate"):
        fix(crew, concordance(crew, OPINION, "thin")[0])
    fix(crew, concordance(crew, OPINION, "hot")[0])
    assert crew.current("Hot and thin.") == "{Hot} and thin."
    assert crew.labels("Hot and thin.").disputed == (Span(8, 12, OPINION),)
