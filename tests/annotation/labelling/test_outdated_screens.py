"""A save decides only what its screen showed."""

from dataclasses import replace
from uuid import uuid4

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.labelling import corrections, flags, saving
from annotation.projects.catalogue import change_settings
from annotation.quality import adjudication, suspects, terms
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Quad, Span
from tests.annotation.crew import to_markup

TEXT = "Very hot soup, fine tea."
HOT, SOUP, FINE, TEA = (5, 8), (9, 13), (15, 19), (20, 23)
TRIPLETS = frozenset({"links", "polarities"})


def open_task(crew, name):
    return saving.open_for_editing(*crew.place, crew.person(name), crew.key(TEXT))


def edit(crew, name, markup, task=None, **more):
    task = task or open_task(crew, name)
    sent = crew.submission(markup, seen=task.seen, started_from=task.sentence.labels, **more)
    return saving.save_edit(*crew.place, crew.person(name), sent)


def open_case(crew):
    (case,) = adjudication.cases(*crew.place, OPERATOR, [crew.key(TEXT)])
    return case


def settle(crew, name, case, markup, **more):
    sent = crew.submission(markup, seen=case.seen, **more)
    return adjudication.settle(*crew.place, crew.person(name), sent)


def disputed(crew):
    return to_markup(TEXT, crew.labels(TEXT).disputed)


@pytest.fixture
def dispute(crew):
    crew.bring(TEXT)
    crew.label("a", "Very {hot} [soup], fine tea.")
    crew.label("b", "Very hot [soup], fine tea.")
    return open_case(crew)


@pytest.mark.parametrize("alone", [True, False])
def test_back_does_not_bring_back_what_was_removed_elsewhere(crew, alone):
    crew.bring(TEXT)
    seen = open_task(crew, "a").seen
    first = crew.submission("Very {hot} [soup], fine tea.", seen=seen)
    saving.save(*crew.place, crew.person("a"), first)
    if not alone:
        crew.label("b", "Very {hot} [soup], fine tea.")
    edit(crew, "a", "Very hot [soup], fine tea.")

    again = crew.submission(
        "Very {hot} [soup], fine [tea].",
        seen=seen,
        follows=(first.uid,),
        started_from=Labels(first.spans, BOTH),
    )
    assert saving.save(*crew.place, crew.person("a"), again) == "outdated"
    mine = saving.reopen(*crew.place, crew.person("a"), again.key).sentence.labels
    assert to_markup(TEXT, mine.spans) == "Very hot [soup], fine [tea]."
    assert crew.labels(TEXT).of(OPINION) == ()


def test_back_replaces_what_the_same_screen_saved(crew):
    crew.bring(TEXT)
    seen = open_task(crew, "a").seen
    first = crew.submission("Very {hot} [soup], fine tea.", seen=seen)
    again = crew.submission("Very hot soup, fine [tea].", seen=seen, follows=(first.uid,))
    outcomes = [saving.save(*crew.place, crew.person("a"), one) for one in (first, again)]
    assert (outcomes, crew.current(TEXT)) == (["counts"] * 2, "Very hot soup, fine [tea].")


def test_a_polarity_changed_on_an_old_screen_follows_a_span_that_was_redrawn(crew):
    def triplet(opinion, polarity):
        return {"quads": (Quad(SOUP, opinion, None, polarity),), "parts": TRIPLETS}

    crew.bring(TEXT)
    crew.label("a", "Very {hot} [soup], fine tea.", **triplet(HOT, "positive"))
    old = open_task(crew, "a")
    edit(crew, "a", "{Very hot} [soup], fine tea.", **triplet((0, 8), "positive"))
    edit(crew, "a", "Very {hot} [soup], fine tea.", old, **triplet(HOT, "negative"))
    assert crew.labels(TEXT).quads == (Quad(SOUP, (0, 8), None, "negative"),)


def test_aspects_imported_meanwhile_are_kept_as_given(crew):
    crew.bring(TEXT)
    blank = open_task(crew, "a")
    crew.bring("Very hot [soup], fine tea.", covers=[ASPECT])
    assert edit(crew, "a", "Very {hot} soup, fine tea.", blank) == "outdated"
    assert crew.current(TEXT) == "Very {hot} [soup], fine tea."
    crew.bring("Very hot [soup], fine [tea].", covers=[ASPECT])
    assert crew.current(TEXT) == "Very {hot} [soup], fine [tea]."


def test_settling_leaves_a_later_span_in_dispute_and_a_later_flag_open(crew, dispute):
    crew.label("b", "Very hot [soup], fine [tea].")
    flags.flag(*crew.place, crew.person("b"), dispute.key, "And the tea?", uuid4().hex)
    assert settle(crew, "boss", dispute, "Very {hot} [soup], fine tea.") == "outdated"
    assert crew.current(TEXT) == "Very {hot} [soup], fine tea."
    assert disputed(crew) == "Very hot soup, fine [tea]."

    again = open_case(crew)
    assert [flag.comment for flag in again.flags] == ["And the tea?"]
    assert len(again.versions["b"].spans) == 3
    assert settle(crew, "boss", again, "Very {hot} [soup], fine [tea].") == "counts"
    assert not flags.open_flags(*crew.place, OPERATOR)


def test_a_later_flag_alone_stays_open(crew, dispute):
    flags.flag(*crew.place, crew.person("b"), dispute.key, "", uuid4().hex)
    assert settle(crew, "boss", dispute, "Very {hot} [soup], fine tea.") == "outdated"
    assert len(open_case(crew).flags) == 1


def test_of_two_researchers_on_one_dispute_the_second_is_told(crew, dispute):
    settle(crew, "boss", dispute, "Very {hot} [soup], fine tea.")
    assert settle(crew, "chief", dispute, "Very hot [soup], fine tea.") == "outdated"
    assert crew.current(TEXT) == "Very {hot} [soup], fine tea."


def test_a_researcher_can_go_back_on_their_own_settlement(crew, dispute):
    first = crew.submission("Very {hot} [soup], fine tea.", seen=dispute.seen)
    adjudication.settle(*crew.place, crew.person("boss"), first)
    outcome = settle(crew, "boss", dispute, "Very hot [soup], fine tea.", follows=(first.uid,))
    assert (outcome, crew.current(TEXT)) == ("counts", "Very hot [soup], fine tea.")


def test_keeping_labels_under_review_does_not_overrule_a_corrected_file(crew):
    crew.bring("Very {hot} [soup], fine tea.", covers=BOTH)
    kept = crew.submission("Very {hot} [soup], fine tea.", seen=open_task(crew, "boss").seen)
    crew.bring("Very {hot} [soup], {fine} [tea].", covers=BOTH)
    assert suspects.decide(*crew.place, crew.person("boss"), kept) == "outdated"
    assert crew.current(TEXT) == "Very {hot} [soup], {fine} [tea]."


def test_marking_a_term_does_not_replace_a_span_drawn_since(crew):
    crew.bring(TEXT)
    crew.label("a", "Very hot [soup], fine tea.")
    (hot,) = terms.concordance(*crew.place, OPERATOR, OPINION, "hot")
    crew.label("a", "{Very hot} [soup], fine tea.")
    outcome = terms.set_labelled(
        *crew.place, crew.person("boss"), hot.key, hot.span, True, hot.seen
    )
    assert outcome == "outdated"
    assert {span.extent for span in crew.labels(TEXT).disputed} == {(0, 8), HOT}


@pytest.mark.parametrize("name", ["a", "boss"])
def test_restoring_a_version_keeps_what_was_added_since(crew, name):
    crew.bring(TEXT)
    crew.label("a", "Very {hot} [soup], fine tea.")
    crew.label("a", "Very hot [soup], fine tea.")
    shown = corrections.history(*crew.place, crew.person(name), crew.key(TEXT))
    crew.label("a", "Very hot [soup], fine [tea].")
    oldest = shown.versions[-1].id
    corrections.restore(*crew.place, crew.person(name), crew.key(TEXT), oldest, shown.seen)
    assert crew.current(TEXT) == "Very {hot} [soup], fine [tea]."


def test_a_dispute_is_not_settled_with_no_side_chosen(crew, dispute):
    with pytest.raises(RncrfError, match="no side was chosen"):
        settle(crew, "boss", dispute, "Very hot [soup], fine tea.", untouched=True)
    assert open_case(crew) == dispute


def test_an_unlabelled_sentence_is_stored_as_empty_only_on_purpose(crew):
    crew.bring(TEXT)
    assert edit(crew, "a", TEXT, untouched=True) == "unchanged"
    with pytest.raises(RncrfError, match="nothing was marked"):
        settle(crew, "boss", open_case(crew), TEXT, untouched=True)
    assert crew.labels(TEXT) == Labels()
    assert edit(crew, "a", TEXT) == "counts"
    assert crew.labels(TEXT) == Labels(covers=BOTH)


@pytest.fixture
def triplet(crew):
    change_settings(*crew.place, OPERATOR, task="quads")
    crew.bring(TEXT)
    quad = Quad(SOUP, HOT, "Food", "positive")
    crew.label("a", "Very {hot} [soup], fine tea.", quads=(quad,))
    return quad


@pytest.mark.parametrize(
    ("span", "end"), [(Span(*HOT, OPINION), "opinion"), (Span(*SOUP, ASPECT), "aspect")]
)
def test_unmarking_a_term_leaves_its_partner_a_row(crew, triplet, span, end):
    terms.set_labelled(*crew.place, crew.person("boss"), crew.key(TEXT), span, False)
    assert crew.labels(TEXT).quads == (replace(triplet, **{end: None}),)


def test_a_term_that_needs_a_row_is_marked_in_the_editor(crew, triplet):
    before = crew.labels(TEXT)
    (fine,) = terms.concordance(*crew.place, OPERATOR, OPINION, "fine")
    (wider,) = terms.concordance(*crew.place, OPERATOR, OPINION, "very hot")
    assert (fine.needs_editor, wider.needs_editor) == (True, False)
    with pytest.raises(RncrfError, match="Open the sentence"):
        terms.set_labelled(*crew.place, crew.person("boss"), fine.key, fine.span, True)
    assert crew.labels(TEXT) == before
