from contextlib import closing

import pytest
from click.testing import CliRunner

from annotation.accounts.roles import person_named
from annotation.cli.main import cli
from annotation.labelling import queue
from db import projects, schema
from db.learning import rankings
from tests.annotation.suggestions.chat_server import ChatServer


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setattr("annotation.suggestions.llm.client.FIRST_PAUSE", 0.0)
    with closing(ChatServer()) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def suggest(workspace, project):
    def run(*arguments):
        line = ["suggest", "--workspace", workspace.folder, "--project", project.name, *arguments]
        return CliRunner().invoke(cli, list(map(str, line)), catch_exceptions=False)

    return run


@pytest.fixture
def ann(workspace):
    return person_named(workspace, "annotator")


@pytest.fixture
def dealt(workspace, project, ann):
    """Returns the annotator's tasks by their texts."""

    def deal():
        return {
            task.sentence.text: task for task in queue.next_tasks(workspace, project.id, ann, 99)
        }

    return deal


def terms(task):
    return [task.sentence.text[span.start : span.end] for span in task.suggested.spans]


def rank(workspace, project, entries, **made_by):
    """Make the entries the project's ranking, as if by `model_id` or `source_id`."""
    with workspace.database.write() as connection:
        project = projects.get(connection, project.id)
        state = {name: getattr(project, name) for name in ("parse_revision", "last_parsed")}
        new = schema.learning.rankings.insert().values(
            project_id=project.id, created_at=0.0, **state, **made_by
        )
        ranking_id = connection.execute(new).lastrowid
        rankings.add_entries(connection, ranking_id, list(enumerate(entries)))
        projects.activate(connection, project.id, None, ranking_id)
