"""Work is counted in steps of SQLite's virtual machine, so no clock is involved."""

from contextlib import closing
from itertools import count

import pytest
from sqlalchemy import Engine, event

from annotation.accounts.roles import OPERATOR, person_named
from annotation.labelling import queue, saving
from annotation.labelling.browsing import Wanted, browse
from annotation.projects.catalogue import change_settings, create_project, status
from annotation.workspace import Workspace
from tests.making import add, submission, unlabelled

pytestmark = pytest.mark.slow


def steps_taken(folder, size):
    with closing(Workspace(folder)) as workspace:
        project = create_project(workspace, OPERATOR, "reviews")
        add(workspace, project, unlabelled(size))
        change_settings(workspace, project.id, OPERATOR, overlap_share=0.1)
        person = person_named(workspace, "first")
        task, other = queue.next_tasks(workspace, project.id, person, 2)

        def search(**wanted):
            return lambda: browse(workspace, project.id, OPERATOR, Wanted(**wanted))

        actions = {
            "save": lambda: saving.save(workspace, project.id, person, submission(task)),
            "next": lambda: queue.next_tasks(workspace, project.id, person, 25, [other.key]),
            "standing": lambda: queue.standing(workspace, project.id, person),
            "status": lambda: status(workspace, project.id),
            "page": search(),
            "word": search(words="bread"),
            "word by a person": search(words="bread", person_id=person.id),
            "word in a rare state": search(words="bread", state="labelled"),
            "word in an empty split": search(words="bread", split="test"),
            "disputes": search(state="disputed"),
            "flags": search(state="flagged"),
        }
        return {name: steps_of(action) for name, action in actions.items()}


def steps_of(action):
    steps = count()

    def watch(connection):
        driver = connection.connection.driver_connection
        driver.set_progress_handler(lambda: next(steps) < 0, 1)

    event.listen(Engine, "begin", watch)
    try:
        action()
    finally:
        event.remove(Engine, "begin", watch)
    return next(steps)


def test_no_everyday_query_does_more_work_in_a_larger_project(tmp_path):
    small, large = (steps_taken(tmp_path / str(size), size) for size in (1100, 3300))
    assert all(small.values())
    assert {name: (small[name], n) for name, n in large.items() if n > 1.5 * small[name]} == {}
