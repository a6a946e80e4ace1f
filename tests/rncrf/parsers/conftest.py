import pytest

from rncrf.parsers.loading import load_parser


@pytest.fixture
def stanza_parser(shared_data):
    return load_parser(f"stanza:{shared_data / 'stanza-tiny'}")
