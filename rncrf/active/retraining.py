"""When the next retrain comes, and whether it may go on from the last."""

from typing import Final

from rncrf.model.record import ModelRecord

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


def is_due_for_cold_fit(parent: ModelRecord, labelled: int, *, has_base: bool) -> bool:
    if has_base and labelled <= ALWAYS_COLD:
        return True
    grown: bool = labelled >= COLD_GROWTH * parent.provenance.get(COLD_SIZE, 0)
    return grown or parent.warm_rounds >= COLD_EVERY
