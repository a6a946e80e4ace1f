import io
import zipfile

from annotation.accounts.roles import OPERATOR
from annotation.exporting.dataset import ExportOptions, exported_bytes
from rncrf.spans import ASPECT, OPINION, Span
from tests.making import add, label_next, marked, unlabelled


def export(workspace, project, **options):
    return exported_bytes(workspace, project.id, OPERATOR, ExportOptions(**options))


def test_an_export_holds_the_fully_labelled_sentences_in_import_order(workspace, project):
    rows = [marked("Cold [tea]", [ASPECT]), marked("{Good} [fish soup]"), marked("Hi")]
    add(workspace, project, [*rows, *unlabelled(1)])
    add(workspace, project, [marked("{Bad}")], split="test")
    content, result = export(workspace, project)
    assert content == b"Good\tB-OPINION\nfish\tB-ASPECT\nsoup\tI-ASPECT\n\nHi\tO\n\n"
    assert (result.written, result.left_out) == (2, 2)
    aspects, _ = export(workspace, project, labels=(ASPECT,), paper_tags=True)
    assert aspects == b"Cold\tO\ntea\tBA\n\nGood\tO\nfish\tBA\nsoup\tIA\n\nHi\tO\n\n"
    assert export(workspace, project, split="test")[0] == b"Bad\tB-OPINION\n\n"


def test_a_disputed_sentence_is_left_out_and_counted(workspace, project, first, second):
    add(workspace, project, [marked("{Very good} [tea]", id="1")], annotator=first)
    add(workspace, project, [marked("Very {good} [tea]", id="1")], annotator=second)
    content, result = export(workspace, project)
    assert (content, "dispute" in result.warnings[0]) == (b"", True)
    assert export(workspace, project, labels=(ASPECT,))[1].written == 1


def test_a_bundle_repeats_byte_for_byte_and_credits_its_sources(workspace, project, first):
    rows = [marked(f"{{Good}} [tea] {number}") for number in range(30)]
    add(workspace, project, [*rows, *unlabelled(1)], credit="Written for this test")
    label_next(workspace, project, first, Span(12, 16, OPINION))
    content, result = export(workspace, project, format="bundle")
    assert content == export(workspace, project, format="bundle")[0]
    card = zipfile.ZipFile(io.BytesIO(content)).read("README.md").decode()
    assert result.written == 31
    assert all(fact in card for fact in ("Written for this test", "first", "For variety"))
