"""Static word vectors: read from the usual formats, or trained on reviews."""

import gzip
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import compress
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from rncrf.errors import RncrfError, UnavailableError
from rncrf.system.atomic import written_whole
from rncrf.system.progress import Progress, silent
from rncrf.text.sentences import Sentence
from rncrf.text.tokenising import tokenize

SPACY_PREFIX: Final = "spacy:"
WORDS_FILE: Final = "words.txt"
_WORDS_OF_PRACTICE: Final = 5_000_000
_START_LENGTH: Final = 3.0
"""About the length that word2vec's own vectors reach."""
_FORMATS: Final = (
    "Vectors are a word2vec or GloVe text file, a word2vec .bin file, a folder written by "
    "`rncrf embed`, or a spaCy pipeline as spacy:NAME_OR_FOLDER."
)

_Entry = tuple[str, NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class Vectors:
    """Distinct words, and their vectors as the rows of (words, dimension)."""

    words: tuple[str, ...]
    matrix: NDArray[np.float32]

    @property
    def dimension(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def row_of(self, word: str) -> int | None:
        """Return the row of the word as it is written, else of its lower case."""
        return self.rows.get(word, self.rows.get(word.lower()))


def load_vectors(source: str, words: Iterable[str] | None = None, *, first: int = 0) -> Vectors:
    """Read vectors, in the source's order. A word that it repeats keeps its first vector.

    With `words`, keep only those, their lower case, and the `first` of the source.
    """
    wanted = None if words is None else {form for word in words for form in (word, word.lower())}
    kept: dict[str, NDArray[np.float32]] = {}

    def is_wanted(word: str) -> bool:
        return wanted is None or word in wanted or len(kept) < first

    path = vectors_file(source)
    if path is None:
        entries = _spacy_entries(source.removeprefix(SPACY_PREFIX))
    elif path.name.removesuffix(".gz").endswith(".bin"):
        entries = _binary_entries(path)
    else:
        entries = _text_entries(path, is_wanted)
    for word, vector in entries:
        if is_wanted(word):
            kept.setdefault(word, vector)

    if not kept:
        lacking = "no vectors" if wanted is None else "a vector for none of the text's words"
        raise RncrfError(f"{source} has {lacking}. {_FORMATS}")
    vectors = Vectors(tuple(kept), np.array(list(kept.values()), dtype=np.float32))
    finite = np.isfinite(vectors.matrix).all(axis=1)
    if not finite.all():
        word = vectors.words[int(finite.argmin())]
        raise RncrfError(f'{source}: the vector of "{word}" is not finite. Train them again.')
    return vectors


def vectors_file(source: str) -> Path | None:
    """Return the file that holds the source's vectors, or None for a spaCy pipeline."""
    path = Path(source).expanduser()
    if source.startswith(SPACY_PREFIX) or (path / "config.cfg").is_file():
        return None
    if path.is_dir():
        path /= WORDS_FILE
    if not path.is_file():
        raise RncrfError(f"There are no vectors at {path}. {_FORMATS}")
    return path


def save_vectors(vectors: Vectors, path: Path) -> None:
    """Write word2vec text, whole or not at all."""
    numbers = " ".join(["%.6g"] * vectors.dimension)
    with written_whole(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as out:
        out.write(f"{len(vectors.words)} {vectors.dimension}\n")
        for word, vector in zip(vectors.words, vectors.matrix, strict=True):
            out.write(f"{word} {numbers % tuple(vector.tolist())}\n")


def require_gensim() -> None:
    """gensim has no wheels from Python 3.14 on, and is not installed there."""
    if find_spec("gensim") is None:
        raise UnavailableError(
            "Training word2vec vectors and reading .bin vectors need gensim, which needs "
            "Python 3.13 or earlier. Vectors in text files work without it."
        )


def _text_entries(path: Path, is_wanted: Callable[[str], bool]) -> Iterator[_Entry]:
    """Stream word2vec or GloVe text, which differ only in a first line of two counts.

    gensim would convert and hold every row, which takes minutes and gigabytes for GloVe.
    """
    promised, dimension, count = None, 0, 0
    for number, line in enumerate(_lines(path), start=1):
        if not line:
            continue
        if not dimension:
            first = line.split(" ")
            if len(first) == 2 and all(map(str.isdecimal, first)):
                promised, dimension = int(first[0]), int(first[1])
                continue
            dimension = len(first) - 1
        count += 1
        if count > 1 and not is_wanted(line.partition(" ")[0]):
            continue
        # Splitting from the right keeps the few GloVe words that hold a space.
        word, *numbers = line.rsplit(" ", dimension)
        try:
            vector = np.array(numbers, dtype=np.float32)
        except ValueError:
            vector = np.empty(0, dtype=np.float32)
        is_too_long = " " in word and word.rpartition(" ")[2].lstrip("-")[:1].isdecimal()
        if not dimension or len(vector) != dimension or is_too_long:
            expected = f"{dimension} numbers" if promised or count > 1 else "its numbers"
            raise RncrfError(f"{path}, line {number}: expected a word and {expected}. {_FORMATS}")
        yield word, vector
    if promised is not None and count != promised:
        raise RncrfError(
            f"{path} holds {count:,} vectors, but its first line promises {promised:,}. "
            "Copy or download it again."
        )


def _lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="\n") as lines:
            for line in lines:
                yield line.rstrip(" \r\n")
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        raise RncrfError(f"{path} cannot be read as UTF-8 text ({error}). {_FORMATS}") from error


def _binary_entries(path: Path) -> Iterator[_Entry]:
    require_gensim()
    from gensim.models import KeyedVectors

    try:
        keyed = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=True)
    except (OSError, EOFError, ValueError, MemoryError, zlib.error) as error:
        raise RncrfError(f"{path} is not a whole word2vec binary file. {_FORMATS}") from error
    # gensim leaves an empty slot for each repeated word.
    return ((word, keyed.vectors[row]) for word, row in keyed.key_to_index.items() if word)


def _spacy_entries(name: str) -> Iterator[_Entry]:
    try:
        import spacy

        vocabulary = spacy.load(name, config={"nlp": {"pipeline": []}}).vocab
    except (ImportError, OSError) as error:
        raise UnavailableError(
            f'The spaCy pipeline "{name}" cannot be loaded. Install spaCy and the pipeline '
            "(`make spacy` installs en_core_web_md), or give its folder."
        ) from error
    table = np.asarray(vocabulary.vectors.data, dtype=np.float32)
    for key, row in vocabulary.vectors.key2row.items():
        word = vocabulary.strings[key]
        if word.split() == [word]:
            yield word, table[row]


def train_vectors(
    sentences: Iterable[Sequence[str]],
    *,
    dimension: int = 100,
    skip_gram: bool = True,
    window: int = 5,
    negatives: int = 5,
    minimum_count: int = 3,
    epochs: int | None = 5,
    seed: int = 0,
    threads: int = 1,
    start: Vectors | None = None,
    progress: Progress = silent,
) -> Vectors:
    """Train word2vec on lists of words, which are read once an epoch and once more to count.

    With `epochs=None`, less text gets more of them. The seed fixes the result with one thread.
    With `start`, words begin from those vectors, whose size and other words the result has too.
    """
    require_gensim()
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):  # type: ignore[misc]
        done = 0

        def on_epoch_begin(self, model: Word2Vec) -> None:
            progress("Training word vectors", self.done / model.epochs)
            self.done += 1

    model = Word2Vec(
        vector_size=start.dimension if start else dimension,
        sg=int(skip_gram),
        window=window,
        negative=negatives,
        min_count=minimum_count,
        seed=seed,
        workers=threads,
    )
    progress("Counting words", None)
    model.build_vocab(sentences)
    if len(model.wv) < 2:
        raise RncrfError(
            f"Of {model.corpus_total_words:,} words of text, fewer than two occur "
            f"{minimum_count} times. Give more text, or lower the minimum count."
        )
    epochs = epochs or min(max(round(_WORDS_OF_PRACTICE / model.corpus_total_words), 3), 30)
    trained = Vectors(tuple(model.wv.index_to_key), model.wv.vectors)
    others = _begin_from(start, trained) if start else Vectors((), trained.matrix[:0])
    model.train(sentences, total_examples=model.corpus_count, epochs=epochs, callbacks=[Reporter()])
    return Vectors(trained.words + others.words, np.concatenate([trained.matrix, others.matrix]))


def _begin_from(start: Vectors, untrained: Vectors) -> Vectors:
    """Copy in the vectors of the words that both have, and return those of the rest."""
    matrix = start.matrix * (_START_LENGTH / np.linalg.norm(start.matrix, axis=1).mean())
    for word in start.rows.keys() & untrained.rows.keys():
        untrained.matrix[untrained.rows[word]] = matrix[start.rows[word]]
    rest = [word not in untrained.rows for word in start.words]
    return Vectors(tuple(compress(start.words, rest)), matrix[rest])


def train_on_sentences(
    sentences: Iterable[Sentence], *, progress: Progress = silent, **options: Any
) -> Vectors:
    """Train on lower-cased words, with `train_vectors`' options. The text is read once, to disk."""
    require_gensim()
    from gensim.models.word2vec import LineSentence

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text.txt")
        with path.open("w", encoding="utf-8") as out:
            for count, sentence in enumerate(sentences):
                if count % 1000 == 0:
                    progress(f"Reading sentences ({count:,})", None)
                tokenised = replace(sentence, tokens=sentence.tokens or tokenize(sentence.text))
                out.write(" ".join(tokenised.words).lower() + "\n")
        return train_vectors(LineSentence(str(path)), progress=progress, **options)
