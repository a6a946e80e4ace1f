import pytest
from sqlalchemy.exc import IntegrityError

from annotation.accounts.roles import person_named
from rncrf.text.labels import OPINION, Span
from tests.making import add, label_next, stored, unlabelled

SPAN = 'INSERT INTO spans (annotation_id, start, "end", label, polarity) VALUES '
ANNOTATION = (
    "INSERT INTO annotations (uid, project_id, sentence_id, kind, person_id, covers, created_at) "
)


@pytest.mark.parametrize(
    ("statement", "rule"),
    [
        ("UPDATE sentences SET text = 'Other'", "keeps its text"),
        ("UPDATE sentences SET split = 'test'", "keeps its text and split"),
        ("UPDATE annotations SET covers = 1", "append-only"),
        ("UPDATE spans SET start = 0", "append-only"),
        (SPAN + "(1, 3, 3, 'ASPECT', NULL)", "CHECK"),
        (SPAN + "(1, -1, 3, 'ASPECT', NULL)", "CHECK"),
        (SPAN + "(1, 0, 3, 'COLOUR', NULL)", "CHECK"),
        (SPAN + "(1, 0, 3, 'ASPECT', 'happy')", "CHECK"),
        (SPAN + "(99, 0, 3, 'ASPECT', NULL)", "FOREIGN KEY"),
        (ANNOTATION + "VALUES ('new', 1, 1, 'person', 1, 0, 0)", "CHECK"),
        (ANNOTATION + "VALUES ('new', 1, 1, 'person', NULL, 3, 0)", "CHECK"),
        (ANNOTATION + "SELECT uid, 1, 1, 'person', 1, 3, 0 FROM annotations", "UNIQUE"),
        ("DELETE FROM people", "FOREIGN KEY"),
    ],
)
def test_the_database_itself_keeps_the_data_rules(workspace, project, statement, rule):
    add(workspace, project, unlabelled(1))
    label_next(workspace, project, person_named(workspace, "first"), Span(12, 16, OPINION))
    before = stored(workspace, project)
    with pytest.raises(IntegrityError, match=rule), workspace.database.write() as connection:
        connection.exec_driver_sql(statement)
    assert stored(workspace, project) == before
