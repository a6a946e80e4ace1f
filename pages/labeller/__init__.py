"""The labelling component, in each of its uses."""

from pages.labeller.cards import Comparison, Version
from pages.labeller.modes import (
    LEAVES_EDITOR,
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
    "LEAVES_EDITOR",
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
