import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from gensim.models import KeyedVectors
from safetensors.numpy import save_file

from rncrf.errors import RncrfError
from rncrf.model.vectors import load_vectors
from rncrf.papers.wdemb import queries
from rncrf.papers.wdemb.corpus import open_corpus
from rncrf.papers.wdemb.embeddings import MODEL_FILE, Embeddings
from rncrf.papers.wdemb.paths import Step
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.papers.wdemb.training import Trainer, train_embeddings
from rncrf.parsers.plain import PlainParser
from rncrf.text.sentences import Sentence, Token
from tests.rncrf.papers.wdemb.reviews import DISHES, MANNERS, PEOPLE, TASTES, reviews, tree

pytestmark = pytest.mark.slow

QUICK = EmbeddingSettings(dimension=8, epochs=1)


def words_of(matches):
    return {match.word for match in matches}


def test_words_that_are_used_alike_end_up_nearest(trained):
    for group in DISHES, TASTES, PEOPLE, MANNERS:
        assert words_of(queries.nearest(trained, group[0].upper())) <= set(group[1:])


def test_a_word_and_a_path_find_what_stands_at_its_other_end(trained):
    def found(word, *path):
        # Six function words stand beside everything here, so they fit every query a little.
        ranked = [match.word for match in queries.follow(trained, word, path, 11)]
        return set([word for word in ranked if word[-1].isdigit()][:5])

    up, down = Step("amod", up=True), Step("amod", up=False)
    assert found("tasty0", up) <= set(DISHES)
    assert found("kind0", up) <= set(PEOPLE)
    assert found("dish0", down) <= set(TASTES)
    subject = (Step("acomp", up=True), Step("nsubj", up=False))
    assert found("kind0", *subject) <= set(PEOPLE)


def test_an_unknown_word_is_answered_with_close_spellings(trained):
    with pytest.raises(RncrfError, match=r'"thankd" has no vector.* 10 times.*Try thanked'):
        queries.nearest(trained, "we thankd")


def test_the_map_keeps_like_terms_together(trained):
    places = queries.lay_out(trained, [*DISHES, *MANNERS, "dish1 dish2"])

    def distance(one, other):
        return np.linalg.norm(np.subtract(places[one], places[other]))

    assert distance("dish0", "dish1 dish2") < distance("dish0", "kind0") / 3


@pytest.mark.parametrize("threads", [1, 2])
def test_both_losses_fall_and_every_example_is_seen_once_an_epoch(threads):
    with open_corpus(reviews(2000), 10) as corpus:
        first, *_, last = Trainer(corpus, replace(QUICK, epochs=4, threads=threads)).run()
    lengths = np.array([len(sentence.tokens) for sentence in reviews(2000)])
    assert first.pairs == last.pairs == lengths @ (lengths - 1)
    assert first.triples == last.triples == first.pairs
    assert last.pair_loss < 0.95 * first.pair_loss
    assert last.triple_loss < 0.5 * first.triple_loss


def test_one_thread_repeats_its_seed_exactly():
    with open_corpus(reviews(1000), 10) as corpus:
        trainers = [Trainer(corpus, replace(QUICK, seed=seed)) for seed in (1, 1, 2)]
        for trainer in trainers:
            trainer.run()
    same, again, other = (trainer.words for trainer in trainers)
    assert np.array_equal(same, again)
    assert not np.array_equal(same, other)


def test_progress_can_cancel_the_training():
    shares = []

    def cancel(stage, share):
        shares.append(share)
        raise KeyboardInterrupt

    with open_corpus(reviews(1000), 10) as corpus, pytest.raises(KeyboardInterrupt):
        Trainer(corpus, replace(QUICK, epochs=50, threads=2)).run(cancel)
    assert shares == [0.01]


def test_memory_does_not_grow_with_the_text(trained):
    block = list(reviews(1000))

    def peak(copies):
        tracemalloc.start()
        train_embeddings((each for _ in range(copies) for each in block), QUICK, parser="conllu")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    # Keeping even the encoded text would take 16 bytes a token: 0.7 MB more.
    assert peak(12) - peak(4) < 300_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ([tree("good/2/amod tea/0/root")] * 500, "1,000 tokens.*20,000 are needed.*Add 9,500"),
        ([], "0 tokens, where at least 20,000"),
        ([tree("good/2/amod tea/0/root")] * 10_000, "Only 2 different words occur 10 times"),
        (PlainParser().parse([Sentence("good tea " * 10)]) * 1000, "this text has none"),
    ],
)
def test_text_that_cannot_be_learnt_from_is_told_what_it_needs(text, message):
    with pytest.raises(RncrfError, match=message):
        train_embeddings(text, QUICK, parser="conllu")


def test_a_run_that_diverges_is_refused():
    with pytest.raises(RncrfError, match="Lower the learning rate"):
        train_embeddings(reviews(4000), replace(QUICK, learning_rate=1e6), parser="conllu")


def test_saved_embeddings_are_read_back_by_us_and_by_gensim(trained, tmp_path):
    trained.save(tmp_path / "new")
    loaded = Embeddings.load(tmp_path / "new")
    path = (Step("amod", up=True), Step("obj", up=True))
    assert queries.follow(loaded, "tasty1", path) == queries.follow(trained, "tasty1", path)
    assert (loaded.settings, loaded.parser) == (trained.settings, "conllu")
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "new" / "words.txt")
    assert tuple(theirs.index_to_key) == load_vectors(str(tmp_path / "new")).words
    np.testing.assert_allclose(theirs.vectors, trained.vectors.matrix, rtol=1e-5)


def test_a_token_with_a_space_is_still_one_column():
    with open_corpus([Sentence("New York", tokens=(Token(0, 8),))], 1) as corpus:
        assert corpus.words == ("new_york",)


def test_a_missing_damaged_or_newer_model_is_named(tmp_path):
    with pytest.raises(RncrfError, match="There are no embeddings in"):
        Embeddings.load(tmp_path)
    (tmp_path / MODEL_FILE).write_bytes(b"half a file")
    with pytest.raises(RncrfError, match="is damaged"):
        Embeddings.load(tmp_path)
    save_file({"words": np.zeros(1)}, tmp_path / MODEL_FILE, {"wdemb": json.dumps({"version": 2})})
    with pytest.raises(RncrfError, match="newer version"):
        Embeddings.load(tmp_path)


def test_asking_questions_needs_neither_numba_nor_torch():
    code = (
        "import sys, rncrf.papers.wdemb.queries;"
        "print({'numba', 'torch', 'gensim'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
