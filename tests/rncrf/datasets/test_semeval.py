import csv
import json
import shutil

import pytest
from click.testing import CliRunner

from annotation.cli.main import cli
from annotation.projects.catalogue import project_named, status
from rncrf.datasets.semeval import CORPORA, LEXICON, fetch, read_corpus
from rncrf.errors import RncrfError, UnavailableError
from rncrf.formats.files.report import Report
from rncrf.text.labels import ASPECT, LABELS
from tests.rncrf.loopback import dead_address, serving


@pytest.fixture
def addresses(shared_data):
    with (shared_data / "sources.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return {row["file"]: f"{row['repository']}/{row['commit']}/{row['path']}" for row in rows}


@pytest.fixture
def host(shared_data, addresses, monkeypatch):
    files = {address: (shared_data / file).read_bytes() for file, address in addresses.items()}
    with serving(files) as host:
        monkeypatch.setenv("RNCRF_DATA_URL", host.url)
        yield host


@pytest.fixture
def no_network(monkeypatch):
    with dead_address() as url:
        monkeypatch.setenv("RNCRF_DATA_URL", url)
        yield


def test_every_file_comes_from_its_pinned_address(host, addresses, shared_data, tmp_path):
    paths = fetch([*CORPORA, LEXICON], tmp_path)
    assert sorted(host.asked) == sorted(addresses.values())
    assert sorted(paths) == sorted(path for path in tmp_path.rglob("*") if path.is_file())
    for file in addresses:
        assert (tmp_path / file).read_bytes() == (shared_data / file).read_bytes()


def test_only_missing_or_changed_files_are_fetched_again(host, addresses, tmp_path):
    fetch(["res15"], tmp_path)
    (tmp_path / "semeval15/restaurants-test.xml").write_text("edited")
    host.asked.clear()
    fetch(["res15"], tmp_path)
    assert host.asked == [addresses["semeval15/restaurants-test.xml"]]


def test_a_file_with_the_wrong_checksum_is_not_kept(host, addresses, tmp_path):
    host.files[addresses["semeval15/restaurants-test.xml"]] += b" "
    with pytest.raises(UnavailableError, match=r"wrong checksum.*save it as .*restaurants-test"):
        fetch(["res15"], tmp_path)
    assert not (tmp_path / "semeval15/restaurants-test.xml").exists()


@pytest.mark.usefixtures("no_network")
def test_with_no_network_the_message_says_which_file_to_upload(tmp_path):
    result = CliRunner().invoke(cli, ["fetch", "res14", "--to", str(tmp_path / "data")])
    assert result.exit_code == 1
    assert "Get Restaurants_Train_v2.xml elsewhere" in result.stderr
    assert "upload it" in result.stderr
    assert result.stderr.count("\n") == 1


@pytest.mark.usefixtures("no_network")
def test_files_put_in_place_by_hand_need_no_network(shared_data, tmp_path):
    shutil.copytree(shared_data / "semeval15", tmp_path / "semeval15")
    assert len(fetch(["res15"], tmp_path)) == 4


@pytest.mark.usefixtures("host")
def test_the_command_lists_the_files_and_shows_the_credit(tmp_path):
    result = CliRunner().invoke(cli, ["fetch", "--workspace", str(tmp_path)])
    assert sorted(result.stdout.splitlines()) == sorted(map(str, tmp_path.rglob("*.[xt][mx][lt]")))
    assert len(result.stdout.splitlines()) == 15
    for name in ("Pontiki et al., 2014", "Pontiki et al., 2015", "Wang et al.", "Hu and Liu"):
        assert name in result.stderr


@pytest.mark.usefixtures("host")
def test_fetching_into_a_project_gives_only_its_test_split_the_opinions(workspace, monkeypatch):
    monkeypatch.setenv("RNCRF_PARSER", "none")
    place = ["--project", "p", "--workspace", str(workspace.folder)]
    result = CliRunner().invoke(cli, ["fetch", "res15", *place])
    assert result.stdout == '"p" has 1,315 training and 685 test sentences.\n'
    assert "Pontiki et al., 2015" in result.stderr
    state = status(workspace, project_named(workspace, "p").id)
    assert state.train.labelled == {"ASPECT": 1315, "OPINION": 0}
    assert state.test.complete > 300
    assert "takes one of" in CliRunner().invoke(cli, ["fetch", *place]).stderr


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize("corpus", CORPORA)
def test_a_corpus_equals_the_gold_file(shared_data, corpus, split):
    with (shared_data / f"gold/{corpus}-{split}.jsonl").open(encoding="utf-8") as lines:
        gold = [json.loads(line) for line in lines]
    sentences = read_corpus(shared_data, corpus, split, opinions=True, report=Report())
    for sentence, row in zip(sentences, gold, strict=True):
        assert (sentence.id, sentence.text) == (row["id"], row["text"])
        assert sentence.labels.covers == set(row.get("covers", LABELS))
        # The gold files keep the polarities of opinions only.
        assert [
            (*span.identity, None if span.label == ASPECT else span.polarity)
            for span in sentence.labels.spans
        ] == [(s["start"], s["end"], s["label"], s.get("polarity")) for s in row["spans"]]


def test_without_the_lists_opinions_are_not_labelled_rather_than_absent(shared_data):
    sentences = read_corpus(shared_data, "res14", "test", opinions=False)
    assert {sentence.labels.covers for sentence in sentences} == {frozenset({ASPECT})}


@pytest.mark.parametrize(
    ("corpus", "split", "message"),
    [("res14", "test", "rncrf fetch res14"), ("res16", "test", "lap14"), ("res14", "dev", "train")],
)
def test_what_cannot_be_read_gets_the_remedy(tmp_path, corpus, split, message):
    with pytest.raises(RncrfError, match=message):
        read_corpus(tmp_path, corpus, split, opinions=False)
