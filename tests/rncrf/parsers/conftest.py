import pytest

from rncrf.parsers.loading import load_parser


@pytest.fixture
def stanza_parser(stanza_stand_ins):
    return load_parser(f"stanza:{stanza_stand_ins}")
