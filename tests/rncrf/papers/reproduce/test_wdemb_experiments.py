from dataclasses import replace

import pytest

from rncrf.papers.reproduce.experiment import Experiment
from rncrf.papers.reproduce.runner import carry_out, plan
from rncrf.papers.reproduce.runs import read_result
from rncrf.papers.reproduce.wdemb_systems import Features, embedded, naive, templates_alone
from rncrf.papers.reproduce.wdemb_vectors import baseline_vectors, wdemb_folder
from rncrf.papers.wdemb import settings, training
from rncrf.papers.wdemb.embeddings import Embeddings
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.text.labels import ASPECT

pytestmark = pytest.mark.slow


@pytest.fixture
def materials(materials, monkeypatch):
    """The sample is too short for the product, so its limits are lifted."""
    monkeypatch.setattr(settings, "MINIMUM_TOKENS", 0)
    monkeypatch.setattr(training, "MINIMUM_WORDS", 0)
    (materials.data / "unlabelled").mkdir()
    (materials.data / "unlabelled" / "yelp.txt").write_text("The kohlrabi was good.\n" * 10)
    return materials


def test_the_papers_systems_learn_to_tag_aspects(materials):
    systems = (
        naive(),
        templates_alone(),
        embedded("W+L+D+B", Features("W+L+D+B", dimension=4)),
        embedded("CBOW W+B", Features("W+B", "CBOW", dimension=4)),
    )
    planned = plan(materials, [Experiment("wdemb", "WDEmb", ("res14",), systems)])
    assert carry_out(planned) == []
    scores = [read_result(run).f1(ASPECT) for run in planned.runs["wdemb"]]
    assert len(scores) == 4
    assert min(scores) > 30


def test_every_method_has_one_vocabulary_from_unlabelled_and_training_text_alone(materials):
    every_word = replace(EmbeddingSettings(dimension=4, epochs=1), minimum_count=1)
    train = materials.corpus("res14", "train")
    expected = {word.lower() for sentence in train for word in sentence.words} | {"kohlrabi"}
    tested = {word.lower() for each in materials.corpus("res14", "test") for word in each.words}
    assert tested - expected
    assert (
        set(Embeddings.load(wdemb_folder(materials, "res14", every_word)).vectors.words) == expected
    )
    for method in "Skip-gram", "DepEmb", "DRNLM":
        assert set(baseline_vectors(method, materials, "res14", every_word).words) == expected
