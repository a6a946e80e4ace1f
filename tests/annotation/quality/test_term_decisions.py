import pytest

from annotation.accounts.roles import OPERATOR
from annotation.projects.catalogue import change_settings
from annotation.quality import authorship, term_decisions, terms
from annotation.quality.term_decisions import decide_all, undo
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, BOTH, Labels, Quad
from rncrf.text.sentences import Sentence
from tests.making import add, stored


def shown(crew, words, standing):
    found = terms.concordance(*crew.place, OPERATOR, ASPECT, words)
    return [one for one in found if one.standing == standing]


def all_labels(crew):
    return [one.sentence.labels for one in stored(crew.workspace, crew.project)]


@pytest.mark.parametrize(
    ("standing", "count", "expected"),
    [
        ("labelled", 3, ["Zorb and Zorb {rock}.", "{Nice} Zorb.", "A Zorb.", "[Zorb case]."]),
        ("unlabelled", 1, ["[Zorb] and [Zorb] {rock}.", "{Nice} [Zorb].", "A [Zorb]."]),
    ],
)
def test_one_decision_reaches_every_occurrence_shown_and_is_undone(
    crew, monkeypatch, standing, count, expected
):
    monkeypatch.setattr(term_decisions, "SENTENCES_AT_ONCE", 1)
    markups = "[Zorb] and [Zorb] {rock}.", "{Nice} [Zorb].", "A Zorb.", "[Zorb case]."
    crew.bring(*markups, covers=BOTH)
    before, judge = all_labels(crew), crew.person("judge")
    decision = decide_all(*crew.place, judge, shown(crew, "zorb", standing))
    assert (decision.occurrences, decision.passed_over) == (count, 0)
    assert list(map(crew.current, expected)) == expected
    assert undo(*crew.place, judge, decision) == count
    assert all_labels(crew) == before
    assert undo(*crew.place, judge, decision) == 0


def test_an_undo_brings_back_the_rows_that_went_with_a_span(crew):
    change_settings(*crew.place, OPERATOR, task="quads")
    labels = Labels.from_quads([Quad((5, 9), (0, 4), "Device", "positive")])
    add(crew.workspace, crew.project, [Sentence(f"Nice Zorb {n}", labels=labels) for n in "ab"])
    judge = crew.person("judge")
    decision = decide_all(*crew.place, judge, shown(crew, "zorb", "labelled"))
    assert [one.of(ASPECT) for one in all_labels(crew)] == [(), ()]
    undo(*crew.place, judge, decision)
    assert all_labels(crew) == [labels, labels]


def test_neither_overrules_work_that_came_after_the_screen_was_drawn(crew):
    crew.bring("Zorb one.", "Zorb two.", "Zorb three.")
    for markup in ("Zorb one.", "Zorb two.", "Zorb three."):
        crew.label("a", markup)
    seen, judge = shown(crew, "zorb", "unlabelled"), crew.person("judge")
    crew.label("a", "[Zorb one].")
    decision = decide_all(*crew.place, judge, seen)
    assert (decision.occurrences, decision.passed_over) == (2, 1)
    crew.label("a", "[Zorb] {two}.")
    assert undo(*crew.place, judge, decision) == 1
    expected = ["[Zorb one].", "[Zorb] {two}.", "Zorb three."]
    assert list(map(crew.current, expected)) == expected


def test_somebody_whose_work_is_excluded_is_told_that_nothing_was_done(crew):
    crew.bring("[Zorb].", covers=BOTH)
    judge = crew.person("judge")
    authorship.set_excluded(*crew.place, OPERATOR, "judge", True)
    with pytest.raises(RncrfError, match="nothing was done"):
        decide_all(*crew.place, judge, shown(crew, "zorb", "labelled"))
