import pytest

from rncrf.starter.leanings import leanings


@pytest.mark.parametrize(
    ("text", "polarity"),
    [
        ("the tea was Lovely", "positive"),
        ("the tea was awful", "negative"),
        ("the tea was not very lovely", "negative"),
        ("the tea was n't bad", "positive"),
        ("not cheap , but lovely", "positive"),
    ],
)
def test_a_word_leans_its_usual_way_unless_its_clause_negates_it(text, polarity):
    assert leanings(text.split())[-1][0] == polarity


def test_an_unknown_word_has_no_leaning():
    assert leanings(["zorbly"]) == [None]
