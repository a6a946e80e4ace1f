"""The step from new labels to the next model, as the worker and the simulator both take it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Final

from rncrf.active.calibration import USUAL_TEMPERATURE, fit_temperatures
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import PARTS
from rncrf.text.partition import hold_out, hold_out_to_watch
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.settings import Settings
    from rncrf.model.tagger import Model

COLD_EVERY: Final = 15
"""Warm retrains in a row, before a fit from scratch."""
COLD_GROWTH: Final = 2
"""A cold fit also comes when the training set has grown this many times over since the last."""
ALWAYS_COLD: Final = 300
"""Up to this many sentences, a fit from a base is as quick as a warm one, and forgets less."""
FIRST_RETRAIN: Final = 5
COLD_SIZE: Final = "labelled_at_cold_fit"


def labels_between_retrains(labelled: int, every: int, *, has_base: bool) -> int:
    """With a base, the first few labels already help: retrain after 5, 10, 20 and so on."""
    return min(every, max(labelled, FIRST_RETRAIN)) if has_base else every


def retrain(
    labelled: Sequence[Sentence],
    settings: Settings,
    *,
    parser: str,
    seed: int = 0,
    parent: Model | None = None,
    base: Model | None = None,
    cache: Path | None = None,
    progress: Progress = silent,
    development: Sequence[int] = (),
) -> Model:
    """Learn all that `labelled` covers: warm from `parent` where it can serve, otherwise cold.

    `development` indexes the sentences that were chosen at random or imported. A cold fit takes
    its temperatures from a twin that is trained without some of them and judged on those. A warm
    retrain inherits them. Fine-tuning needs no twin, as it sets some aside anyway.
    """
    from rncrf.model.training.training import train

    def calibrating(stage: str, share: float | None) -> None:
        progress("Calibrating confidence", share)

    fit = partial(train, settings=settings, parser=parser, seed=seed, base=base, cache=cache)
    quick = base is not None and len(labelled) <= ALWAYS_COLD
    if parent is not None and (quick or _is_due_for_cold_fit(parent, labelled)):
        parent = None
    watched = hold_out_to_watch(labelled, development, seed) if settings.fine_tune else None
    model = fit(labelled, parent=parent, parts=PARTS, watched=watched, progress=progress)
    if parent is not None and model.record.warm_rounds:
        before = parent.record
        usual, own, size = before.temperature, before.temperatures, before.provenance[COLD_SIZE]
    else:
        own, size = {}, len(labelled)
        seen, unseen = watched or hold_out(labelled, development, seed)
        if unseen:
            judged = model if watched else fit(seen, progress=calibrating)
            own = fit_temperatures(judged, unseen)
        usual = fmean(own.values()) if own else USUAL_TEMPERATURE
    provenance = {**model.record.provenance, COLD_SIZE: size}
    record = replace(model.record, temperature=usual, temperatures=own, provenance=provenance)
    return replace(model, record=record)


def _is_due_for_cold_fit(parent: Model, labelled: Sequence[Sentence]) -> bool:
    grown = len(labelled) >= COLD_GROWTH * parent.record.provenance.get(COLD_SIZE, 0)
    return bool(grown) or parent.record.warm_rounds >= COLD_EVERY
