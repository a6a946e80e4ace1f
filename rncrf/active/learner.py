"""What every fit needs, in one object. The worker, simulations, Review and the library use it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from rncrf.active.calibration import USUAL_TEMPERATURE, fit_temperatures
from rncrf.active.retraining import COLD_SIZE, is_due_for_cold_fit
from rncrf.model.settings import Settings
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import PARTS, Label, Part
from rncrf.text.partition import hold_out, hold_out_to_watch
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model


@dataclass(frozen=True, slots=True)
class Learner:
    """Turns labelled sentences into models. It keeps no state, so `replace` makes a variant."""

    settings: Settings
    parser: str
    """The name of the parser whose trees the sentences have."""
    seed: int = 0
    base: Model | None = None
    """Where a cold fit begins."""
    cache: Path | None = None
    """A folder for encoded sentences and unfinished fine-tuning."""
    progress: Progress = silent

    def fit(
        self,
        labelled: Sequence[Sentence],
        *,
        parts: Collection[Part] = PARTS,
        parent: Model | None = None,
        watched: tuple[Sequence[Sentence], Sequence[Sentence]] | None = None,
    ) -> Model:
        """Train once, without calibrating. The options are those of `train`."""
        from rncrf.model.training import training  # It imports torch.

        return training.train(
            labelled,
            self.settings,
            parser=self.parser,
            seed=self.seed,
            parent=parent,
            base=self.base,
            parts=parts,
            watched=watched,
            cache=self.cache,
            progress=self.progress,
        )

    def retrain(
        self,
        labelled: Sequence[Sentence],
        parent: Model | None = None,
        development: Sequence[int] = (),
    ) -> Model:
        """Return the next calibrated model: warm from `parent` where it can serve, or else cold.

        `development` indexes the sentences that were chosen at random or imported. A cold fit takes
        its temperatures from a twin that is trained without some of them and judged on those. A
        warm retrain inherits them. Fine-tuning needs no twin, as it sets some aside anyway.
        """
        has_base = self.base is not None
        if parent and is_due_for_cold_fit(parent.record, len(labelled), has_base=has_base):
            parent = None
        watched = None
        if self.settings.fine_tune:
            watched = hold_out_to_watch(labelled, development, self.seed)
        model = self.fit(labelled, parent=parent, watched=watched)
        if parent and model.record.warm_rounds:
            before = parent.record
            return _calibrated(
                model, before.temperature, before.temperatures, before.provenance[COLD_SIZE]
            )

        seen, unseen = watched or hold_out(labelled, development, self.seed)
        if not unseen:
            return _calibrated(model, USUAL_TEMPERATURE, {}, len(labelled))
        judged = model if watched else self._twin(seen)
        own = fit_temperatures(judged, unseen)
        usual = fmean(own.values()) if own else USUAL_TEMPERATURE
        return _calibrated(model, usual, own, len(labelled))

    def _twin(self, seen: Sequence[Sentence]) -> Model:
        def calibrating(_stage: str, share: float | None) -> None:
            self.progress("Calibrating confidence", share)

        return replace(self, progress=calibrating).fit(seen, parts=())


def _calibrated(model: Model, usual: float, own: dict[Label, float], cold_size: int) -> Model:
    provenance = {**model.record.provenance, COLD_SIZE: cold_size}
    record = replace(model.record, temperature=usual, temperatures=own, provenance=provenance)
    return replace(model, record=record)
