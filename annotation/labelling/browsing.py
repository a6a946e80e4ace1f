"""Looking through a project's sentences."""

from dataclasses import dataclass, replace

from annotation.accounts.roles import is_researcher, require_annotator
from annotation.current_labels import own_labels
from annotation.workspace import Workspace
from db import projects
from db.labels import annotations
from db.records import Person, StoredSentence
from db.texts import search, sentences
from db.texts.search import Search

PAGE_SIZE = 20


@dataclass(frozen=True, slots=True)
class Found:
    sentences: list[StoredSentence]
    has_more: bool


def browse(
    workspace: Workspace, project_id: int, actor: Person | None, wanted: Search, after: int = 0
) -> Found:
    """Return a page of matches beyond a key. An annotator finds only their own work."""
    require_annotator(workspace, actor)
    owner = None if actor is None or is_researcher(workspace, actor) else actor.id
    if owner:
        # A filter by state would tell them where others disagree.
        wanted = replace(wanted, person_id=owner, state=None)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        keys = search.find(connection, project, wanted, after, PAGE_SIZE + 1)
        page = list(sentences.by_keys(connection, project, keys[:PAGE_SIZE]).values())
        if owner:
            histories = annotations.histories(connection, project, keys)
            page = [
                replace(
                    one,
                    sentence=replace(one.sentence, labels=own_labels(histories[one.key], owner)),
                )
                for one in page
            ]
    return Found(page, len(keys) > PAGE_SIZE)
