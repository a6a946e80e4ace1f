import gzip
import random
import struct

import numpy as np
import pytest

from rncrf.errors import RncrfError, UnavailableError
from rncrf.model.vectors import Vectors, load_vectors, save_vectors, train_vectors

TABLE = {"soup": [0.5, -1.0, 2.0], "Soup": [1.0, 1.0, 1.0], "crème": [0.25, 0.0, -3.0]}
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in TABLE.items())
BINARY = b"3 3\n" + b"".join(
    word.encode() + b" " + struct.pack("<3f", *row) + b"\n" for word, row in TABLE.items()
)
FILES = {
    "glove.txt": GLOVE.encode(),
    "word2vec.txt": ("3 3\n" + GLOVE.replace("\n", " \n")).encode(),
    "windows.vec": ("3 3\n" + GLOVE).replace("\n", "\r\n").encode("utf-8-sig"),
    "glove.txt.gz": gzip.compress(GLOVE.encode()),
    "word2vec.bin": BINARY,
    "word2vec.bin.gz": gzip.compress(BINARY),
}


def as_table(vectors):
    return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))


def written(folder, name, content):
    (folder / name).write_bytes(content)
    return str(folder / name)


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_vectors(tmp_path, name):
    source = written(tmp_path, name, FILES[name])
    assert as_table(load_vectors(source)) == TABLE
    assert load_vectors(source, ["SOUP", "absent"]).words == ("soup",)
    assert load_vectors(source, ["crème"], first=1).words == ("soup", "crème")


def test_an_embeddings_folder_stands_for_its_words_file(tmp_path):
    written(tmp_path, "words.txt", FILES["word2vec.txt"])
    assert as_table(load_vectors(str(tmp_path))) == TABLE


def test_a_spacy_pipeline_loads_by_folder_with_or_without_its_prefix(tmp_path):
    spacy = pytest.importorskip("spacy")
    pipeline = spacy.blank("xx")
    pipeline.add_pipe("sentencizer")
    for word, row in TABLE.items():
        pipeline.vocab.set_vector(word, np.array(row, dtype=np.float32))
    pipeline.to_disk(tmp_path)
    assert as_table(load_vectors(str(tmp_path))) == TABLE
    assert as_table(load_vectors(f"spacy:{tmp_path}", ["Crème"])) == {"crème": TABLE["crème"]}
    with pytest.raises(UnavailableError, match="no_such_pipeline"):
        load_vectors("spacy:no_such_pipeline")


def test_a_word_is_found_as_written_and_else_in_lower_case(tmp_path):
    vectors = load_vectors(written(tmp_path, "v.txt", FILES["glove.txt"]))
    assert [vectors.row_of(word) for word in ("Soup", "SOUP", "stew")] == [1, 0, None]


def test_a_word_may_hold_a_space_and_a_repeated_word_keeps_its_first_vector(tmp_path):
    vectors = load_vectors(written(tmp_path, "v.txt", b"a 1 2\n. . 3 4\na 5 6\n"))
    assert as_table(vectors) == {"a": [1, 2], ". .": [3, 4]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"a 1 2\nb 3\n", "line 2: expected a word and 2 numbers"),
        ("v.txt", b"a 1 2\nb 3 4 5\n", "line 2: expected a word and 2 numbers"),
        ("v.txt", b"The soup was cold.\n", "line 1: expected a word and its numbers"),
        ("v.txt", b"tasty\nbland\n", "line 1: expected a word and its numbers"),
        ("v.txt", b"3 2\na 1 2\n", "first line promises 3"),
        ("v.txt", b"a 1 2\nb nan 1\n", '"b" is not finite'),
        ("v.txt", b"", "has no vectors"),
        ("v.txt", BINARY, "cannot be read as UTF-8"),
        ("v.txt.gz", b"a 1 2\n", "cannot be read as UTF-8"),
        ("v.txt.gz", gzip.compress(b"a 1 2", mtime=0)[:10] + b"\xff" * 9, "cannot be read"),
        ("v.bin", b"99999999999999 300\n", "not a whole word2vec binary"),
        ("v.bin", BINARY[:-9], "not a whole word2vec binary"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_fault(tmp_path, name, content, message):
    with pytest.raises(RncrfError, match=message) as raised:
        load_vectors(written(tmp_path, name, content))
    assert name in str(raised.value)


def test_vectors_that_are_missing_or_share_no_word_with_the_text_are_refused(tmp_path):
    with pytest.raises(RncrfError, match="There are no vectors at"):
        load_vectors(str(tmp_path / "absent.txt"))
    with pytest.raises(RncrfError, match="none of the text's words"):
        load_vectors(written(tmp_path, "v.txt", FILES["glove.txt"]), ["keyboard"])


def test_gensim_reads_what_is_saved(tmp_path):
    from gensim.models import KeyedVectors

    matrix = np.random.default_rng(0).normal(size=(3, 7)).astype(np.float32)
    save_vectors(Vectors(tuple(TABLE), matrix), tmp_path / "v.txt")
    keyed = KeyedVectors.load_word2vec_format(tmp_path / "v.txt")
    assert keyed.index_to_key == list(TABLE)
    np.testing.assert_allclose(keyed.vectors, matrix, rtol=1e-5)


@pytest.mark.parametrize("skip_gram", [True, False])
def test_training_brings_together_the_words_of_a_topic(skip_gram):
    choose = random.Random(0)
    topics = [[f"{topic}{number}" for number in range(40)] for topic in ("food", "part")]
    text = [choose.choices(topics[index % 2], k=8) for index in range(2000)]
    vectors = train_vectors(text, dimension=12, skip_gram=skip_gram)
    unit = vectors.matrix / np.linalg.norm(vectors.matrix, axis=1, keepdims=True)
    nearest = (unit @ unit.T - 2 * np.eye(len(unit))).argmax(axis=1)
    assert [vectors.words[row][:4] for row in nearest] == [word[:4] for word in vectors.words]
    again = train_vectors(text, dimension=12, skip_gram=skip_gram)
    np.testing.assert_array_equal(again.matrix, vectors.matrix)


def test_too_little_text_is_refused():
    with pytest.raises(RncrfError, match="Of 3 words of text"):
        train_vectors([["cold", "soup", "again"]])
