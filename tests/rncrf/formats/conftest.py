import pytest

from rncrf.formats.files.report import Report
from rncrf.formats.files.source import NamedFile, ReadOptions
from rncrf.formats.outline import Outline
from rncrf.formats.reading import Reader, read_sentences


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save, report):
    def read(name, content, **options):
        return list(read_sentences(save(name, content), ReadOptions(**options), report))

    return read


@pytest.fixture
def outline_of(save):
    return lambda name, content: Outline(
        Reader(NamedFile(save(name, content), name), ReadOptions())
    )
