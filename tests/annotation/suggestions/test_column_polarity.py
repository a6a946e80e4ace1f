from dataclasses import replace

from annotation.accounts.roles import OPERATOR
from annotation.projects.catalogue import change_settings
from rncrf.text.labels import Labels, Quad
from rncrf.text.sentences import Sentence
from tests.making import add
from tests.rncrf.formats.examples import written


def test_a_column_of_praise_sets_the_suggested_polarity_and_no_label(
    workspace, project, suggest, dealt, tmp_path
):
    soup = Sentence("The soup was cold.", columns={"text_polarity": "positive"})
    add(workspace, project, [soup])
    change_settings(workspace, project.id, OPERATOR, task="triplets")
    predicted = Labels.from_quads([Quad((4, 8), (13, 17), None, "negative")])
    (path := tmp_path / "a.jsonl").write_bytes(written([replace(soup, labels=predicted)], "jsonl"))
    suggest(path)
    (task,) = dealt().values()
    assert [quad.polarity for quad in task.suggested.quads] == ["positive"]
    assert task.sentence.labels == Labels()
