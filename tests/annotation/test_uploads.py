import io
import pickle

import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR, everyone
from annotation.importing import uploads
from annotation.importing.advice import on_screen
from annotation.importing.opening import ImportOptions
from annotation.projects.catalogue import get_project
from annotation.worker import running
from rncrf.errors import RncrfError


def upload(workspace, name, content):
    return uploads.receive(workspace, OPERATOR, name, len(content), io.BytesIO(content))


@pytest.mark.parametrize(
    ("name", "content", "option", "box"),
    [
        ("a.csv", b"nr,said\n1,Fine tea", "--text-column", "Text columns"),
        ("a.txt", b"Caf\xe9", "--encoding", "Encoding"),
        ("a.bio", b"Tea B-DISH", "--label", "Read ... as"),
        ("a.jsonl", b'{"tokens": ["A", "b"], "tags": [0, 1]}', "--tag-names", "Tag names"),
        ("a.tsv", b'text\n"Hot\ntea"', "--quotes", "Quotes"),
        ("a.txt", b"The $T$ was hot", "--markup", "Markup"),
    ],
)
def test_a_remedy_is_an_option_for_commands_and_a_box_for_the_browser(
    workspace, project, name, content, option, box
):
    file, options = upload(workspace, name, content), ImportOptions(parser="none")
    with pytest.raises(RncrfError, match=option) as refusal:
        uploads.preview(workspace, project.id, OPERATOR, file, options)
    job = uploads.request_import(workspace, project.id, OPERATOR, file, options)
    running.run(workspace, running.claim(workspace, ["import"]))
    for shown in (refusal.value.worded(on_screen), jobs.get(workspace, job.id).error):
        assert (f'under "{box}"' in shown, "--" in shown, shown.startswith(name)) == (
            True,
            False,
            True,
        )
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_a_preview_words_its_warnings_for_the_browser_and_changes_nothing(workspace):
    file = upload(workspace, "a.csv", b"text,feature\nFine &amp; hot tea,tea")
    preview = uploads.preview(workspace, None, OPERATOR, file, ImportOptions(annotator="new"))
    assert (len(preview.warnings), "--" in "".join(preview.warnings)) == (2, False)
    assert everyone(workspace, OPERATOR) == []


@pytest.mark.parametrize(
    "content", [b"caf\xe9\n", "good\n".encode("utf-16-le"), b"; only a note\n"]
)
def test_a_lexicon_that_cannot_be_used_is_refused_under_its_own_name(workspace, project, content):
    with pytest.raises(RncrfError, match=r"^The lexicon words\.txt "):
        uploads.use_as_lexicon(
            workspace, project.id, OPERATOR, upload(workspace, "words.txt", content)
        )
    assert get_project(workspace, project.id).settings.lexicon is None
