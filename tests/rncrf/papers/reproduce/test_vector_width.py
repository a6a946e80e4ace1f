"""The `paper` preset learns as well from wide vectors as from narrow ones."""

from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from rncrf.datasets.semeval import read_corpus
from rncrf.model.settings import PRESETS
from rncrf.model.vectors import Vectors, load_vectors, save_vectors
from tests.rncrf.model.reviews import f1, fit

pytestmark = pytest.mark.slow


def test_vectors_rotated_into_300_dimensions_train_as_well(shared_data, spacy_parser, tmp_path):
    sentences = spacy_parser.parse(read_corpus(shared_data, "res14", "train", opinions=True)[:2000])
    words = {word for sentence in sentences for word in sentence.words}
    narrow = load_vectors(str(shared_data / "vectors" / "res14.w2v.txt"), words)
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(300, narrow.dimension)))

    def loss_and_f1(matrix):
        path = tmp_path / f"{matrix.shape[1]}.txt"
        save_vectors(Vectors(narrow.words, matrix), path)
        model = fit(sentences[:1400], replace(PRESETS["paper"], vectors=str(path)))
        return model.record.losses[-1], fmean(f1(model, sentences[1400:]).values())

    narrow_loss, narrow_f1 = loss_and_f1(narrow.matrix)
    wide_loss, wide_f1 = loss_and_f1(narrow.matrix @ rotation.T.astype(np.float32))
    assert wide_loss < 1.2 * narrow_loss
    assert wide_f1 > narrow_f1 - 2 > 70
