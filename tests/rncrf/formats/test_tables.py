import datetime
import io
import zipfile

import openpyxl
import pytest

from rncrf.errors import RncrfError
from rncrf.formats.tables import excel
from rncrf.text.labels import ASPECT
from tests.rncrf.formats.examples import terms

CLEAN = 'id,text,stars\n007,"Hot, ""fresh"" and\ncheap",5\nNA,null,\n'
EXPECTED = [("007", 'Hot, "fresh" and\ncheap', {"stars": "5"}), ("NA", "null", {})]


def summary(sentences):
    return [(s.id, s.text, s.columns) for s in sentences]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace(",", ";").replace("Hot;", "Hot,"),
        CLEAN.replace(",", "\t").replace("Hot\t", "Hot,"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("Hot;", "Hot,"),
        CLEAN.replace("id,text,stars", "ID, TEXT ,stars"),
        CLEAN.replace("5\n", "5\r\n\r\n,,\r\n") + ",,\n",
        "Review\nExported on Monday, by the shop\n\n" + CLEAN,
        CLEAN.replace("NA,", "id,text,stars\nNA,"),
        CLEAN.removesuffix(",\n"),
        'id, text, stars\n007, "Hot, ""fresh"" and\ncheap", 5\nNA, null, \n',
    ],
    ids=[
        "clean",
        "bom",
        "semicolons",
        "tabs",
        "sep",
        "capitals",
        "empty",
        "title",
        "joined",
        "short",
        "spaced",
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_file(read, content):
    assert summary(read("a.csv", content)) == EXPECTED


def test_with_one_column_a_comma_is_text(read):
    texts = [s.text for s in read("a.csv", 'Text\nHot, cheap\n"Slow; dear, cold"\n')]
    assert texts == ["Hot, cheap", "Slow; dear, cold"]


def test_quotes_are_text_in_a_tsv_that_has_no_quoting(read):
    texts = [s.text for s in read("a.tsv", 'id\ttext\n1\t"Fresh" fish\n2\tA 13" screen\n')]
    assert texts == ['"Fresh" fish', 'A 13" screen']


def test_the_user_chooses_among_the_columns(read, outline_of):
    content = "Shop export\nnr;opis;sklep\n1;Dobra kawa, serio;A\n"
    assert list(outline_of("a.csv", content).first_values) == ["nr", "opis", "sklep"]
    with pytest.raises(RncrfError, match=r'row 2: .*--text-column: "nr", "opis", "sklep"'):
        read("a.csv", content.replace("Dobra kawa, serio", "Dobra"))
    sentences = read("a.csv", content, text_column="Opis", id_column="nr")
    assert summary(sentences) == [("1", "Dobra kawa, serio", {"sklep": "A"})]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,Hot, cheap\n", "row 2: the row has 3 cells, but the header has 2"),
        ('id,text\n1,Fine\n2,"Open\n3,Fine\n', "row 3: a cell opens a quote"),
        ("text,Text\na,b\n", 'two columns are called "text"'),
        ("Fine tea\nSlow staff\n", "If this row is no header, add one"),
        ("", "empty"),
        ("text,aspect\n", "no sentences"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(read, content, message):
    with pytest.raises(RncrfError, match=message):
        read("a.csv", content)


def test_rows_of_one_review_are_numbered_through(read):
    sentences = read("a.csv", "id,review_id,text\na,r1,Fine. Hot.\nb,r1,Slow.\nc,r2,Cold.\n")
    assert [(s.id, s.review_id, s.position) for s in sentences] == [
        ("a:0", "r1", 0),
        ("a:1", "r1", 1),
        ("b", "r1", 2),
        ("c", "r2", 0),
    ]


def test_a_table_with_an_aspect_in_each_row_gives_labelled_sentences(read):
    header = "id,Sentence,Aspect Term,polarity,from,to\n"
    [sentence] = read("a.csv", header + "1,Tea. Cake.,Tea,positive,0,3\n1,Tea. Cake.,Cake,,5,9\n")
    assert terms(sentence) == [("Tea", ASPECT), ("Cake", ASPECT)]
    assert (sentence.labels.covers, sentence.labels.spans[0].polarity) == ({ASPECT}, "positive")
    with pytest.raises(RncrfError, match='row 2: the span 1-3 covers "ea", but its term is "pie"'):
        read("a.csv", header + "1,Tea,pie,,1,3\n")


def test_excel_cells_read_as_they_show(read):
    book = workbook(
        Data=[
            ["Reviews"],
            [],
            ["ID", "Text", "day"],
            [7, "=SUM(A1)", datetime.date(2024, 2, 1)],
            [8.0, "NA", True],
        ]
    )
    book["Data"]["A4"].number_format = "000"
    assert summary(read("a.xlsx", saved(book))) == [
        ("007", "=SUM(A1)", {"day": "2024-02-01"}),
        ("8", "NA", {"day": "TRUE"}),
    ]


def test_a_formula_that_excel_has_computed_gives_its_result(read):
    original = zipfile.ZipFile(
        io.BytesIO(saved(workbook(Data=[["id", "text"], [1, "Hot"], ["=A2+1", "Cold"]])))
    )
    with zipfile.ZipFile(out := io.BytesIO(), "w") as computed:
        for name in original.namelist():
            content = (
                original.read(name).replace(b"<v />", b"<v>2</v>").replace(b"<v></v>", b"<v>2</v>")
            )
            computed.writestr(name, content)
    assert [s.id for s in read("a.xlsx", out.getvalue())] == ["1", "2"]


def test_the_sheet_with_a_text_column_is_read_and_the_others_are_reported(read, outline_of, report):
    content = saved(workbook(Notes=[["About"]], May=[["text"], ["Hot"]], June=[["text"], ["Cold"]]))
    assert outline_of("a.xlsx", content).sheets == ["Notes", "May", "June"]
    assert [s.text for s in read("a.xlsx", content)] == ["Hot"]
    assert report.messages() == [f'{excel.OTHER_SHEETS}: 2 ("Notes", "June").']
    assert [s.text for s in read("a.xlsx", content, sheet="June")] == ["Cold"]


def test_a_workbook_that_is_damaged_old_or_too_large_is_refused(read, monkeypatch):
    content = saved(workbook(Data=[["text"], ["Hot"]]))
    with pytest.raises(RncrfError, match="not a readable"):
        read("a.xlsx", content[:-40])
    with pytest.raises(RncrfError, match=r"Save it as \.xlsx"):
        read("a.xls", b"\xd0\xcf")
    monkeypatch.setattr(excel, "WORKBOOK_MEGABYTES", 0.001)
    with pytest.raises(RncrfError, match="unpacks to over the limit"):
        read("a.xlsx", content)
