"""Reviews as sites, surveys and spreadsheets export them."""

import gzip
import io
import json
import tracemalloc

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from rncrf.errors import RncrfError
from rncrf.formats.rows import json_records
from rncrf.formats.rows.markup import MISDECODED
from rncrf.formats.rows.text_columns import NOT_IDS, PLACEHOLDERS
from rncrf.formats.tables import excel
from rncrf.formats.tables.delimited import SEVERAL_LINES
from rncrf.formats.target import WriteOptions
from rncrf.formats.writing import write_sentences
from rncrf.text.labels import BOTH, Labels, Quad
from rncrf.text.sentences import Sentence

STAYS = """id,inn,Liked,Disliked
7,Heron,The quiet yard. Our host too.,The steep old stairs
8,Heron,No Positive,The thin bath towels
9,Heron,The view of the dunes,n/a
10,Heron,,
"""
TEXTS = ["The oars were light.", "The hull leaked badly."]


def texts(sentences):
    return [sentence.text for sentence in sentences]


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_several_text_columns_are_the_parts_of_one_review(read, report):
    found = read("a.csv", STAYS, text_column=["Liked=positive", "Disliked=negative"])
    assert [(s.text, s.review_id, s.position, *s.columns.values()) for s in found] == [
        ("The quiet yard.", "7", 0, "Heron", "Liked", "positive"),
        ("Our host too.", "7", 1, "Heron", "Liked", "positive"),
        ("The steep old stairs", "7", 2, "Heron", "Disliked", "negative"),
        ("The thin bath towels", "8", 0, "Heron", "Disliked", "negative"),
        ("The view of the dunes", "9", 0, "Heron", "Liked", "positive"),
    ]
    assert len({s.id for s in found}) == 5
    assert all(s.labels == Labels() for s in found)
    assert report.counts[PLACEHOLDERS] == 2


def test_json_has_several_text_fields_too_and_each_must_exist(read):
    lines = '{"title": "Sturdy", "body": "It floats. It is light."}\n{"body": "It sank."}\n'
    found = read("a.jsonl", lines, text_column=["title", "body"])
    assert texts(found) == ["Sturdy", "It floats.", "It is light.", "It sank."]
    for name, content in (("a.jsonl", lines), ("a.csv", "title,body\nSturdy,It floats.\n")):
        with pytest.raises(RncrfError, match='no column "bdy"'):
            read(name, content, text_column=["title", "bdy"])


@pytest.mark.parametrize(
    ("content", "choices"),
    [
        (STAYS, ("Liked", "Disliked")),
        ("review,body\nSturdy,The oars were light.\nWet,The hull leaked.\n", ("review", "body")),
        ("review,story\nSturdy,The oars were light.\nWet,The hull leaked.\n", ("review", "story")),
    ],
)
def test_several_columns_of_prose_raise_a_question_that_can_be_answered(read, content, choices):
    with pytest.raises(RncrfError, match="several columns hold texts") as raised:
        read("a.csv", content)
    assert raised.value.remedy.choices == choices
    assert {s.columns["text_column"] for s in read("a.csv", content, text_column=choices)} == {
        *choices
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"guest,Urteil\nAda Moss,{TEXTS[0]}\nIvo Tarn,{TEXTS[1]}\n"),
        ("a.csv", "\n".join(["Urteil", *TEXTS])),
        ("a.json", json.dumps({"hits": [{"Urteil": text} for text in TEXTS]})),
    ],
)
def test_the_only_column_of_prose_is_taken_and_named(read, report, name, content):
    assert texts(read(name, content)) == TEXTS
    assert '"Urteil"' in report.messages()[0]


def test_a_first_review_is_not_taken_for_a_header(read):
    with pytest.raises(RncrfError, match="If this row is no header, add one"):
        read("a.csv", f"A fine little boat,5\n{TEXTS[0]},4\n{TEXTS[1]},1\n")


def test_an_id_that_different_reviews_share_is_a_column(read, report):
    rows = "id,text,stars\nK1,Fine boat.,5\nK1,Fine boat.,4\nK1,Poor boat.,1\n"
    assert {(s.id, s.columns["id"]) for s in read("a.csv", rows)} == {(None, "K1")}
    assert report.counts[NOT_IDS] == 1
    assert {s.id for s in read("a.csv", rows, id_column="id")} == {"K1"}
    assert {s.id for s in read("a.csv", "id,text,stars\n1,Fine.,5\n1,Light too.,5\n")} == {"1"}


RECORDS = [{"text": text, "stars": 120} for text in TEXTS]


@pytest.mark.parametrize("piece", [7, 1 << 18])
@pytest.mark.parametrize(
    ("wrapped", "ids", "columns"),
    [
        ({"page": 1234, "note": "all is well", "results": RECORDS, "next": None}, None, {}),
        ({"data": {"shop": {"content": RECORDS}}}, None, {}),
        (dict(zip("ab", RECORDS, strict=True)), "ab", {}),
        ({"meta": {"n": 2}, "reviews": dict(zip("ab", RECORDS, strict=True))}, "ab", {}),
        ({"canoe": RECORDS[:1], "punt": RECORDS[1:]}, None, {"key": "punt"}),
        ([{"boat": 1234, "reviews": [one]} for one in RECORDS], None, {"parent_boat": "1234"}),
    ],
)
def test_records_are_found_under_any_keys(read, monkeypatch, piece, wrapped, ids, columns):
    monkeypatch.setattr(json_records, "_PIECE", piece)
    found = read("a.json", json.dumps(wrapped, indent=1))
    assert texts(found) == TEXTS
    assert [s.id for s in found] == list(ids or [None, None])
    assert found[-1].columns == {"stars": "120", **columns}


def test_a_wrapper_may_be_larger_than_any_record(read, monkeypatch):
    for limit in ("_PIECE", "RECORD_CHARACTERS", "_SEARCHED_CHARACTERS"):
        monkeypatch.setattr(json_records, limit, 200)
    assert len(read("a.json", json.dumps({"results": RECORDS * 50}))) == 100


def test_a_record_with_no_text_is_not_taken_for_a_wrapper(read):
    first = {"id": 1, "replies": [{"text": "We are sorry to hear that."}]}
    assert texts(read("a.jsonl", "\n".join(map(json.dumps, [first, *RECORDS])))) == TEXTS


@pytest.mark.parametrize(
    "headers",
    [
        'Begun on,Who,How was it?\n"{""ImportId"":""a""}","{""ImportId"":""b""}",x\n',
        "Start Date,Response ID,How was it?\n",
        ",,Open-Ended Response\n",
    ],
)
def test_a_surveys_further_headers_are_no_answers(read, headers):
    rows = "".join(f"2025-05-0{day},R{day},{text}\n" for day, text in enumerate(TEXTS, 1))
    assert texts(read("a.csv", f"StartDate,ResponseId,Q1\n{headers}{rows}")) == TEXTS


def test_a_first_row_with_missing_numbers_is_no_header(read):
    rows = "text,stars,age\nFine boat,Not given,N/A\n" + "Poor boat,1,30\n" * 4
    assert len(read("a.csv", rows)) == 5


def test_a_merged_cell_belongs_to_each_of_its_rows(read):
    book = openpyxl.Workbook()
    rows = [["boat", "text", "day"], ["Punt", TEXTS[0], 1], [None, TEXTS[1], 2], [None, None, 3]]
    for row in (*rows, [None, "Dry.", 4]):
        book.active.append(row)
    book.active.merge_cells("A2:A4")
    book.active.merge_cells("B3:B4")
    found = read("a.xlsx", saved(book))
    assert [(s.text, s.columns.get("boat")) for s in found] == [
        (TEXTS[0], "Punt"),
        (TEXTS[1], "Punt"),
        ("Dry.", None),
    ]


def test_a_styled_cell_far_to_the_right_costs_nothing(read, monkeypatch):
    book = openpyxl.Workbook()
    for number, text in enumerate(["text", *TEXTS], 1):
        book.active.cell(number, 1, text)
        book.active.cell(number, 16_384).number_format = "0.0"
    seen = []
    monkeypatch.setattr(excel, "_shown", lambda cell: seen.append(cell) or cell.value)
    assert texts(read("a.xlsx", saved(book))) == TEXTS
    assert len(seen) < 20


def test_a_stray_quote_never_joins_rows_in_silence(read, report):
    stray = 'text,stars\n"Fine boat,5\nPoor oars,1\nIt draws 9",4\n'
    with pytest.raises(RncrfError, match="row 2: a quote opens here"):
        read("a.csv", stray)
    assert len(read("a.csv", stray, quotes="text")) == 3
    assert len(read("a.csv", stray, quotes="cells", split_reviews=False)) == 1
    paragraphs = 'text,stars\n"Fine, light\nand cheap, too,\nfast,dry",5\n'
    assert len(read("a.csv", paragraphs, split_reviews=False)) == 1
    read("a.csv", 'text\n"Fine boat\nIt draws 9"\n')
    assert report.counts[SEVERAL_LINES] == 1


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", "text\tn\nThé chaud\t1\n"), ("a.json", '{"text": "Thé chaud"}')]
)
def test_utf_16_is_known_by_its_mark(read, encoding, name, content):
    assert texts(read(name, f"\ufeff{content}".encode(encoding))) == ["Thé chaud"]


def test_text_that_was_decoded_wrongly_is_counted_and_kept(read, report):
    right = ["Thé chaud", "Fine 😀", "It’s dry", "Хорошо", "很好吃", "Dobré čaje", "NÃO, IRMÃ…"]
    wrong = [text.encode().decode("cp1252", "ignore") for text in right[:6]]
    assert texts(read("a.txt", "\n".join(right + wrong), split_reviews=False)) == right + wrong
    assert report.counts[MISDECODED] == len(wrong)


@pytest.mark.parametrize(
    ("yes", "no"), [("WAHR", "FALSCH"), ("VRAI", "FAUX"), ("VERDADERO", "FALSO"), ("是", "0")]
)
@pytest.mark.parametrize("format", ["table", "csv"])
def test_predictions_stay_predictions_once_excel_has_saved_them(read, format, yes, no):
    labels = Labels.from_quads([Quad((4, 8), (14, 19), None, "positive")], (), BOTH, ["links"])
    lines = []
    for predicted in (True, False):
        out = io.BytesIO()
        sentence = Sentence(TEXTS[0], labels=labels, review_id=str(int(predicted)))
        write_sentences([sentence], out, format, WriteOptions(predicted=predicted))
        written = out.getvalue().decode().replace("unnamed-1", f"unnamed-{len(lines)}")
        lines += written.splitlines(keepends=True)[bool(lines) :]
    resaved = "".join(lines).replace("True", yes).replace("true", yes).replace("False", no)
    assert [bool(s.labels.covers) for s in read("a.csv", resaved)] == [False, True]


def test_the_flat_table_comes_back_without_its_apostrophes(read):
    labels = Labels.from_quads([Quad((2, 6), (7, 12), None, "negative")], (), BOTH, ["links"])
    given = [
        Sentence("- Oars heavy", "-1", (), labels, "r", 3, {"text": "=1", "boat": boat})
        for boat in ("Punt", "Canoe")
    ]
    write_sentences(given, out := io.BytesIO(), "table")
    assert read("a.csv", out.getvalue()) == given


def peak_while_refused(read, name, content, message):
    tracemalloc.start()
    try:
        with pytest.raises(RncrfError, match=message):
            read(name, content)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("nested", [False, True])
def test_a_parquet_value_that_every_row_repeats_is_refused_unexpanded(read, nested):
    column = pyarrow.DictionaryArray.from_arrays([0] * 2_000, ["oar " * 250_000])
    column = pyarrow.ListArray.from_arrays([0, 2_000], column) if nested else column
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"text": column}), out, store_schema=False)
    assert peak_while_refused(read, "a.parquet", out.getvalue(), "over the limit") < 30_000_000


def test_an_oversized_text_in_xml_is_refused_before_it_is_all_read(read):
    start = gzip.compress(b"<sentences><sentence><text>")
    content = start + gzip.compress(b"oar " * 1_000_000) * 100
    assert peak_while_refused(read, "a.xml.gz", content, "over the limit") < 30_000_000


def test_a_text_may_come_in_an_object_with_its_language(read):
    reviews = [{"rating": 5, "text": {"text": text, "languageCode": "en"}} for text in TEXTS]
    assert texts(read("a.json", json.dumps({"name": "The Heron Inn", "reviews": reviews}))) == TEXTS


def test_names_for_groups_of_columns_are_not_the_header(read):
    rows = "".join(f"Ada,{text},{stars}\n" for stars, text in enumerate(TEXTS))
    assert texts(read("a.csv", f"Who,What,\nguest,Urteil,stars\n{rows}")) == TEXTS
