import pytest

from annotation.accounts.roles import OPERATOR, NotAllowedError
from annotation.labelling import categories
from annotation.labelling.semeval_categories import SEMEVAL_LISTS
from annotation.projects.catalogue import change_settings, get_project
from db.records import Category
from rncrf.errors import RncrfError
from rncrf.text.labels import Labels, Quad
from rncrf.text.sentences import Sentence
from tests.making import add


def bring(crew, text, category):
    labels = Labels.from_quads([Quad(None, None, category, "positive")])
    add(crew.workspace, crew.project, [Sentence(text, labels=labels)])


def listed(crew):
    return {one.name: one.description for one in get_project(*crew.place).settings.categories}


def category(crew, text):
    return crew.labels(text).quads[0].category


def test_categories_are_typed_imported_or_semevals(crew):
    bring(crew, "Near the sea.", "LOCATION#GENERAL")
    typed = categories.read_typed("Wifi: speed: up and down\n\n  Late   check-out \nwifi")
    assert categories.add(*crew.place, OPERATOR, typed) == 2
    assert listed(crew) == {
        "LOCATION#GENERAL": "",
        "Wifi": "speed: up and down",
        "Late check-out": "",
    }
    assert categories.add(*crew.place, OPERATOR, SEMEVAL_LISTS["Restaurants, 2016"]) == 11
    assert listed(crew)["LOCATION#GENERAL"] == "The location and the view: in general"
    with pytest.raises(RncrfError, match="Line 2: the category's name cannot be empty"):
        categories.read_typed("Pool\n: nameless")


def test_labels_follow_a_new_name_even_if_they_arrive_under_the_old_one(crew):
    bring(crew, "One.", "Place")
    categories.change(*crew.place, OPERATOR, "Place", Category("Location", "Where it is"))
    bring(crew, "Two.", "Place")
    crew.bring("Three.")
    crew.label("a", "Three.", quads=(Quad(None, None, "Place"),))
    assert {category(crew, text) for text in ("One.", "Two.", "Three.")} == {"Location"}
    assert listed(crew) == {"Location": "Where it is"}
    assert categories.usage(*crew.place, OPERATOR) == {"Location": 3}
    categories.change(*crew.place, OPERATOR, "Location", Category("Place"))
    assert category(crew, "Two.") == "Place"


def test_merging_ends_a_dispute_between_the_two_and_can_be_undone(crew):
    crew.bring("Tasty.")
    for name, chosen in (("a", "Food"), ("b", "Taste")):
        crew.label(name, "Tasty.", quads=(Quad(None, None, chosen),))
    categories.merge(*crew.place, OPERATOR, "Taste", "Food")
    assert (category(crew, "Tasty."), list(listed(crew))) == ("Food", ["Food"])
    categories.separate(*crew.place, OPERATOR, "Taste")
    assert {quad.category for quad in crew.labels("Tasty.").disputed_quads} == {"Food", "Taste"}


def test_no_change_leaves_a_label_without_its_category(crew, staff):
    bring(crew, "One.", "Place")
    categories.add(*crew.place, OPERATOR, [Category("Food"), Category("Pool")])
    with pytest.raises(RncrfError, match="Merge it into another"):
        categories.remove(*crew.place, OPERATOR, "Place")
    with pytest.raises(RncrfError, match="Merge the two"):
        categories.change(*crew.place, OPERATOR, "Food", Category("place"))
    with pytest.raises(NotAllowedError):
        categories.remove(*crew.place, staff[1], "Pool")
    categories.remove(*crew.place, OPERATOR, "Pool")
    assert list(listed(crew)) == ["Place", "Food"]


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ({}, {"task": "quads"}, ("quads", True, True)),
        ({"polarity": True}, {"pairs": True}, ("triplets", True, True)),
        ({"polarity": True}, {"task": "terms"}, ("terms", True, False)),
        ({"task": "quads"}, {"pairs": False}, ("terms", True, False)),
        ({"task": "quads"}, {"pairs": True}, ("quads", True, True)),
        ({"task": "triplets"}, {"task": "terms"}, ("terms", False, False)),
    ],
)
def test_the_task_and_the_switches_for_its_parts_stay_in_step(crew, before, change, after):
    change_settings(*crew.place, OPERATOR, **before)
    now = change_settings(*crew.place, OPERATOR, **change).settings
    assert (now.task, "polarities" in now.parts, "links" in now.parts) == after


def test_a_change_that_lost_a_race_is_refused_with_what_happened(crew):
    food = Category("Food")
    categories.add(*crew.place, OPERATOR, [food])
    categories.change(*crew.place, OPERATOR, "Food", Category("Food", "Dishes"), food)
    with pytest.raises(RncrfError, match='just described "Food" as "Dishes"'):
        categories.change(*crew.place, OPERATOR, "Food", Category("Meals"), food)
    categories.change(*crew.place, OPERATOR, "Food", Category("Dish", "Dishes"))
    with pytest.raises(RncrfError, match='"Food" has become "Dish"'):
        categories.change(*crew.place, OPERATOR, "Food", Category("Meals"), food)
    assert listed(crew) == {"Dish": "Dishes"}
