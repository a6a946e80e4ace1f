from dataclasses import replace

import pytest

from annotation import project_state as state
from annotation.project_state import Learning
from db.records import ModelVersion, Ranking
from rncrf.errors import RncrfError
from rncrf.text.labels import BOTH, OPINION

MODEL = ModelVersion("folder", "default", False, 40, 0, 40, 600, BOTH, False, 1.0, {}, 0.0)
RANKING = Ranking(1, None, 0, 100, None)


@pytest.fixture
def at(project):
    """The project with some counters or settings changed."""

    def changed(start_from="none", retrain_every=20, strategy=None, **counters):
        settings = replace(
            project.settings, start_from=start_from, retrain_every=retrain_every, strategy=strategy
        )
        counters = {"last_sentence": 100, "last_parsed": 100, **counters}
        return replace(project, settings=settings, **counters)

    return changed


def retrains(at, labels, **settings):
    """Label one sentence at a time, and return the counts at which a retrain was due."""
    found = [0]
    for count in range(1, labels + 1):
        project = at(label_revision=count, attempted_revision=found[-1], **settings)
        if state.retrain_is_due(Learning(project, None, None, count, {})):
            found.append(count)
    return found[1:]


def test_retrains_come_sooner_at_first_only_with_a_base(at):
    assert retrains(at, 60, start_from="starter") == [5, 10, 20, 40, 60]
    assert retrains(at, 60) == retrains(at, 60, start_from=None) == [20, 40, 60]
    assert retrains(at, 7, start_from="starter", retrain_every=3) == [3, 6]
    assert retrains(at, 60, start_from="starter", retrain_every=0) == []


@pytest.mark.parametrize(
    ("examples", "labels", "due"), [(19, 22, False), (20, 22, True), (20, 20, False)]
)
def test_a_label_with_enough_examples_starts_one_retrain(at, examples, labels, due):
    project = at(label_revision=labels, attempted_revision=20)
    assert state.retrain_is_due(Learning(project, None, None, labels, {OPINION: examples})) == due


@pytest.mark.parametrize(
    ("change", "due", "warm"),
    [
        ({}, False, True),
        ({"parse_revision": 1}, True, False),
        ({"reset_revision": 41, "label_revision": 41}, True, False),
        ({"reset_revision": 41}, False, False),  # The labels have yet to be refreshed.
        ({"reset_revision": 40}, False, True),
    ],
)
def test_new_trees_or_withdrawn_labels_call_for_a_cold_fit(at, change, due, warm):
    project = at(**{"label_revision": 40, "attempted_revision": 40, **change})
    assert state.retrain_is_due(Learning(project, MODEL, None, 40, {})) == due
    assert state.may_start_warm(project, MODEL, None) == warm


def test_a_slow_presets_model_or_another_bases_is_no_parent(at):
    assert not state.may_start_warm(at(), replace(MODEL, preset="accurate"), None)
    assert not state.may_start_warm(at(), MODEL, "the starter")


@pytest.mark.parametrize(
    ("saw", "trees", "activated"), [(40, 0, True), (39, 0, False), (51, 0, False), (45, 1, False)]
)
def test_a_model_never_replaces_one_that_saw_newer_labels(at, saw, trees, activated):
    new = replace(MODEL, label_revision=saw, parse_revision=trees)
    assert state.may_become_active(at(label_revision=50), new, MODEL) == activated


def test_a_ranking_is_behind_new_sentences_trees_or_strategies(at):
    assert not state.ranking_is_behind(at(), RANKING)
    assert not state.ranking_is_behind(at(last_parsed=0), None)
    assert state.ranking_is_behind(at(), replace(RANKING, partial=True))
    for project in (at(last_parsed=101), at(parse_revision=1), at(strategy="margin")):
        assert state.ranking_is_behind(project, RANKING)


def test_a_base_ranks_before_a_retrain_only_while_the_queue_has_no_suggestions(at):
    def first(project, ranking):
        return state.base_should_rank_first(Learning(project, None, ranking, 0, {}))

    assert first(at("starter"), None)
    assert first(at("starter", parse_revision=1), RANKING)
    assert not first(at("starter"), RANKING)
    assert not first(at("none"), None)


def test_a_new_project_starts_from_the_starter_unless_the_environment_says_none(monkeypatch):
    assert state.first_base() == "none"
    monkeypatch.delenv("RNCRF_START_FROM")
    assert state.first_base() == "starter"
    monkeypatch.setenv("RNCRF_START_FROM", "hotels")
    with pytest.raises(RncrfError, match='"hotels"'):
        state.first_base()
