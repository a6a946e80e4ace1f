from dataclasses import replace
from itertools import islice

import pytest

from rncrf.active import simulation, study
from rncrf.active.curves import MeanPoint, findings, stays_from, summarise, table
from rncrf.active.learner import Learner
from rncrf.active.simulation import Filled, Point, gold_corpus, replay
from rncrf.active.stopping import Stability
from rncrf.active.strategies import DEFAULT_STRATEGY
from rncrf.active.study import Plan, read_study, run_study
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, BOTH, OPINION
from tests.rncrf.active.made_up import QUICK, reviews

LEARNER = Learner(QUICK, "none")
GOLD = reviews(260)
CORPUS = gold_corpus(GOLD[:220], GOLD[220:], "none")
SHORT = Plan(seeds=2, up_to=4)


@pytest.mark.parametrize(("mode", "given"), [("from-nothing", set()), ("aspects-given", {ASPECT})])
def test_a_replay_shows_the_loop_only_what_was_asked_for_and_counts_it(mode, given, monkeypatch):
    pools, picked, taught = [], [], []
    rank, retrain = simulation.rank, Learner.retrain

    def watched_rank(pool, *arguments, **options):
        pools.append(pool)
        picks = rank(pool, *arguments, **options)
        picked.extend((pool[pick.index].text, pick.assessment) for pick in picks)
        return picks

    def watched_retrain(learner, labelled, *arguments, **options):
        taught.append(labelled)
        return retrain(learner, labelled, *arguments, **options)

    monkeypatch.setattr(simulation, "rank", watched_rank)
    monkeypatch.setattr(Learner, "retrain", watched_retrain)
    options = {"mode": mode, "strategy": DEFAULT_STRATEGY, "batch": 8}
    events = replay(CORPUS, LEARNER, calibrate=False, **options)
    first, *_, last = islice((one for one in events if isinstance(one, Point)), 6)

    shown = [one.labels for pool in pools for one in pool]
    assert all(labels.covers == given >= {s.label for s in labels.spans} for labels in shown)
    complete = [[one for one in labelled if one.labels.covers == BOTH] for labelled in taught]
    assert max(len(b) - len(a) for a, b in zip([[], *complete], complete, strict=False)) == 8
    assert {one.text for one in complete[-1]} <= {text for text, _ in picked}
    assert last.sentences == len(complete[-1])
    assert last.tokens == sum(len(one.tokens) for one in complete[-1])
    assert 0 <= last.tokens - 0.2 * CORPUS.tokens < 10
    # Without suggestions every span is a correction; good suggestions save most of them.
    asked = BOTH - given
    assert first.corrections == first.sentences * len(asked)
    assert last.corrections < 0.8 * last.sentences * len(asked)
    assert set(last.f1) == asked
    assert last.f1[OPINION] > 90


def test_the_filled_pool_is_scored_whole_and_ends_perfect(tmp_path):
    corpus = gold_corpus(GOLD[:100], GOLD[220:], "none")
    found = run_study(corpus, LEARNER, Plan(strategies=["random"], seeds=1, up_to=100), tmp_path)
    (run,) = found.runs
    # Before there is a model nothing is filled in: all is precise, and a tenth is recalled.
    tenth = pytest.approx(100 * 2 * 0.1 / 1.1)
    assert run.filled[10] == Filled(10, run.filled[10].tokens, dict.fromkeys(BOTH, tenth), None)
    finished = summarise(found, "from-nothing").curves[0].finished
    assert [each.percent for each in finished] == [0, 10, 25, 50, 75, 100]
    assert (finished[1].by_sentences, finished[-1].by_tokens) == (tenth, 100)
    assert abs(run.filled[70].forecast - run.filled[70].f1[OPINION]) < 2


def test_copies_of_test_sentences_leave_the_pool():
    shouted = replace(GOLD[0], text=GOLD[0].text.upper())
    assert gold_corpus(GOLD[:50], [shouted], "none").pool == GOLD[1:50]


def test_without_a_test_split_a_fifth_is_held_out():
    corpus = gold_corpus(GOLD[:100], [], "none")
    assert (len(corpus.pool), len(corpus.test)) == (80, 20)
    assert len({one.text for one in [*corpus.pool, *corpus.test]}) == 100


def test_a_file_with_aspects_alone_is_simulated_from_nothing_only():
    corpus = gold_corpus([replace(s, labels=s.labels.only([ASPECT])) for s in GOLD], [], "none")
    assert corpus.asked("from-nothing") == {ASPECT}
    with pytest.raises(RncrfError, match="Simulate with no labels given"):
        corpus.asked("aspects-given")


def test_too_few_labels_are_refused_in_plain_words():
    with pytest.raises(RncrfError, match="at least 20 sentences"):
        gold_corpus(GOLD[:22], [], "none")


@pytest.mark.parametrize(
    "wrong", [{"strategies": []}, {"strategies": ["x"]}, {"seeds": 0}, {"up_to": 101}, {"mode": ""}]
)
def test_a_plan_that_cannot_run_is_refused(wrong):
    with pytest.raises(RncrfError):
        Plan(**wrong)


def test_an_interrupted_study_resumes_and_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    whole = run_study(CORPUS, LEARNER, SHORT, tmp_path / "whole")

    def interrupt(stage, share):
        if "seed 2" in stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_study(CORPUS, replace(LEARNER, progress=interrupt), SHORT, tmp_path / "broken")
    seeds = []
    monkeypatch.setattr(study, "replay", lambda *a, **k: seeds.append(a[1].seed) or replay(*a, **k))
    resumed = run_study(CORPUS, LEARNER, SHORT, tmp_path / "broken")
    assert seeds == [1, 1]
    assert (resumed.runs, resumed.full_data) == (whole.runs, whole.full_data)

    summary = summarise(resumed, "from-nothing")
    one, other = (sum(run.points[1].f1.values()) / 2 for run in whole.runs[2:])
    point = summary.curves[0].points[1]
    assert (summary.curves[0].strategy, point.percent, point.seeds) == ("random", 4, 2)
    assert point.f1 == pytest.approx((one + other) / 2)
    assert point.standard_error == pytest.approx(abs(one - other) / 2)
    assert "text alone" in summary.measure
    assert len(table(summary)) == 4
    assert findings(summary)[1] == (
        f"Random: It has {point.f1:.1f} after 4% of the tokens and {point.corrections:.0f} "
        "corrections, which is under 99% of that F1. Its corrections are 100% of the edits that "
        "marking from blank would take."
    )

    (resumed.folder / "full-0.json").write_text("{")
    with pytest.raises(RncrfError, match=r"full-0\.json is damaged"):
        read_study(resumed.folder)


def test_changed_labels_do_not_resume_old_runs(tmp_path):
    plan = Plan(strategies=["random"], seeds=1, up_to=2)
    edited = replace(GOLD[0], labels=replace(GOLD[0].labels, spans=()))
    before, after = (
        run_study(gold_corpus([first, *GOLD[1:50]], GOLD[220:], "none"), LEARNER, plan, tmp_path)
        for first in (GOLD[0], edited)
    )
    assert before.folder != after.folder


def test_a_level_is_reached_only_where_the_curve_stays_at_it():
    curve = [MeanPoint(n, 1, 0, 0, 0, f1, 0, None) for n, f1 in enumerate([70, 86, 84, 85, 87])]
    assert [stays_from(curve, level) for level in (80, 85, 88)] == [1, 3, None]


def test_the_advice_is_asked_after_every_retrain_and_its_first_stop_is_kept(tmp_path, monkeypatch):
    def stable_from_twelve(history, labels):
        change = 0 if history[-1].labelled[OPINION] >= 12 else 9
        return Stability(agreement=90, change=change, doubt_left=1, labelled=1000, earlier=750)

    monkeypatch.setattr(simulation, "stability", stable_from_twelve)
    plan = Plan(strategies=["random"], seeds=1, up_to=7)
    found = run_study(CORPUS, LEARNER, plan, tmp_path, batch=3)
    *before, last = found.runs[0].points
    assert [point.stop for point in before] == [None, None]
    assert 4 < last.stop.percent < 7
    summary = summarise(found, "from-nothing")
    (stop,) = summary.curves[0].stops
    assert stop.cost == pytest.approx(summary.full_data - sum(last.stop.f1.values()) / 2)
    assert "The advice to stop came in" in findings(summary)[1]
