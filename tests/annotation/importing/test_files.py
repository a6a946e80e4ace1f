from dataclasses import replace

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.importing import staging
from annotation.importing.files import import_incoming
from annotation.importing.opening import ImportOptions, open_import
from annotation.importing.parsing import reparse
from annotation.importing.removal import remove_file
from annotation.labelling.queue import next_tasks
from annotation.projects.catalogue import get_project, status
from db.labels import annotations
from rncrf.errors import RncrfError
from rncrf.formats.files.source import NamedFile
from rncrf.parsers.plain import PlainParser
from rncrf.text.labels import ASPECT, OPINION, Span
from rncrf.text.sentences import Sentence, Token
from tests.making import add, label_next, marked, stored, unlabelled


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(staging, "ROWS_AT_ONCE", 3)


def annotation_count(workspace, project):
    keys = [one.key for one in stored(workspace, project)]
    with workspace.database.read() as connection:
        found = annotations.histories(connection, get_project(workspace, project.id), keys)
    return sum(map(len, found.values()))


def test_a_sentence_is_stored_exactly_as_it_came(workspace, project):
    row = marked(
        " {Good}\u00a0[cafe\u0301] 😀\r\n",
        id="007",
        review_id="NA",
        position=2,
        columns={"a": "=1"},
    )
    add(workspace, project, [row])
    assert replace(stored(workspace, project)[0].sentence, tokens=()) == row


def test_importing_twice_adds_nothing(workspace, project):
    rows = [marked("{Good} [tea]", id="1"), *[marked("{Fine}.")] * 4, *unlabelled(4, 5)]
    assert add(workspace, project, rows).added == 9
    before = status(workspace, project.id)
    again = add(workspace, project, rows)
    assert (again.added, again.relabelled) == (0, 0)
    assert status(workspace, project.id) == before
    assert annotation_count(workspace, project) == 5


def test_labels_attach_by_id_and_text_or_by_occurrence(workspace, project):
    add(workspace, project, [marked("Good [tea]", [ASPECT], id="1"), *[Sentence("Fine.")] * 2])
    result = add(
        workspace,
        project,
        [
            marked("{Good} tea", [OPINION], id="1"),
            marked("{Good} tea", id="2"),
            marked("Fine."),
            marked("{Fine}."),
            marked("[Fine]."),
        ],
    )
    assert (result.added, result.relabelled) == (2, 3)
    expected = ["{Good} [tea]", "Fine.", "{Fine}.", "{Good} tea", "[Fine]."]
    assert [one.sentence.labels for one in stored(workspace, project)] == [
        marked(markup).labels for markup in expected
    ]


def test_a_row_that_a_file_repeats_is_one_sentence_and_is_reported(workspace, project):
    rows = [marked("Good [tea]", id="1"), marked("{Good} [tea]", id="1")]
    result = add(workspace, project, rows)
    assert [one.sentence.labels for one in stored(workspace, project)] == [rows[1].labels]
    assert "repeat" in result.warnings[0]


def test_an_import_is_hidden_until_whole_and_a_failed_one_leaves_nothing(workspace, project, first):
    add(workspace, project, unlabelled(2))

    def rows():
        yield marked("Table 0 had {warm} bread.", id="0")
        yield from unlabelled(10, start=2)
        assert status(workspace, project.id).total.sentences == 2
        assert len(next_tasks(workspace, project.id, first, 20)) == 2
        assert annotation_count(workspace, project) == 0
        label_next(workspace, project, first)
        raise RncrfError("reviews.jsonl, line 12: broken.")

    with pytest.raises(RncrfError, match=r"line 12: broken\. Nothing was imported"):
        add(workspace, project, rows())
    with workspace.database.read() as connection:
        left = [
            connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()
            for table in ("sentences", "annotations", "imports", "stale")
        ]
    assert left == [2, 1, 1, 0]


def test_a_test_file_may_repeat_a_training_sentence_and_that_is_reported(workspace, project):
    row = marked("{Good} [tea]", id="227")
    add(workspace, project, [row])
    result = add(workspace, project, [row], split="test")
    assert [one.split for one in stored(workspace, project)] == ["train", "test"]
    assert "with a test sentence: 1" in result.warnings[0]


def test_a_test_share_keeps_reviews_whole_and_later_labels_find_their_sentences(workspace, project):
    rows = [replace(row, review_id=str(n // 3)) for n, row in enumerate(unlabelled(240))]
    summary = add(workspace, project, rows, test_share=0.25).summary()
    splits = [one.split for one in stored(workspace, project)]
    assert f"for testing: {splits.count('test')} ({splits.count('test') / 240:.0%})" in summary
    assert all(len(set(splits[n : n + 3])) == 1 for n in range(0, 240, 3))
    assert 30 < splits.count("test") < 90
    labelled = [marked(row.text, id=row.id) for row in rows]
    assert add(workspace, project, labelled).added == 0
    assert status(workspace, project.id).test.complete == splits.count("test")


def test_two_peoples_files_are_two_annotations(workspace, project, first, second):
    add(workspace, project, [marked("{Very good} [tea]", id="1")], annotator=first)
    add(workspace, project, [marked("Very {good} [tea]", id="1")], annotator=second)
    (sentence,) = stored(workspace, project)
    assert (sentence.annotators, status(workspace, project.id).total.disputed) == (2, 1)


def test_an_opinion_list_attaches_to_the_last_file(workspace, project, tmp_path):
    add(workspace, project, [marked("Good [tea]", [ASPECT]), marked("A [bun]", [ASPECT])])
    path = tmp_path / "terms.opinions.txt"

    def import_lines(lines):
        path.write_text(lines)
        incoming = open_import(workspace, project.id, NamedFile(path, path.name), ImportOptions())
        import_incoming(workspace, project.id, OPERATOR, incoming)

    with pytest.raises(RncrfError, match="Nothing was imported"):
        import_lines("good +1\nNIL\nNIL\n")
    import_lines("good +1\nNIL\n")
    one, other = (one.sentence.labels for one in stored(workspace, project))
    assert one.spans == (Span(0, 4, OPINION, "positive"), Span(5, 8, ASPECT))
    assert other == marked("A [bun]").labels


def test_the_first_import_pins_the_parser(workspace, project):
    add(workspace, project, unlabelled(1))
    with pytest.raises(RncrfError, match="parsed with none"):
        add(workspace, project, unlabelled(2), parser="conllu")


def test_a_named_parser_that_is_missing_imports_nothing(workspace, project):
    with pytest.raises(RncrfError, match=r"no_such_pipeline.*Nothing was imported"):
        add(workspace, project, unlabelled(1), parser="spacy:no_such_pipeline")
    assert (stored(workspace, project), get_project(workspace, project.id).parser) == ([], None)


class WholeTextParser:
    name = "whole"

    def __init__(self, chunks=99):
        self.chunks, self.seen = chunks, 0

    def parse(self, sentences):
        if not self.chunks:
            raise KeyboardInterrupt
        self.chunks -= 1
        self.seen += len(sentences)
        return [replace(one, tokens=(Token(0, len(one.text)),)) for one in sentences]


def test_a_reparse_switches_at_once_resumes_and_keeps_every_label(
    workspace, project, first, monkeypatch
):
    monkeypatch.setattr("annotation.importing.parsing.FIRST_CHUNK", 4)
    add(workspace, project, unlabelled(10))
    label_next(workspace, project, first, Span(12, 16, OPINION))
    before = stored(workspace, project)
    with pytest.raises(KeyboardInterrupt):
        reparse(workspace, project.id, OPERATOR, WholeTextParser(chunks=1))
    assert stored(workspace, project) == before
    parser = WholeTextParser()
    assert (reparse(workspace, project.id, OPERATOR, parser), parser.seen) == (10, 6)
    after = stored(workspace, project)
    assert [len(one.sentence.tokens) for one in after] == [1] * 10
    assert [one.sentence.labels for one in after] == [one.sentence.labels for one in before]
    reparse(workspace, project.id, OPERATOR, PlainParser())
    assert stored(workspace, project) == before


SPRING = """text,shop,date
Nice place! The tea was hot.,North,2025-03-04
The bread was stale.,North,2025-03-09
"""
SUMMER = """text,shop,date
The bread was stale.,South,2025-07-02
The jam was sweet. The tea was hot.,North,2025-03-04
"""


@pytest.fixture
def bring(workspace, project, tmp_path):
    def bring(name, content):
        (path := tmp_path / name).write_text(content)
        options = ImportOptions(parser="none")
        incoming = open_import(workspace, project.id, NamedFile(path, name), options)
        return import_incoming(workspace, project.id, OPERATOR, incoming)

    return bring


def test_an_equal_text_in_another_review_is_another_sentence(workspace, project, bring):
    files = [("spring.csv", SPRING), ("summer.csv", SUMMER)] * 2
    assert [bring(*file).added for file in files] == [3, 3, 0, 0]
    assert bring("autumn.txt", "The tea was hot.\n").added == 1
    remove_file(workspace, project.id, OPERATOR, 1)
    assert len(stored(workspace, project)) == 4


def test_labels_find_their_sentences_with_or_without_the_columns(workspace, project, bring):
    bring("spring.csv", SPRING)
    bring("summer.csv", SUMMER)
    resaved = bring("a.csv", "text;aspect;shop;date\nThe bread was stale.;bread;South;2.7.2025\n")
    bare = add(workspace, project, [marked("The [jam] was {sweet}.")])
    assert (resaved.added, bare.added) == (0, 0)
    labelled = [one.sentence for one in stored(workspace, project) if one.sentence.labels.spans]
    assert [one.columns["shop"] for one in labelled] == ["South", "North"]
    assert bring("b.csv", "text,aspect,shop\nThe bread was stale.,bread,West\n").added == 1


def test_a_file_with_corrected_columns_says_what_became_of_them(workspace, project, bring):
    bring("spring.csv", SPRING)
    corrected = bring("corrected.csv", SPRING.replace("North", "East"))
    assert corrected.added == 3
    assert "remove the earlier file, or both will count" in corrected.warnings[0]
    add(workspace, project, [Sentence("Fine.", "1", columns={"shop": "North"})])
    by_id = add(workspace, project, [Sentence("Fine.", "1", columns={"shop": "East"})])
    assert by_id.added == 0
    assert "keeps the columns that it came with" in by_id.warnings[0]


def test_rows_with_one_id_and_text_but_other_columns_are_other_reviews(workspace, project):
    rows = [Sentence("Fine.", "K7", columns={"day": str(day)}) for day in range(7)]
    assert [add(workspace, project, rows).added for _ in range(2)] == [7, 0]


def test_a_file_is_listed_with_the_share_that_went_to_test(workspace, project):
    add(workspace, project, unlabelled(40), test_share=0.25)
    add(workspace, project, unlabelled(2, start=40))
    add(workspace, project, unlabelled(2, start=50), split="test")
    state = status(workspace, project.id)
    mixed = f"{state.train.sentences - 2} train, {state.test.sentences - 2} test"
    assert [file.splits for file in state.files] == [mixed, "train", "test"]
