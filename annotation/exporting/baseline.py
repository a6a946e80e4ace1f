"""A release's baseline: a model that anyone can train again from the released files."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean, stdev
from typing import Final

from annotation.project_state import LIVE_PRESETS, preset_for
from annotation.wording import counted
from annotation.workspace import Workspace
from db.records import Project
from rncrf.active.learner import Learner
from rncrf.metrics.scoring import Measure, Score, score_labels
from rncrf.system.progress import Progress
from rncrf.text.sentences import Sentence

SEEDS: Final = (0, 1, 2)


def baseline(
    workspace: Workspace,
    project: Project,
    preset: str | None,
    train: Sequence[Sentence],
    test: Sequence[Sentence],
    progress: Progress,
) -> dict[str, str]:
    """Train on `train` alone, with no base and none of the project's word lists."""
    if not all(any(one.labels.spans for one in split) for split in (train, test)):
        return {"None": "the train or the test split has no terms"}
    settings = preset_for(project, preset if preset in LIVE_PRESETS else LIVE_PRESETS[0])
    scores: dict[Measure, list[Score]] = defaultdict(list)
    for seed in SEEDS:

        def report(_stage: str, share: float | None, seed: int = seed) -> None:
            stage = f"Training the baseline, seed {seed + 1} of {len(SEEDS)}"
            progress(stage, (seed + (share or 0)) / len(SEEDS))

        learner = Learner(settings, project.parser or "none", seed, None, workspace.cache, report)
        model = learner.fit(train)
        predicted = model.label(test, report)
        for measure, score in score_labels([one.labels for one in test], predicted).items():
            scores[measure].append(score)
    return {
        "Model": f"RNCRF Annotator's {settings.preset} preset, with no base model",
        "Trained on": f"the train split alone, {counted(len(train), 'sentence')}",
        "Scored": f"by exact offsets on the test split, {counted(len(test), 'sentence')}",
        **{
            f"{name.capitalize()} F1": _spread(each)
            for name, each in scores.items()
            if each[0].gold
        },
    }


def _spread(scores: Sequence[Score]) -> str:
    f1 = [score.f1 for score in scores]
    return (
        f"{mean(f1):.1f} (standard deviation {stdev(f1):.1f} over {len(f1)} seeds; "
        f"{scores[0].gold:,} in the test split)"
    )
