"""The labelling component, in each of its uses."""

from pages.labeller.cards import Comparison, Version
from pages.labeller.modes import (
    adjudicate,
    deliver_unsent,
    edit_sentence,
    label_queue,
    needs_sentences,
    review,
    sentences_in_hand,
    show_sentence,
)

__all__ = [
    "Comparison",
    "Version",
    "adjudicate",
    "deliver_unsent",
    "edit_sentence",
    "label_queue",
    "needs_sentences",
    "review",
    "sentences_in_hand",
    "show_sentence",
]
