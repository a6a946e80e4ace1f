"""The uses of the one component: label, edit, show, adjudicate and review."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Final

import streamlit as st
from markdown_it import MarkdownIt

from annotation.labelling.guidelines import DEFAULT_GUIDELINES
from annotation.labelling.saving import Submission
from annotation.labelling.tasks import Task
from db.records import Project
from pages.widgets import session
from pages.widgets.labeller import cards
from pages.widgets.labeller.cards import Comparison, Json, Reason
from pages.widgets.labeller.component import is_stocked, last_message, mount, mount_display
from pages.widgets.labeller.delivery import LABEL_HANDLERS, Handler
from rncrf.sentences import Sentence
from rncrf.spans import Span

LABEL_CHANNEL: Final = "labels"
QUEUE_KEY: Final = "labelling-queue"

OnSubmit = Callable[[Submission], object]


def label_queue(
    project: Project,
    tasks: Sequence[tuple[Task, Reason]] | None,
    *,
    progress: str,
    share: float,
    when_empty: Reason,
    status: str = "",
    waiting: bool = False,
) -> None:
    """Show the tasks one by one, without waiting for the server. `None` keeps the last ones.

    `status` says where the suggestions stand. While `waiting` for a model or a ranking, the
    browser asks twice a second whether there is news.
    """
    deck = None if tasks is None else [cards.task_card(task, reason) for task, reason in tasks]
    data = _data("label", project, deck, progress, share, when_empty)
    mount(QUEUE_KEY, data | {"status": status, "waiting": waiting}, LABEL_CHANNEL, LABEL_HANDLERS)


def needs_sentences(project: Project) -> bool:
    """Return whether the browser is running low, or holds an older ranking's sentences."""
    last_ranking = st.session_state.get("dealt-ranking")
    st.session_state["dealt-ranking"] = project.ranking_id
    return not is_stocked(QUEUE_KEY) or last_ranking != project.ranking_id


def sentences_in_hand() -> list[int]:
    """Return the keys that the queue had on screen when it last spoke."""
    return [int(key) for key in last_message(QUEUE_KEY).get("held", ())]


def edit_sentence(task: Task, *, key: str) -> None:
    """Let the person correct one sentence. Saving it runs the page again."""
    data = _data("edit", session.project(), [cards.task_card(task, ("", ""))])
    mount(key, data, LABEL_CHANNEL, LABEL_HANDLERS)


def show_sentence(sentence: Sentence, *, key: str, predicted: Sequence[Span] = ()) -> None:
    """Draw a sentence with its labels, and any predicted spans, for reading only."""
    card = cards.display_card(sentence, predicted)
    options = {"polarity": True, "links": False}
    mount_display(key, {"mode": "view", "cards": [card], "options": options})


def adjudicate(
    comparisons: Sequence[Comparison], on_settle: OnSubmit, *, key: str, remaining: int
) -> None:
    """Stack each person's spans under one tree. `on_settle` may get the same uid twice."""
    empty = ("No disputes", "Sentences on which annotators disagree will appear here.")
    _compare("adjudicate", comparisons, {"settle": on_settle}, key, remaining, empty)


def review(
    comparisons: Sequence[Comparison],
    on_keep: OnSubmit,
    on_fix: OnSubmit,
    *,
    key: str,
    remaining: int,
) -> None:
    """Show the label, then the model's version. A handler may get the same uid twice."""
    empty = ("Nothing to review", "Labels that the models disagree with will appear here.")
    _compare("review", comparisons, {"keep": on_keep, "fix": on_fix}, key, remaining, empty)


def deliver_unsent() -> None:
    """Save labels that are still in the browser, whichever screen is open."""
    mount("labelling-resender", {"mode": "resender"}, LABEL_CHANNEL, LABEL_HANDLERS)


def _compare(
    mode: str,
    comparisons: Sequence[Comparison],
    actions: Mapping[str, OnSubmit],
    key: str,
    remaining: int,
    when_empty: Reason,
) -> None:
    def handler(action: OnSubmit) -> Handler:
        return lambda _workspace, _person, item: action(cards.read_submission(item))

    project = session.project()
    deck = [cards.comparison_card(comparison, mode) for comparison in comparisons]
    data = _data(mode, project, deck, f"{remaining:,} left", None, when_empty)
    handlers = {kind: handler(action) for kind, action in actions.items()}
    # The page's actions know one project, so its items wait in a channel of their own.
    mount(key, data, f"{mode}-{project.id}", handlers)


def _data(
    mode: str,
    project: Project,
    deck: Sequence[Json] | None,
    progress: str = "",
    share: float | None = None,
    when_empty: Reason = ("", ""),
) -> Json:
    settings = project.settings
    return {
        "mode": mode,
        "project": project.id,
        "cards": deck,
        "progress": {"text": progress, "share": share},
        "empty": when_empty,
        "options": {
            "polarity": settings.polarity,
            "links": settings.pairs,
            "guidelines": _guidelines_html(settings.guidelines or DEFAULT_GUIDELINES),
        },
    }


@lru_cache(maxsize=16)
def _guidelines_html(markdown: str) -> str:
    renderer = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    return str(renderer.render(markdown))
