import pytest

from annotation.accounts.roles import OPERATOR
from annotation.importing.erasing import erase_file
from annotation.importing.removal import remove_file, removed_files, return_file
from annotation.projects.catalogue import status
from rncrf.errors import RncrfError
from tests.making import add, marked, stored, unlabelled


def test_an_erased_file_leaves_no_word_in_the_database(workspace, project):
    def on_disk():
        return b"".join(path.read_bytes() for path in workspace.folder.glob("rncrf.sqlite3*"))

    add(workspace, project, unlabelled(3))
    secret = [marked(f"[zqxjk] {n}", columns={"author": "vwkqz"}) for n in range(50)]
    add(workspace, project, secret, file_name="private.csv")
    file = status(workspace, project.id).files[-1]
    with pytest.raises(RncrfError, match="not among the removed"):
        erase_file(workspace, project.id, OPERATOR, file.id)
    remove_file(workspace, project.id, OPERATOR, file.id)
    assert b"zqxjk" in on_disk()
    erase_file(workspace, project.id, OPERATOR, file.id)
    assert [word for word in (b"zqxjk", b"vwkqz") if word in on_disk()] == []
    assert (removed_files(workspace, project.id), len(stored(workspace, project))) == ([], 3)
    with pytest.raises(RncrfError, match="no longer in the project"):
        return_file(workspace, project.id, OPERATOR, file.id)
