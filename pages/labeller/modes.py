"""The uses of the one component: label, edit, show, adjudicate and review."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from markdown_it import MarkdownIt

from annotation.labelling.guidelines import guidelines_of
from annotation.labelling.tasks import Task
from annotation.suggestions import sources
from db.records import Project
from pages.labeller import cards
from pages.labeller.cards import Comparison, Reason
from pages.labeller.component import is_stocked, last_message, mount, mount_display
from pages.labeller.messages import Card, Mode, ScreenData
from pages.shell import session
from rncrf.text.labels import Labels, Part
from rncrf.text.sentences import Sentence

QUEUE_KEY: Final = "labelling-queue"
LEAVES_EDITOR: Final = "leaves-editor"
"""A button whose key, or whose container's, begins so will not leave an edit behind unasked."""
NOTHING_TO_REVIEW: Final = (
    "Nothing to review",
    "Labels that the models disagree with will appear here.",
)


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
    asks, language = project.settings.parts, project.settings.language
    deck = None
    if tasks is not None:
        deck = [cards.task_card(task, why, asks, language) for task, why in tasks]
    data = _data("label", project, deck, progress, share, when_empty)
    mount(QUEUE_KEY, {**data, "status": status, "waiting": waiting, "deal": _deal(project)})


def needs_sentences(project: Project) -> bool:
    """Return whether the browser is running low, or holds sentences from before a change."""
    message = last_message(QUEUE_KEY)
    return not (is_stocked(QUEUE_KEY) and message and message.get("deal") == _deal(project))


def sentences_in_hand() -> list[int]:
    """Return the keys that the queue had on screen when it last spoke."""
    message = last_message(QUEUE_KEY)
    return [int(key) for key in message["held"]] if message else []


def edit_sentence(task: Task, *, key: str, parts: frozenset[Part] = frozenset()) -> None:
    """Let the person correct one sentence. Saving it runs the page again.

    It asks for `parts` too, even if the project does not.
    """
    project = session.project()
    card = cards.task_card(task, ("", ""), project.settings.parts | parts)
    mount(key, {**_data("edit", project, [card]), "place": key})


def show_sentence(sentence: Sentence, *, key: str, predicted: Labels) -> None:
    """Draw a sentence with its labels, and a prediction, for reading only."""
    card = cards.display_card(sentence, predicted)
    mount_display(key, _data("view", session.project(), [card]))


def adjudicate(comparisons: Sequence[Comparison], *, key: str, remaining: int) -> None:
    """Stack each person's labels under one tree."""
    empty = ("No disputes", "Sentences on which annotators disagree will appear here.")
    _compare("adjudicate", comparisons, key, remaining, empty)


def review(
    comparisons: Sequence[Comparison],
    *,
    key: str,
    remaining: int,
    when_empty: Reason = NOTHING_TO_REVIEW,
) -> None:
    """Show the label, then the model's version."""
    _compare("review", comparisons, key, remaining, when_empty)


def deliver_unsent() -> None:
    """Save work that is still in the browser, whichever screen is open."""
    mount("labelling-resender", {"mode": "resender"})


def _compare(
    mode: Mode, comparisons: Sequence[Comparison], key: str, remaining: int, when_empty: Reason
) -> None:
    project = session.project()
    deck = [cards.comparison_card(one, mode, project.settings.parts) for one in comparisons]
    data = _data(mode, project, deck, f"{remaining:,} left", None, when_empty)
    mount(key, {**data, "place": key})


def _deal(project: Project) -> str:
    """Return a token that changes when the sentences in a browser are out of date."""
    state = (project.id, project.ranking_id, project.parse_revision, project.settings)
    return str(hash(repr((state, sources.revision(session.workspace(), project)))))


def _data(
    mode: Mode,
    project: Project,
    deck: list[Card] | None,
    progress: str = "",
    share: float | None = None,
    when_empty: Reason = ("", ""),
) -> ScreenData:
    settings = project.settings
    is_asked = mode != "label" or "categories" in settings.parts
    categories = settings.categories if is_asked else ()
    return {
        "mode": mode,
        "project": project.id,
        "cards": deck,
        "progress": {"text": progress, "share": share},
        "empty": when_empty,
        "options": {
            "categories": [(one.name, one.description) for one in categories],
            "guidelines": _guidelines_html(guidelines_of(settings)),
        },
    }


@lru_cache(maxsize=16)
def _guidelines_html(markdown: str) -> str:
    renderer = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    return str(renderer.render(markdown))
