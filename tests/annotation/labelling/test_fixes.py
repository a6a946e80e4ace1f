"""A fix decides only what it touched, and later work counts or reopens the dispute."""

from dataclasses import replace

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.labelling import corrections, flags, saving
from annotation.quality import adjudication, authorship
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT
from tests.annotation.crew import to_markup

TEXT = "Very hot soup, fine tea."


def edit(crew, name, markup, **more):
    return saving.save_edit(*crew.place, crew.person(name), crew.submission(markup, **more))


def sides(crew):
    (case,) = adjudication.cases(
        *crew.place, OPERATOR, adjudication.unsettled(*crew.place, OPERATOR)
    )
    return {name: to_markup(TEXT, labels.spans) for name, labels in case.versions.items()}


@pytest.fixture
def fixed(crew, staff):
    crew.bring(TEXT)
    crew.label("one", "Very {hot} [soup], fine tea.")
    assert edit(crew, "boss", "{Very hot} [soup], fine tea.") == "counts"


def test_a_later_correction_of_something_else_counts(crew, fixed):
    assert edit(crew, "one", "Very {hot} [soup], {fine} [tea].") == "overruled"
    assert crew.current(TEXT) == "{Very hot} [soup], {fine} [tea]."


def test_a_later_correction_of_the_same_words_reopens_the_dispute(crew, fixed):
    assert edit(crew, "one", "{Very} hot [soup], fine [tea].") == "disputed"
    assert sides(crew) == {
        "one": "{Very} hot [soup], fine [tea].",
        "Decided by boss": "{Very hot} [soup], fine [tea].",
    }


def test_a_fix_does_not_keep_an_excluded_persons_spans(crew, fixed):
    authorship.set_excluded(*crew.place, OPERATOR, "one", True)
    assert crew.labels(TEXT).covers == set()
    assert edit(crew, "one", "Very {hot} [soup], fine [tea].") == "excluded"
    authorship.set_excluded(*crew.place, OPERATOR, "one", False)
    assert crew.current(TEXT) == "{Very hot} [soup], fine [tea]."


def test_a_fix_leaves_what_was_saved_while_its_editor_was_open(crew, fixed):
    opened = crew.labels(TEXT)
    edit(crew, "one", "Very {hot} [soup], {fine} tea.")
    edit(crew, "boss", "{Very hot} [soup], fine [tea].", started_from=opened)
    assert crew.current(TEXT) == "{Very hot} [soup], {fine} [tea]."


def test_saving_a_sentence_unchanged_adds_no_version(crew, fixed):
    assert edit(crew, "boss", crew.current(TEXT)) == "unchanged"
    assert edit(crew, "one", "Very {hot} [soup], fine tea.") == "unchanged"
    assert len(corrections.history(*crew.place, crew.person("boss"), crew.key(TEXT)).versions) == 2


def test_keeping_given_aspects_disputes_a_change_to_them_but_not_a_later_file(crew):
    crew.bring("Very hot [soup], fine tea.", covers=[ASPECT])
    crew.label("a", "Very {hot} [soup], fine tea.", given=crew.labels(TEXT))
    crew.bring("Very hot [soup], fine [tea].", covers=[ASPECT])
    assert crew.current(TEXT) == "Very {hot} [soup], fine [tea]."
    crew.label("b", "Very {hot} soup, fine tea.")
    assert crew.labels(TEXT).disputed
    assert sides(crew) == {"a": "Very {hot} [soup], fine tea.", "b": "Very {hot} soup, fine tea."}


def test_work_made_on_another_text_is_refused(crew):
    crew.bring(TEXT)
    person, sent = crew.person("a"), crew.submission("Very {hot} soup, fine tea.")
    for action in (saving.save, saving.save_edit, adjudication.settle):
        with pytest.raises(RncrfError, match=r"Cold soup.* is no longer in the project"):
            action(*crew.place, person, replace(sent, text="Cold soup, it was."))
    with pytest.raises(RncrfError, match="no longer in the project"):
        flags.flag(*crew.place, person, sent.key, "", "uid", "Cold soup, it was.")
    assert crew.labels(TEXT).covers == set()
    assert saving.save(*crew.place, person, replace(sent, text=TEXT)) == "counts"
