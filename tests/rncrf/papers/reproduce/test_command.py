import json

import pytest
from click.testing import CliRunner

from annotation.cli.main import cli

pytestmark = pytest.mark.slow


@pytest.fixture
def sample(sample):
    return sample | {"train": sample["train"][:60]}


@pytest.fixture
def reproduce(materials):
    place = ["--data", str(materials.data), "-o", str(materials.out), "--parser", "conllu"]
    return lambda line: CliRunner().invoke(cli, ["reproduce", *place, *line.split()])


def test_every_system_of_the_rncrf_paper_learns_and_stands_beside_its_figure(reproduce, materials):
    line = "rncrf-comparison rncrf-components --dataset res14 --seeds 1"
    assert "not run (84.93)" in reproduce(f"{line} --report-only").stdout
    result = reproduce(line)
    assert result.exit_code == 0, result.output
    assert "not run" not in result.stdout
    assert "(84.93)" in (materials.out / "report.html").read_text(encoding="utf-8")

    stored = [json.loads(path.read_bytes()) for path in materials.out.glob("results/*/*.json")]
    assert len({run["recipe"] for run in stored}) == len(stored) == 13
    for run in stored:
        assert sum(hits for hits, _, _ in run["scores"]["ASPECT"]) > 0, run["system"]
        labels = {label for spans in run["predictions"] for _, _, label in spans}
        assert ("OPINION" not in labels) == ("-O" in run["system"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("table-9", "Choose from: rncrf-comparison"),
        ("rncrf-comparison --system W+L", 'no system "W+L" here'),
        ("rncrf-comparison --dataset res15", "Choose from: res14, lap14"),
        ("rncrf-comparison --vectors absent.txt", "no vectors at absent.txt"),
        ("wdemb-features --system W --dataset res14", "yelp.txt is missing"),
    ],
)
def test_a_mistake_is_one_message(reproduce, line, message):
    result = reproduce(line)
    assert result.exit_code == 1
    assert message in result.stderr


def test_without_the_extra_it_names_it_before_any_work(reproduce, monkeypatch):
    monkeypatch.setattr("rncrf.papers.reproduce.report.find_spec", lambda name: None)
    monkeypatch.setattr("rncrf.papers.reproduce.runner.plan", None)
    result = reproduce("rncrf-comparison")
    assert (result.exit_code, 'pip install -e ".[papers]"' in result.stderr) == (1, True)
