"""The rules that hold for every format, and JSONL and plain text."""

import json
import tracemalloc
from dataclasses import asdict

import pytest

from rncrf.errors import RncrfError
from rncrf.formats.files.limits import check_upload_size
from rncrf.formats.files.source import NamedFile, ReadOptions
from rncrf.formats.reading import Reader, read_sentences
from rncrf.formats.rows.anchoring import INSIDE_A_WORD
from rncrf.formats.rows.overlaps import OVERLAPPING
from rncrf.formats.writing import WRITE_FORMATS
from rncrf.text.labels import ASPECT, BOTH, OPINION
from tests.rncrf.formats.examples import jsonl, labelled, terms, written


def span(start, end, label=ASPECT, **more):
    return {"start": start, "end": end, "label": label, **more}


def test_not_labelled_is_not_the_same_as_nothing_found(read):
    rows = [
        {"text": "a"},
        {"text": "b", "spans": []},
        {"text": "c", "spans": [], "covers": ["ASPECT"]},
    ]
    assert [s.labels.covers for s in read("a.jsonl", jsonl(*rows))] == [set(), BOTH, {ASPECT}]


def test_a_jsonl_row_is_never_split_stripped_or_normalised(read):
    text = " Good  cafe\u0301.\r\nRude\u00a0staff. "
    [sentence] = read("a.jsonl", jsonl({"text": text, "spans": [span(20, 25)]}))
    assert (sentence.text, terms(sentence)) == (text, [("staff", ASPECT)])


def test_ids_and_other_fields_are_kept_as_typed(read):
    [first, second] = read(
        "a.jsonl", '{"id": 1.10, "Text": "null", "stars": 4}\n{"id": "007", "text": 12}'
    )
    assert (first.id, first.text, first.columns) == ("1.10", "null", {"stars": "4"})
    assert (second.id, second.text) == ("007", "12")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_longer_than_the_buffer_reads_as_its_rows(read, indent):
    rows = [{"id": str(number), "text": f'{"é" * 200} ]"{number}'} for number in range(600)]
    sentences = read("a.json", json.dumps(rows, indent=indent))
    assert [{"id": s.id, "text": s.text} for s in sentences] == rows


def test_an_aspect_wins_an_overlap_and_the_loss_is_counted(read, report):
    row = {"text": "A hot dog", "spans": [span(2, 5, OPINION), span(6, 9), span(2, 9), span(2, 9)]}
    [sentence] = read("a.jsonl", jsonl(row))
    assert terms(sentence) == [("hot dog", ASPECT)]
    assert report.messages() == [f"{OVERLAPPING}: 2 (line 1)."]


def test_offsets_that_cut_a_word_are_reported(read, report):
    read(
        "a.jsonl",
        jsonl(
            {"text": "寿司好吃", "spans": [span(0, 2)]},
            {"text": "Cafe\u0301 menu", "spans": [span(5, 9)]},
        ),
    )
    assert report.messages() == [f"{INSIDE_A_WORD}: 1 (line 2)."]


def test_a_term_is_found_however_its_accents_are_stored(read):
    [sentence] = read(
        "a.jsonl", jsonl({"text": "Fine cafe\u0301", "spans": [span(5, 9, term="café")]})
    )
    assert terms(sentence) == [("cafe\u0301", ASPECT)]


def test_label_names_are_listed_mapped_or_ignored(read, outline_of):
    content = jsonl(
        {
            "text": "Nice tea here",
            "spans": [span(0, 4, "op"), span(5, 8, "DISH"), span(9, 13, "LOC")],
        }
    )
    assert outline_of("a.jsonl", content).names.labels == {"DISH", "LOC", "op"}
    with pytest.raises(RncrfError, match=r'line 1: the labels "DISH", "LOC" are neither.*--label'):
        read("a.jsonl", content)
    [sentence] = read("a.jsonl", content, label_names={"DISH": "aspect", "LOC": "ignore"})
    assert terms(sentence) == [("Nice", OPINION), ("tea", ASPECT)]


def test_covers_reads_only_the_labels_that_it_names(read):
    content = jsonl({"text": "Nice tea", "spans": [span(0, 4, OPINION), span(5, 8)]})
    [sentence] = read("a.jsonl", content, covers=("opinion",))
    assert (terms(sentence), sentence.labels.covers) == ([("Nice", OPINION)], {OPINION})


def test_ignored_labels_may_be_broken(read):
    [sentence] = read(
        "a.jsonl", jsonl({"text": "Tea", "spans": [{"start": "x"}]}), ignore_labels=True
    )
    assert not sentence.labels.covers


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n\n{"text": "b\n{"text": "c"}\n', "line 3: .*not valid JSON"),
        ('[{"text": "a"},', "cut short"),
        ("just words\n", "line 1: expected a JSON object"),
        ('{"text": ' + "[" * 100_000, "nested too deeply"),
        (jsonl({"opis": "a"}), '--text-column: "opis"'),
        (jsonl({"text": "Tea", "spans": [span(1, 9)]}), "1-9 does not fit a text of 3"),
        (jsonl({"text": "Tea", "spans": [span(0.5, 2)]}), '"start" must be a whole number'),
        (jsonl({"text": "Tea", "spans": "none"}), '"spans" must be a list'),
        (jsonl({"text": "Tea", "spans": [span(0, 3, polarity="meh")]}), 'polarity "meh"'),
        (
            jsonl({"text": "Tea", "spans": [span(0, 3)], "covers": ["OPINION"]}),
            '"covers" leaves out',
        ),
        ('{"text": "half \\ud83d"}', "surrogate"),
        (jsonl({"text": "word " * 5_000}), "25,000 characters, over the limit of 5,000"),
        ("\n\n", "no sentences"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_name_place_and_cause(read, content, message):
    with pytest.raises(RncrfError, match=f"^a.jsonl.*{message}"):
        read("a.jsonl", content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Café\n"),
        ("a.csv", "text\nCafé\n"),
        ("a.jsonl", '{"text": "Café"}\n'),
        ("a.bio", "Café O\n"),
        ("a.xml", "<sentences><sentence><text>Café</text></sentence></sentences>"),
    ],
)
def test_an_encoding_is_named_and_never_guessed(read, name, content):
    assert read(name, content.encode("utf-8-sig"))[0].text == "Café"
    with pytest.raises(RncrfError, match="--encoding"):
        read(name, content.encode("cp1252"))
    for encoding in ("cp1252", "utf-16"):
        assert read(name, content.encode(encoding), encoding=encoding)[0].text == "Café"
    with pytest.raises(RncrfError, match="--encoding"):
        read(name, content, encoding="klingon")


def test_the_line_that_is_not_utf_8_is_named(read):
    with pytest.raises(RncrfError, match="line 3001: this is not utf-8"):
        read("a.txt", b"Fine tea.\n" * 3000 + b"Caf\xe9 au lait\n")


def test_utf_16_with_no_mark_is_not_read_as_spaced_out_text(read):
    with pytest.raises(RncrfError, match="--encoding"):
        read("a.txt", "Fine tea.\n".encode("utf-16-le"))


def test_a_missing_file_is_a_plain_message(tmp_path):
    with pytest.raises(RncrfError, match=r"gone\.csv: the file cannot be read"):
        next(read_sentences(tmp_path / "gone.csv"))


def test_an_oversized_line_review_or_upload_names_its_limit(read):
    with pytest.raises(RncrfError, match="limit of 10,000,000 characters"):
        read("a.txt", "x" * 10_000_001)
    with pytest.raises(RncrfError, match="limit of 200,000"):
        read("a.txt", "Fine tea. " * 20_001)
    check_upload_size("a.csv", 200 * 2**20)
    with pytest.raises(RncrfError, match="limit of 200 MB"):
        check_upload_size("a.csv", 200 * 2**20 + 1)


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.txt", "Loved it I did\nSo did I\n", "text"),
        ("a.txt", "[sic] the soup\n{fine}\n", "text"),
        ("a.txt", "Rich in B-12\n", "text"),
        ("a.txt", "No comment, review later\n", "text"),
        ("a.txt", "id;text\n1;Fine\n", "csv"),
        ("a.txt", "id\ttext\n1\tFine\n", "tsv"),
        ("a.txt", "tasty +1, slow -1\nNIL\n", "opinions"),
        ("a.txt", "Fine tea####[([1], [0], 'POS')]\n", "aste"),
        ("a.txt", '{"text": "Fine"}\n', "jsonl"),
        ("a.tsv", "Fine\tB-OP\ntea\tO\n", "bio"),
        ("a.conll", "# text = Tea\n1\tTea\t_\t_\t_\t_\t0\troot\t_\t_\n", "conllu"),
        ("A.XML", "", "semeval"),
        ("a.jsonl", '{"text": "Fine", "label": "positive", "answer": "Thanks!"}\n', "jsonl"),
    ],
)
def test_the_format_is_told_from_the_name_and_first_lines(save, name, content, format):
    reader = Reader(NamedFile(save("upload", content), name), ReadOptions())
    assert reader.source.options.format == format


def test_options_survive_json(read):
    options = json.loads(
        json.dumps(asdict(ReadOptions(covers=("ASPECT",), label_names={"X": None})))
    )
    [sentence] = read("a.bio", "Fine B-X\ntea B-ASP\n", **options)
    assert terms(sentence) == [("tea", ASPECT)]


@pytest.mark.parametrize("format", ["semeval", "csv"])
def test_memory_does_not_grow_with_the_file(save, format):
    sentence = labelled("Fine tea", ("Fine", OPINION), ("tea", ASPECT))

    def peak(count):
        path = save(f"a{WRITE_FORMATS[format].suffix}", written([sentence] * count, format))
        tracemalloc.start()
        assert sum(1 for _ in read_sentences(path)) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(1_000) + 50_000 > peak(2_000)
