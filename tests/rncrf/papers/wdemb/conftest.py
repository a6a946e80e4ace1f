import pytest

from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.papers.wdemb.training import train_embeddings
from tests.rncrf.papers.wdemb.reviews import reviews


@pytest.fixture(scope="package")
def trained():
    return train_embeddings(
        reviews(4000), EmbeddingSettings(dimension=20, epochs=5), parser="conllu"
    )
