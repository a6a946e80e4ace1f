"""A column of praise or blame sets what is counted and suggested, and labels nothing."""

from annotation.projects.catalogue import status
from rncrf.text.sentences import Sentence
from tests.annotation.summary.conftest import counts

PRAISED = Sentence("The soup was terrible.", columns={"text_polarity": "positive"})


def test_the_summary_counts_a_mention_as_its_column_says(shop):
    found = shop.update(PRAISED, "The tea was terrible.")
    assert counts(found) == {"soup": (1, 0, 0), "tea": (0, 0, 1)}
    assert not any(status(*shop.place).total.labelled.values())
