"""Planning the runs of some experiments, and doing those that have no result yet."""

from collections.abc import Sequence
from dataclasses import dataclass

from joblib import Parallel, delayed

from rncrf.errors import RncrfError
from rncrf.papers.reproduce.experiment import Experiment, System
from rncrf.papers.reproduce.materials import Materials, digest, file_name
from rncrf.papers.reproduce.runs import Run, perform
from rncrf.papers.reproduce.vector_choices import FROM_DATA, identify
from rncrf.system.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class Plan:
    """Every run that some experiments need, by the experiment's name."""

    materials: Materials
    experiments: tuple[Experiment, ...]
    runs: dict[str, list[Run]]

    def pending(self) -> list[Run]:
        """Return the runs still to do. Low seeds go first, so that a table fills early."""
        distinct = {run.path: run for runs in self.runs.values() for run in runs}
        waiting = [run for path, run in distinct.items() if not path.exists()]
        return sorted(waiting, key=lambda run: run.seed)


@dataclass(frozen=True, slots=True)
class Failure:
    run: Run
    message: str


def plan(
    materials: Materials,
    experiments: Sequence[Experiment],
    *,
    seeds: Sequence[int] = (0, 1, 2),
    vectors: Sequence[str] = (FROM_DATA,),
    progress: Progress = silent,
) -> Plan:
    """List the runs. This reads and parses the data, so that what is missing shows at once."""
    data_digests = {}
    for dataset in sorted({name for experiment in experiments for name in experiment.datasets}):
        progress(f"Reading and parsing {dataset}", None)
        data_digests[dataset] = _data_digest(materials, dataset)

    def runs_of(experiment: Experiment, system: System, dataset: str) -> list[Run]:
        choices: Sequence[str | None] = vectors if system.takes_vectors else [None]
        runs = []
        for choice in dict.fromkeys(choices):
            vectors_digest = choice and identify(materials, dataset, choice)
            key = digest(system.name, system.recipe, data_digests[dataset], vectors_digest)
            if experiment.split == "development" and _has_reviews(materials, dataset):
                # Runs stored under the plain key were scored on a split that parted reviews.
                key = digest(key, "whole reviews")
            for seed in dict.fromkeys(seeds if system.seeded else [0]):
                name = f"{file_name(system.name)}.{key}.{seed}.json"
                path = materials.out / "results" / f"{dataset}-{experiment.split}" / name
                runs.append(Run(system, dataset, experiment.split, choice, seed, path))
        return runs

    runs = {
        experiment.name: [
            run
            for system in experiment.systems
            for dataset in experiment.datasets
            for run in runs_of(experiment, system, dataset)
        ]
        for experiment in experiments
    }
    return Plan(materials, tuple(experiments), runs)


def carry_out(planned: Plan, *, jobs: int = 1, progress: Progress = silent) -> list[Failure]:
    """Do the pending runs, `jobs` at a time. One that fails does not stop the others."""
    pending = planned.pending()
    if not pending:
        return []
    stage = f"Training {len(pending):,} model{'s' * (len(pending) > 1)}"
    progress(stage, 0.0)
    pool = Parallel(min(jobs, len(pending)), batch_size=1, return_as="generator_unordered")
    failures = []
    attempts = pool(delayed(_attempt)(planned.materials, run) for run in pending)
    for done, failure in enumerate(attempts, start=1):
        if failure is not None:
            failures.append(failure)
        progress(stage, done / len(pending))
    return failures


def _attempt(materials: Materials, run: Run) -> Failure | None:
    try:
        # Another command on the same folder may have done it meanwhile.
        if not run.path.exists():
            perform(materials, run)
    except RncrfError as error:
        return Failure(run, str(error))
    return None


def _has_reviews(materials: Materials, dataset: str) -> bool:
    return any(each.review_id is not None for each in materials.corpus(dataset, "train"))


def _data_digest(materials: Materials, dataset: str) -> str:
    return digest(
        [
            [
                (each.text, each.tokens, [span.identity for span in each.labels.spans])
                for each in part
            ]
            for part in materials.split(dataset, "test")
        ]
    )
