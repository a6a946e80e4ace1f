"""Nothing that gives a test sentence away is learnt or exported for training."""

import pytest

from annotation.projects.catalogue import get_project
from db.texts import sentences
from rncrf.text.sentences import text_identity
from tests.making import add, marked


def learnt(workspace, project):
    with workspace.database.read() as connection:
        found = sentences.trainable(connection, get_project(workspace, project.id))
        return [one.sentence.text for one in found]


@pytest.mark.parametrize(
    "copy",
    [
        "THE CAFÉ'S \"TEA\" (HOT) ISN'T BAD...",
        "The café 's \" tea \" ( hot ) is n't bad ...",
        "The cafe\u0301’s “tea” (hot) isn’t\u00a0bad…",
        "The café 's `` tea '' -LRB- hot -RRB- is n't bad . . .",
        "\ufeffThe café´s «tea» (hot) isnt bad...",
    ],
)
def test_a_text_is_the_same_however_it_was_typed_or_tokenised(copy):
    assert text_identity(copy) == text_identity("The café's \"tea\" (hot) isn't bad...")


@pytest.mark.parametrize(("one", "other"), [("Tea :)", "Tea :("), ("Sí", "Si"), ("4.5", "45")])
def test_other_signs_and_letters_make_another_text(one, other):
    assert text_identity(one) != text_identity(other)


def test_no_copy_and_no_sentence_of_a_test_review_is_learnt(workspace, project):
    test = [marked("It's {good}!"), marked("{Fine} [view]", review_id="R9", position=0)]
    train = [
        marked("it ’s {good} !"),
        marked("{Fine} [porch]", review_id="R9", position=1),
        marked("{Fine} [bread]", review_id="R8", position=0),
    ]
    add(workspace, project, train)
    result = add(workspace, project, test, split="test")
    assert learnt(workspace, project) == ["Fine bread"]
    assert "with a test sentence: 2" in result.warnings[0]
    assert get_project(workspace, project.id).reset_revision > 0


@pytest.mark.parametrize(
    ("review", "ids", "is_one_review"),
    [("7", ("a", "b"), False), ("r7", ("r7:0", "r7:0"), False), ("x9Kq", ("a", "b"), True)],
)
def test_two_files_may_both_number_their_reviews(workspace, project, review, ids, is_one_review):
    place = {"review_id": review, "position": 0}
    add(workspace, project, [marked("{Hot} [pie]", id=ids[0], **place)], split="test")
    add(workspace, project, [marked("{Hot} [tea]", id=ids[1], **place)], split="train")
    assert learnt(workspace, project) == ([] if is_one_review else ["Hot tea"])
