import numpy as np
import pytest

from rncrf.datasets.sample import SAMPLE_FILES
from rncrf.formats.reading import read_sentences
from rncrf.model.vectors import Vectors, save_vectors
from rncrf.papers.reproduce import materials as materials_module
from rncrf.papers.reproduce.materials import Materials


@pytest.fixture(scope="session")
def sample():
    read = [(part, list(read_sentences(path))) for path, part in SAMPLE_FILES]
    parts = {part: sentences for part, sentences in read if sentences[0].labels.covers}
    return parts | {"all": [sentence for _, sentences in read for sentence in sentences]}


@pytest.fixture
def materials(tmp_path, sample, monkeypatch):
    """A data folder in which the built-in sample stands for every corpus."""
    monkeypatch.setattr(
        materials_module, "read_corpus", lambda folder, corpus, part, opinions: sample[part]
    )
    data = tmp_path / "data"
    (data / "vectors").mkdir(parents=True)
    (data / "opinion-lexicon.txt").write_text("good\ngreat\nfriendly\nslow\n")
    words = sorted({word.lower() for sentence in sample["all"] for word in sentence.words})
    matrix = np.random.default_rng(0).normal(0, 0.5, (len(words), 16)).astype(np.float32)
    for dataset in "res14", "lap14":
        save_vectors(Vectors(tuple(words), matrix), data / "vectors" / f"{dataset}.w2v.txt")
    return Materials(data, tmp_path / "out", "conllu")
