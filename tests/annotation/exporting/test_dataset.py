import io
import re
import zipfile
from dataclasses import asdict, replace

import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.exporting import downloads
from annotation.exporting.dataset import (
    FLAGGED,
    WITHHELD,
    EmptyExportError,
    ExportOptions,
    exported_bytes,
    file_name,
    formats_for,
)
from annotation.labelling.flags import flag, resolve_flags
from annotation.projects.catalogue import change_settings
from annotation.worker import running
from rncrf.formats.writing import WRITE_FORMATS
from rncrf.text.labels import ASPECT, OPINION, Labels, Quad, Span
from rncrf.text.sentences import Sentence
from tests.making import add, label_next, marked, stored, unlabelled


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
    with pytest.raises(EmptyExportError, match="unsettled dispute were left out: 1"):
        export(workspace, project)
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


def with_quads(count):
    labels = Labels.from_quads(
        [Quad((5, 8), (0, 4), "DRINKS#QUALITY", "positive"), Quad(None, None, "PRICE", "negative")]
    )
    return [Sentence(f"Good tea n{number}", labels=labels) for number in range(count)]


def numbers_in(content):
    return {int(number) for number in re.findall(rb"\bn(\d+)\b", content)}


def test_dev_is_the_same_in_every_format_and_in_the_bundle(workspace, project):
    add(workspace, project, with_quads(40))
    archive = zipfile.ZipFile(io.BytesIO(export(workspace, project, format="bundle", seed=3)[0]))
    dev = numbers_in(archive.read("dev.jsonl"))
    files = [name for name in archive.namelist() if name.startswith("dev.")]
    assert files == [
        f"dev.{end}" for end in ("jsonl", "bio", "xml", "aste.txt", "asqp.txt", "acos.tsv")
    ]
    assert [numbers_in(archive.read(name)) for name in files] == [dev] * 6
    for format in WRITE_FORMATS.keys() - {"parquet", "table-parquet"}:
        assert numbers_in(export(workspace, project, format=format, split="dev", seed=3)[0]) == dev
    rest, _ = export(workspace, project, without_dev=True, seed=3)
    assert (len(dev), numbers_in(rest)) == (4, set(range(40)) - dev)
    assert numbers_in(export(workspace, project)[0]) == set(range(40))


def test_the_card_has_what_a_paper_needs(workspace, project, first, second):
    rows = [replace(row, id=row.text) for row in with_quads(20)]
    add(workspace, project, rows, annotator=first)
    add(workspace, project, rows[:3], annotator=second)
    add(workspace, project, [marked("{Bad} [pie]")], split="test")
    change_settings(workspace, project.id, OPERATOR, licence="MIT", citation="@misc{t, ```}")
    content, _ = export(workspace, project, format="bundle", card={"licence": "CC BY 4.0"})
    card = zipfile.ZipFile(io.BytesIO(content)).read("README.md").decode()
    for line in (
        'language: ["en"]\nlicense: "cc-by-4.0"\n',
        "````\n@misc{t, ```}\n````",
        "| negative | 18 | 2 | 0 |",
        "| DRINKS\\#QUALITY | 18 | 2 | 0 |",
        "| Both | 18 | 2 | 0 |",
        "- Sentences that two or more people labelled: 3",
        "- Quad F1: 100.0",
    ):
        assert line in card


@pytest.mark.parametrize(
    ("task", "first"),
    [("terms", ["bio", "jsonl"]), ("triplets", ["jsonl", "aste"]), ("quads", ["jsonl", "asqp"])],
)
def test_the_formats_that_suit_the_task_come_first(workspace, project, task, first):
    formats = formats_for(change_settings(workspace, project.id, OPERATOR, task=task))
    assert (formats[:2], set(formats)) == (first, {*WRITE_FORMATS, "bundle"})
    assert task == "terms" or formats.index("table") < formats.index("bio")


def test_no_export_for_training_gives_the_test_split_away(workspace, project):
    add(workspace, project, [Sentence("It's n1!"), Sentence("n2", review_id="R")], split="test")
    train = [marked("it ’s [n1] !"), marked("[n3]", review_id="R", position=1), marked("[n4]")]
    add(workspace, project, train)
    for choices in ({}, {"without_dev": True}, {"format": "table"}):
        content, result = export(workspace, project, **choices)
        assert (numbers_in(content), result.written) == ({4}, 1)
        assert f"{WITHHELD}: 2." in result.warnings
    archive = zipfile.ZipFile(io.BytesIO(export(workspace, project, format="bundle")[0]))
    assert numbers_in(b" ".join(map(archive.read, archive.namelist()))) == {4}


def test_the_count_is_that_of_the_file(workspace, project):
    add(workspace, project, [*with_quads(20), marked("Nothing n20"), *unlabelled(3)])
    for choices in ({}, {"format": "table"}, {"split": "dev"}, {"without_dev": True}):
        content, result = export(workspace, project, **choices)
        assert result.written == len(numbers_in(content))
        assert result.left_out == (0 if "split" in choices else 3)


def test_all_splits_at_once_are_those_of_the_bundle(workspace, project):
    add(workspace, project, with_quads(40))
    content, result = export(workspace, project, split="all")
    archive = zipfile.ZipFile(io.BytesIO(content))
    bundle = zipfile.ZipFile(io.BytesIO(export(workspace, project, format="bundle")[0]))
    assert (archive.namelist(), result.written) == (["train.bio", "dev.bio", "test.bio"], 40)
    assert all(archive.read(name) == bundle.read(name) for name in archive.namelist())


def test_different_exports_get_different_names(project):
    choices = [{}, {"without_dev": True}, {"labels": (ASPECT,)}, {"predictions": True}]
    choices += [{"split": split} for split in ("dev", "test", "all")]
    names = {
        file_name(project, ExportOptions(format, **chosen))
        for format in WRITE_FORMATS
        for chosen in choices
    }
    assert len(names) == len(choices) * len(WRITE_FORMATS)


@pytest.mark.parametrize(
    ("choices", "remedy"),
    [({}, "or export the aspects alone"), ({"split": "test"}, "no test sentences. Import some")],
)
def test_an_empty_export_says_what_would_give_sentences(workspace, project, choices, remedy):
    add(workspace, project, [marked("Cold [tea]", [ASPECT])])
    with pytest.raises(EmptyExportError, match=remedy):
        export(workspace, project, **choices)


def test_open_flags_are_counted(workspace, project, first):
    add(workspace, project, [marked("{Good} [tea]")])
    [sentence] = stored(workspace, project)
    flag(workspace, project.id, first, sentence.key, "Sarcasm?", "uid")
    assert export(workspace, project)[1].warnings == (f"{FLAGGED}: 1.",)
    resolve_flags(workspace, project.id, OPERATOR, sentence.key)
    assert export(workspace, project)[1].warnings == ()


def test_a_prepared_export_is_written_again_if_labels_changed_before_the_click(
    workspace, project, monkeypatch
):
    def work(_seconds=None):
        running.run(workspace, running.claim(workspace, ["export"]))

    monkeypatch.setattr(downloads.time, "sleep", work)
    add(workspace, project, [marked("{Good}")])
    job = jobs.request(workspace, project.id, OPERATOR, "export", asdict(ExportOptions()))
    work()
    job = jobs.get(workspace, job.id)
    assert downloads.up_to_date(workspace, OPERATOR, job) == b"Good\tB-OPINION\n\n"
    assert len(jobs.recent(workspace, project.id, "export")) == 1
    add(workspace, project, [marked("{Bad}")])
    assert downloads.prepared(workspace, OPERATOR, job) is None
    assert downloads.up_to_date(workspace, OPERATOR, job).endswith(b"Bad\tB-OPINION\n\n")
    newest = downloads.latest_job(workspace, project.id, ExportOptions())
    assert downloads.prepared(workspace, OPERATOR, newest)[1].written == 2
