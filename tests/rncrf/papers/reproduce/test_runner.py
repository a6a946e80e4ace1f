import json
import statistics
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest

from rncrf.errors import RncrfError
from rncrf.metrics.scoring import score
from rncrf.papers.reproduce import materials as materials_module
from rncrf.papers.reproduce.experiment import Experiment, System
from rncrf.papers.reproduce.markdown import as_markdown
from rncrf.papers.reproduce.materials import Materials
from rncrf.papers.reproduce.report import write_report
from rncrf.papers.reproduce.runner import carry_out, plan
from rncrf.papers.reproduce.tables import gather
from rncrf.text.labels import ASPECT, OPINION, Span
from rncrf.text.sentences import text_identity

pytestmark = pytest.mark.slow

COLUMN = ("res14", ASPECT)


def nouns(trial):
    """Every noun is an aspect, but each seed forgets ten more sentences."""
    return [
        [Span(token.start, token.end, ASPECT) for token in sentence.tokens if token.pos == "NOUN"]
        if index >= 10 * trial.seed
        else []
        for index, sentence in enumerate(trial.test)
    ]


def nothing(trial):
    return [[] for _ in trial.test]


def watched(trials, trial):
    trials.append(trial)
    return nouns(trial)


def table_of(*systems, **more):
    return Experiment("table", "A table", ("res14",), systems, **more)


def run(materials, *experiments, **options):
    planned = plan(materials, experiments, **options)
    assert carry_out(planned) == []
    return gather(planned)


def test_a_cell_holds_the_mean_and_spread_of_the_seeds_beside_the_papers_figure(materials, sample):
    trials = []
    system = System("Nouns", partial(watched, trials), published={COLUMN: 77.0})
    tables = run(materials, table_of(system))
    gold = [sentence.labels for sentence in sample["test"]]
    f1s = [score(gold, nouns(trial))[ASPECT].f1 for trial in trials]
    assert len(set(f1s)) == 3
    assert f"{statistics.mean(f1s):.2f} ± {statistics.stdev(f1s):.2f} (77.00)" in as_markdown(
        tables
    )


def test_a_system_sees_no_test_label_and_only_its_own_training_labels(materials):
    trials = []
    system = System("Aspects", partial(watched, trials), labels=frozenset({ASPECT}), seeded=False)
    run(materials, table_of(system))
    (trial,) = trials
    assert not any(sentence.labels.spans or sentence.labels.covers for sentence in trial.test)
    assert {span.label for each in trial.train for span in each.labels.spans} == {ASPECT}


def test_the_development_split_divides_the_training_set_and_keeps_groups_together(
    materials, sample, monkeypatch
):
    doubled = sample["all"] + [replace(each, text=each.text + " ") for each in sample["all"]]
    monkeypatch.setattr(materials_module, "read_corpus", lambda *place, opinions: doubled)
    kept, held_out = materials.split("res14", "development")
    assert len(kept) + len(held_out) == len(doubled)
    assert 0.1 < len(held_out) / len(doubled) < 0.3
    assert {text_identity(each.text) for each in kept}.isdisjoint(
        text_identity(each.text) for each in held_out
    )
    assert {each.review_id for each in kept}.isdisjoint(each.review_id for each in held_out)


def test_an_interrupted_command_goes_on_where_it_stopped(materials):
    seeds = []

    def interrupted_once(trial):
        seeds.append(trial.seed)
        if seeds == [0, 1]:
            raise KeyboardInterrupt
        return nouns(trial)

    experiment = table_of(System("Nouns", interrupted_once))
    with pytest.raises(KeyboardInterrupt):
        run(materials, experiment)
    assert "[1/3]" in as_markdown(gather(plan(materials, [experiment])))
    resumed = run(materials, experiment)
    assert seeds == [0, 1, 1, 2]
    whole = run(replace(materials, out=materials.out / "again"), table_of(System("Nouns", nouns)))
    assert resumed[0].rows == whole[0].rows


def test_experiments_share_the_runs_of_a_system(materials):
    trials = []
    experiment = table_of(System("Nouns", partial(watched, trials)))
    first, second = run(materials, experiment, replace(experiment, name="other"))
    assert len(trials) == 3
    assert first.rows == second.rows


def test_a_result_is_not_reused_after_its_settings_vectors_trees_or_split_change(materials):
    system = System("Nouns", nouns, recipe="a", takes_vectors=True)
    run(materials, table_of(system), seeds=[0])

    def pending(materials, experiment):
        return len(plan(materials, [experiment], seeds=[0]).pending())

    assert pending(materials, table_of(system)) == 0
    assert pending(materials, table_of(replace(system, recipe="b"))) == 1
    assert pending(materials, table_of(system, split="development")) == 1
    assert pending(replace(materials, parser="none"), table_of(system)) == 1
    (materials.data / "vectors" / "res14.w2v.txt").write_text("the 1 2\n")
    assert pending(materials, table_of(system)) == 1


def test_sentences_are_parsed_once(materials, monkeypatch):
    parsed = materials.corpus("res14", "train")
    monkeypatch.delattr(Materials, "load_parser")
    assert replace(materials, device="another process").corpus("res14", "train") == parsed


def test_a_cache_entry_whose_making_failed_is_made_again(materials):
    def fail(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        materials.cached("entry", fail)
    assert materials.cached("entry", lambda path: path.write_text("whole")).read_text() == "whole"


def test_a_failed_run_is_named_and_does_not_stop_the_rest(materials):
    needy = System("Needy", lambda trial: trial.materials.unlabelled("res14"), seeded=False)
    planned = plan(materials, [table_of(needy, System("Nouns", nouns))])
    (failure,) = carry_out(planned)
    assert str(failure.run) == "Needy on res14, seed 0"
    assert "yelp.txt is missing" in failure.message
    assert [len(row.cells[COLUMN].f1s) for row in gather(planned)[0].rows] == [0, 3]


def test_a_damaged_result_is_named(materials):
    experiment = table_of(System("Nouns", nouns, seeded=False))
    run(materials, experiment)
    (path,) = materials.out.glob("results/*/*.json")
    path.write_text(path.read_text()[:100])
    with pytest.raises(RncrfError, match="is damaged"):
        run(materials, experiment)


def test_each_seed_is_tested_against_a_system_that_has_one_run(materials):
    systems = System("Nouns", nouns, takes_vectors=True), System("None", nothing, seeded=False)
    (table,) = run(materials, table_of(*systems, comparisons=(("Nouns", "None"),)))
    (contest,) = table.contests
    assert contest.gaps[COLUMN].points == pytest.approx(table.rows[0].cells[COLUMN].mean)
    assert contest.gaps[COLUMN].p_values == (1 / 10_001,) * 3
    assert contest.gaps["res14", OPINION].p_values == (1, 1, 1)


def test_the_report_is_one_file_that_loads_nothing_and_keeps_names_as_text(materials, tmp_path):
    system = System("<script>alert(1)</script>", nouns, published={COLUMN: 77.0})
    curve = [System(f"Size {size}", nouns, position=size) for size in (25, 50)]
    sweep = replace(table_of(*curve, axis="Dimensions"), name="sweep")
    tables = run(materials, table_of(system), sweep)
    write_report(tables, "conllu", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert tables[0].rows[0].cells[COLUMN].ours in page
    assert page.count("<svg") == 2
    assert all(f">{text}</text>" in page for text in ("the paper", "Dimensions"))
    assert not any(sign in page for sign in ("<script", "src=", "href="))


def test_runs_in_other_processes_score_as_the_reference_scorer_does(shared_data, tmp_path):
    def long_words(trial):
        return [
            [
                Span(token.start, token.end, label)
                for token in sentence.tokens
                if token.end - token.start == length
            ]
            for sentence, length, label in zip(
                trial.test, [7 + trial.seed] * 800, [ASPECT, OPINION] * 400, strict=True
            )
        ]

    planned = plan(
        Materials(shared_data, tmp_path, "none"),
        [table_of(System("Long", long_words))],
        seeds=[0, 1],
    )
    assert carry_out(planned, jobs=2) == []

    gold = shared_data / "gold" / "res14-test.jsonl"
    ids = [json.loads(line)["id"] for line in gold.read_text(encoding="utf-8").splitlines()]
    predictions = json.loads(planned.runs["table"][1].path.read_bytes())["predictions"]
    with (tmp_path / "predicted.jsonl").open("w") as out:
        for id_, spans in zip(ids, predictions, strict=True):
            named = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
            print(json.dumps({"id": id_, "spans": named}), file=out)
    scorer = [sys.executable, shared_data.parent / "tools" / "score.py", gold, out.name]
    expected = json.loads(subprocess.check_output(scorer))
    for (_, label), cell in gather(planned)[0].rows[0].cells.items():
        assert round(cell.f1s[1], 2) == expected[label]["f1"] > 0
