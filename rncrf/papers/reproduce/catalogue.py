"""Every experiment, and choosing among them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from rncrf.errors import RncrfError
from rncrf.papers.reproduce import rncrf_experiments, wdemb_experiments
from rncrf.papers.reproduce.experiment import Experiment
from rncrf.papers.reproduce.materials import Split

EXPERIMENTS = (*rncrf_experiments.EXPERIMENTS, *wdemb_experiments.EXPERIMENTS)


def select(
    experiments: Sequence[Experiment],
    names: Collection[str] = (),
    *,
    systems: Collection[str] = (),
    datasets: Collection[str] = (),
    split: Split | None = None,
) -> list[Experiment]:
    """Narrow the experiments. An empty choice keeps all, and case does not matter.

    The papers' figures are for their own split, so another one goes without them.
    """
    names = _known("experiment", names, (each.name for each in experiments))
    named = [each for each in experiments if each.name in names]
    systems = _known("system", systems, (one.name for each in named for one in each.systems))
    named = [each for each in named if any(one.name in systems for one in each.systems)]
    datasets = _known("data set", datasets, (one for each in named for one in each.datasets))

    chosen = []
    for experiment in named:
        kept = tuple(system for system in experiment.systems if system.name in systems)
        narrowed = replace(
            experiment,
            systems=kept,
            datasets=tuple(name for name in experiment.datasets if name in datasets),
            quoted=experiment.quoted if kept == experiment.systems else {},
        )
        if split not in (None, experiment.split):
            unpublished = tuple(replace(system, published={}) for system in kept)
            narrowed = replace(narrowed, split=split, systems=unpublished, quoted={})
        if narrowed.datasets:
            chosen.append(narrowed)
    return chosen


def _known(kind: str, wanted: Collection[str], offered: Iterable[str]) -> set[str]:
    by_lower_case = {name.lower(): name for name in offered}
    for name in wanted:
        if name.lower() not in by_lower_case:
            choices = ", ".join(by_lower_case.values())
            raise RncrfError(f'There is no {kind} "{name}" here. Choose from: {choices}.')
    return {by_lower_case[name.lower()] for name in wanted} or set(by_lower_case.values())
