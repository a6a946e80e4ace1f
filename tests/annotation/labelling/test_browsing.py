from dataclasses import replace

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.labelling import browsing, categories, flags, queue
from annotation.labelling.browsing import Wanted, browse
from annotation.projects.catalogue import change_settings
from db.records import Category
from rncrf.text.labels import ASPECT, OPINION, Labels, Quad, Span
from rncrf.text.sentences import Sentence
from tests.making import add, label_next, marked, stored, unlabelled


def texts(workspace, project, actor=OPERATOR, **wanted):
    found = browse(workspace, project.id, actor, Wanted(**wanted))
    assert (found.count, found.is_exact) == (len(found.sentences), True)
    return [one.sentence.text for one in found.sentences]


def test_the_latest_work_comes_first_and_then_the_files_order(crew):
    crew.bring("Hot soup.", "Cold tea.", "Thin soup.", "Warm soup.")
    for name, markup in [("a", "{Thin} soup."), ("b", "{Cold} tea."), ("a", "{Warm} soup.")]:
        crew.label(name, markup)
    crew.label("b", "Thin [soup].")
    place = crew.workspace, crew.project
    assert texts(*place) == ["Thin soup.", "Warm soup.", "Cold tea.", "Hot soup."]
    assert texts(*place, words="soup") == ["Thin soup.", "Warm soup.", "Hot soup."]
    assert texts(*place, person_id=crew.person("a").id) == ["Warm soup.", "Thin soup."]


def test_a_count_is_exact_or_says_so_and_every_page_can_be_reached(workspace, project, monkeypatch):
    monkeypatch.setattr(browsing, "COUNTED", 25)
    add(workspace, project, [*unlabelled(50), marked("Warm bread", [ASPECT])])

    def counted(page=0, **wanted):
        found = browse(workspace, project.id, OPERATOR, Wanted(**wanted), page)
        return found.count, found.is_exact, len(found.sentences)

    assert counted() == (51, True, 20)
    assert counted(state="unlabelled") == (50, True, 20)
    assert counted(words="bread") == (25, False, 20)
    assert counted(page=2, words="bread") == (51, True, 11)


@pytest.fixture
def quads(workspace, project):
    def row(text, **changes):
        quad = replace(Quad((5, 9), (0, 4), "Food", "positive"), **changes)
        return Sentence(text, labels=Labels.from_quads([quad], parts=["links"]))

    change_settings(workspace, project.id, OPERATOR, task="quads")
    rows = [
        row("Warm soup"),
        row("Dear wine", category="Price", polarity="negative"),
        row("Thin beer", category=None),
        row("Pale rice", polarity=None),
        marked("{Fair} [price]"),
        marked("Cold [tea]", [ASPECT]),
        marked("Nothing at all"),
        marked("Not yet", []),
    ]
    add(workspace, project, rows)
    return workspace, project


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({"state": "incomplete"}, ["Thin beer", "Pale rice", "Fair price", "Cold tea"]),
        ({"state": "no category"}, ["Thin beer", "Fair price", "Cold tea"]),
        ({"state": "no polarity"}, ["Pale rice", "Fair price", "Cold tea"]),
        ({"state": "unlinked"}, ["Fair price", "Cold tea"]),
        ({"detail": "Food"}, ["Warm soup", "Pale rice"]),
        ({"detail": "negative"}, ["Dear wine"]),
        ({"detail": "Food", "state": "incomplete", "words": "rice"}, ["Pale rice"]),
        ({"words": "price"}, ["Dear wine", "Fair price"]),
        ({"words": '"price"'}, ["Fair price"]),
    ],
)
def test_quads_and_their_gaps_can_be_searched(quads, wanted, expected):
    assert texts(*quads, **wanted) == expected


def test_a_renamed_category_is_found_by_its_new_name(quads):
    categories.change(quads[0], quads[1].id, OPERATOR, "Price", Category("Cost"))
    assert texts(*quads, detail="Cost") == ["Dear wine"]


def test_what_an_export_warns_of_can_be_listed(workspace, project):
    add(workspace, project, [marked("{Over}priced [soup]"), marked("{Hot} [tea]")])
    add(workspace, project, [marked("{hot} [tea]")], split="test")
    assert texts(workspace, project, state="inside a word") == ["Overpriced soup"]
    assert texts(workspace, project, state="withheld") == ["Hot tea"]


def test_an_annotator_finds_only_what_they_labelled_flagged_or_skipped(workspace, project, staff):
    boss, one = staff
    add(workspace, project, unlabelled(4))
    mine = label_next(workspace, project, one, Span(12, 16, OPINION))
    flagged, skipped, other = (row for row in stored(workspace, project) if row.key != mine.key)
    flags.flag(workspace, project.id, one, flagged.key, "", "a")
    flags.flag(workspace, project.id, boss, other.key, "", "b")
    queue.skip(workspace, project.id, one, skipped.key)
    queue.skip(workspace, project.id, boss, other.key)
    for state, row in [("flagged by me", flagged), ("skipped by me", skipped), ("flagged", mine)]:
        assert texts(workspace, project, one, state=state) == [row.sentence.text]
    assert browse(workspace, project.id, one, Wanted(state="skipped by me")).closed == {skipped.key}
    assert texts(workspace, project, boss, state="skipped by me") == [other.sentence.text]
