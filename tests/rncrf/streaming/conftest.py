import pytest

from rncrf.datasets.sample import SAMPLE_FILES
from rncrf.formats.reading import read_sentences
from rncrf.model.settings import preset_settings
from rncrf.parsers.loading import load_parser
from rncrf.streaming import runners

SEED, UNLABELLED, TEST = (path for path, _ in SAMPLE_FILES)


@pytest.fixture(scope="session")
def model():
    from rncrf.model.training.training import train

    sentences = load_parser("none").parse(list(read_sentences(SEED)))
    return train(sentences, preset_settings("offline"), parser="none")


@pytest.fixture
def model_folder(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def reviews(tmp_path, monkeypatch):
    """250 sentences with no ids, which make 16 chunks."""
    monkeypatch.setattr(runners, "CHUNK_SENTENCES", 16)
    path = tmp_path / "reviews.txt"
    path.write_text("\n".join(each.text for each in read_sentences(UNLABELLED)), encoding="utf-8")
    return path


def at_share(wanted, action):
    """Return a progress function that acts once, when that share is done."""
    waiting = [action]

    def progress(stage, share):
        if waiting and share is not None and share >= wanted:
            waiting.pop()()

    return progress


def interrupt():
    raise KeyboardInterrupt


def run(*arguments, **options):
    from click.testing import CliRunner

    from annotation.cli.main import cli

    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False, **options)
