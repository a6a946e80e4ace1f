"""The SemEval corpora with the opinion terms of the RNCRF paper's authors: fetch and read them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Final

from rncrf.datasets.sources import SOURCES
from rncrf.errors import RncrfError, UnavailableError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.opinion_lists import attach_opinions
from rncrf.formats.reading import read_sentences
from rncrf.system.downloads import Checksum, DownloadError, download
from rncrf.system.progress import Progress, silent
from rncrf.text.sentences import Sentence

LEXICON: Final = "lexicon"
LEXICON_FILE: Final = "opinion-lexicon.txt"
LEXICON_CREDIT: Final = "Hu and Liu (2004), as shipped with RINANTE (Dai and Song, 2019)."

_XML: Final = ReadOptions(format="semeval")


@dataclass(frozen=True, slots=True)
class Split:
    """Places in the data folder."""

    sentences: str
    opinions: str
    first_release: str | None = None
    """The XML whose order the opinion list follows, where that is not `sentences`."""

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.sentences, self.opinions, self.first_release)))


@dataclass(frozen=True, slots=True)
class Dataset:
    title: str
    credit: str
    splits: Mapping[str, Split]

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(file for split in self.splits.values() for file in split.files)


def _semeval_2014(domain: str) -> Dataset:
    stem = f"semeval14/{domain}"
    return Dataset(
        f"SemEval-2014 {domain}",
        "Sentences and aspects: SemEval-2014 Task 4 (Pontiki et al., 2014). "
        "Opinion terms: Wang et al. (2016).",
        {
            "train": Split(
                f"{stem}-train.xml", f"{stem}-train-v1.opinions.txt", f"{stem}-train-v1.xml"
            ),
            "test": Split(f"{stem}-test.xml", f"{stem}-test.opinions.txt"),
        },
    )


CORPORA: Final = {
    "res14": _semeval_2014("restaurants"),
    "lap14": _semeval_2014("laptops"),
    "res15": Dataset(
        "SemEval-2015 restaurants",
        "Sentences and aspects: SemEval-2015 Task 12 (Pontiki et al., 2015). "
        "Opinion terms: Wang et al. (2017).",
        {
            split: Split(
                f"semeval15/restaurants-{split}.xml", f"semeval15/restaurants-{split}.opinions.txt"
            )
            for split in ("train", "test")
        },
    ),
}


def fetch(names: Iterable[str], folder: Path, progress: Progress = silent) -> list[Path]:
    """Download what the folder lacks of these corpora, or of `LEXICON`. Return all their files."""
    wanted = {
        file: name
        for name in names
        for file in ((LEXICON_FILE,) if name == LEXICON else _corpus(name).files)
    }
    missing = [file for file in wanted if not _checksum(file).matches(folder / file)]
    for number, file in enumerate(missing, 1):
        stage = f"Downloading {file}, file {number} of {len(missing)}"
        try:
            download(SOURCES[file].url, folder / file, _checksum(file), stage, progress)
        except DownloadError as error:
            raise UnavailableError(
                f"{file} could not be downloaded ({error}). {_by_hand(wanted[file], file, folder)}"
            ) from error
    return [folder / file for file in wanted]


def read_corpus(
    folder: Path, corpus: str, split: str, *, opinions: bool, report: Report | None = None
) -> list[Sentence]:
    """Return a split with its aspects and, with `opinions`, the authors' opinion terms too."""
    splits = _corpus(corpus).splits
    if split not in splits:
        raise RncrfError(f'{corpus} has no split "{split}". Choose from {", ".join(splits)}.')
    files, report = splits[split], report or Report()

    def fetched(file: str) -> Path:
        if not _checksum(file).matches(folder / file):
            raise RncrfError(
                f"{folder / file} is missing or has been changed. "
                f"`rncrf fetch {corpus} --to FOLDER` downloads it."
            )
        return folder / file

    sentences = list(read_sentences(fetched(files.sentences), _XML, report))
    if not opinions:
        return sentences
    listed = sentences
    if files.first_release is not None:
        # The second release dropped three sentences, and corrected some texts and aspects.
        kept = {sentence.id: sentence for sentence in sentences}
        first = read_sentences(fetched(files.first_release), _XML)
        listed = [kept.get(sentence.id, sentence) for sentence in first]
    by_id = {each.id: each for each in attach_opinions(listed, fetched(files.opinions), report)}
    return [by_id[sentence.id] for sentence in sentences]


def _corpus(name: str) -> Dataset:
    if name not in CORPORA:
        raise RncrfError(f'There is no corpus "{name}". Choose from {", ".join(CORPORA)}.')
    return CORPORA[name]


def _checksum(file: str) -> Checksum:
    return Checksum("sha256", (SOURCES[file].sha256,))


def _by_hand(name: str, file: str, folder: Path) -> str:
    """Say which file to bring from a computer that has a network."""
    training = None if name == LEXICON else CORPORA[name].splits["train"].sentences
    if training is None or _checksum(training).matches(folder / training):
        return f"Try again, or get {SOURCES[file].url} elsewhere and save it as {folder / file}."
    source = SOURCES[training]
    return (
        f"Get {PurePosixPath(source.path).name} elsewhere, from {source.url}, and upload it on "
        "the Data screen or give it to `rncrf import`."
    )
