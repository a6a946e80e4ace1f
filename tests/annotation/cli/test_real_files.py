"""Files as people have them, through `rncrf import`, `export` and `tag`."""

import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from annotation.cli.main import cli
from rncrf.formats.reading import read_sentences
from rncrf.parsers import loading
from rncrf.parsers.plain import PlainParser

ODD_TEXTS = {
    "😀 Great pizza": "pizza",
    "Good food.\r\nRude staff.": "staff",
    "  Slow\u00a0\u00a0table  service ": "table  service",
    "Cafe\u0301 cre\u0300me was cold": "cre\u0300me",
    "<script>alert(1)</script> **bold** wine for $5 or $10": "wine",
    "=SUM(A1) bill": "bill",
}
CLEAN_TABLE = 'id,text\n007,"Fine, really"\nNA,null\n3,"Wrapped\nline"\n'
XML = """<sentences><sentence id="s9"><text>{}</text><aspectTerms>
<aspectTerm term="soup" from="1" to="5"/></aspectTerms></sentence></sentences>"""
EXPANDING = """<!DOCTYPE s [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;&a;">]>
<sentences><sentence><text>&b;</text></sentence></sentences>"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RNCRF_WORKSPACE", "workspace")
    monkeypatch.setenv("RNCRF_PARSER", "none")


def rncrf(*arguments):
    return CliRunner().invoke(cli, [*arguments, "--project", "p"], catch_exceptions=False)


def import_(name, content, *options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return rncrf("import", name, *options)


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def row(text, aspects=(), opinions=(), **fields):
    spans = [
        {"start": text.index(term), "end": text.index(term) + len(term), "label": label}
        for label, terms in (("ASPECT", aspects), ("OPINION", opinions))
        for term in terms
    ]
    return {"text": text, "spans": spans, **fields}


def exported(*options):
    return [*map(json.loads, rncrf("export", "--format", "jsonl", *options).stdout.splitlines())]


def terms(record):
    return [record["text"][span["start"] : span["end"]] for span in record["spans"]]


def unlabelled():
    queued = map(json.loads, rncrf("next", "-n", "99").stdout.splitlines())
    return {record["id"]: record["text"] for record in queued}


@pytest.mark.parametrize("format", ["jsonl", "conllu", "semeval", "csv"])
def test_exported_offsets_spell_the_marked_words(format):
    import_("odd.jsonl", jsonl(*(row(text, [term]) for text, term in ODD_TEXTS.items())))
    name = {"semeval": "out.xml"}.get(format, f"out.{format}")
    rncrf("export", "--format", format, "-o", name)
    found = [(one.text, *one.labels.spans) for one in read_sentences(name)]
    assert {text: text[span.start : span.end] for text, span in found} == ODD_TEXTS
    assert found[0][1].extent == (8, 13)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN_TABLE,
        "\ufeff" + CLEAN_TABLE,
        CLEAN_TABLE.replace("id,text", "ID,TEXT"),
        'id;Text\r\n007;Fine, really\r\n;\r\nNA;null\r\n\r\n3;"Wrapped\nline"',
        "Reviews of March,\n\n" + CLEAN_TABLE,
    ],
)
def test_a_table_reads_as_the_clean_file_with_its_values_as_typed(content):
    import_("reviews.csv", content)
    assert unlabelled() == {"007": "Fine, really", "NA": "null", "3": "Wrapped\nline"}


def test_a_pipe_is_read_whole():
    command = ["import", "-", "--project", "p"]
    CliRunner().invoke(cli, command, input=CLEAN_TABLE, catch_exceptions=False)
    assert unlabelled().keys() == {"007", "NA", "3"}


def test_another_encoding_is_read_only_when_it_is_named():
    content = "Crème brûlée".encode("cp1252")
    assert "--encoding" in import_("reviews.txt", content).stderr
    import_("reviews.txt", content, "--encoding", "cp1252")
    assert [*unlabelled().values()] == ["Crème brûlée"]


@pytest.mark.parametrize(
    "content",
    [
        "#\tO\npizza\tB-ASPECT\npasta\tB-ASPECT\nso\tB-OPINION\ngood\tI-OPINION\n\n",
        "-DOCSTART- X O\n\n# X O\npizza N I-ASPECT\npasta N B-ASPECT\n"
        "so R I-OPINION\ngood J I-OPINION",
        "# O\npizza S-ASPECT\npasta S-ASPECT\nso B-OPINION\ngood E-OPINION\n",
        "# O\r\npizza BA\r\npasta BA\r\nso BO\r\ngood IO\r\n",
    ],
)
def test_every_kind_of_bio_comes_out_as_iob2_with_adjacent_aspects_apart(content):
    import_("tagged.txt", content)
    assert rncrf("export").stdout == (
        "#\tO\npizza\tB-ASPECT\npasta\tB-ASPECT\nso\tB-OPINION\ngood\tI-OPINION\n\n"
    )


def test_an_aspect_wins_over_an_opinion_inside_it_with_a_counted_warning():
    result = import_("rows.jsonl", jsonl(row("A hot dog", ["hot dog"], ["hot"])))
    assert "(an aspect wins, then the longer span): 1 (line 1)" in result.stderr
    assert [*map(terms, exported())] == [["hot dog"]]


def test_wrong_xml_offsets_are_moved_only_where_the_term_occurs_once():
    assert "sentence id s9" in import_("two.xml", XML.format("The soup, oh the soup")).stderr
    assert rncrf("status").exit_code == 1
    assert "moved to it: 1 (sentence id s9)" in import_("one.xml", XML.format("The soup")).stderr
    assert [*map(terms, exported("--labels", "aspect"))] == [["soup"]]


def test_an_opinion_list_attaches_only_where_its_lines_fit():
    words = ["warm", "stale", "fresh", "burnt", "soft", "dry"]
    import_("rows.jsonl", jsonl(*(row(f"{w} bread", ["bread"], covers=["ASPECT"]) for w in words)))
    lines = [f"{word} +1\n" for word in words]
    assert "5 lines for 6 sentences" in import_("list.txt", "".join(lines[1:])).stderr
    assert "lines 2-5" in import_("list.txt", "".join([lines[0], *lines[2:], "NIL"])).stderr
    assert exported() == []
    assert "6 got new labels" in import_("list.txt", "".join(lines)).stdout
    assert [*map(terms, exported())] == [[word, "bread"] for word in words]


def test_labels_attach_to_known_sentences_and_a_copy_in_the_test_split_is_reported():
    import_("reviews.txt", "Cold tea\nNice view\n")
    assert "added 0 of 1" in import_("labels.jsonl", jsonl(row("Cold tea", ["tea"]))).stdout
    assert ([*map(terms, exported())], *unlabelled().values()) == ([["tea"]], "Nice view")
    result = import_("test.jsonl", jsonl(row("cold  tea")), "--split", "test")
    assert 'with a test sentence: 1 ("Cold tea")' in result.stderr


def test_no_cell_of_an_export_is_a_formula():
    import_("rows.jsonl", jsonl(row("=SUM(A1) tip", ["=SUM(A1)"], id="@id", review_id="-1+1")))
    _, cells = csv.reader(io.StringIO(rncrf("export", "--format", "csv").stdout))
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []
    assert "'=SUM(A1) tip" in cells


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("laughs.xml", EXPANDING, "the limit is none"),
        ("long.jsonl", jsonl({"text": "word " * 5000}), "over the limit of 5,000"),
        ("long.txt", "word " * 5000, "over the limit of 5,000"),
    ],
    ids=["entities", "jsonl", "text"],
)
def test_a_refusal_names_the_limit(name, content, limit):
    result = import_(name, content)
    assert (result.exit_code, name in result.stderr, limit in result.stderr) == (1, True, True)


def test_without_stanza_one_line_says_so_before_the_parse_begins(monkeypatch):
    def interrupt(*_arguments):
        raise KeyboardInterrupt

    monkeypatch.delenv("RNCRF_PARSER")
    monkeypatch.setattr(loading, "installed_pipelines", list)
    monkeypatch.setattr(PlainParser, "parse", interrupt)
    notice, *rest = import_("reviews.txt", "Cold tea").stderr.splitlines()
    assert "could not be downloaded" in notice
    assert "make spacy" in notice
    assert rest == ["", "Aborted!"]


def test_a_model_tags_odd_texts_as_they_are_and_its_spans_never_become_labels():
    taught = [row(f"{text} {n}", [term]) for text, term in ODD_TEXTS.items() for n in range(9)]
    import_("odd.jsonl", jsonl(*taught, *({"text": text} for text in ODD_TEXTS)))
    rncrf("train", "--preset", "offline")
    Path("new.jsonl").write_text(jsonl(*({"text": text} for text in ODD_TEXTS)))
    tagged = [*map(json.loads, rncrf("tag", "new.jsonl").stdout.splitlines())]
    assert {one["text"]: terms(one) for one in tagged} == {t: [w] for t, w in ODD_TEXTS.items()}

    predictions = exported("--predictions")
    assert [(one["predicted"], terms(one)) for one in predictions] == [
        (True, [term]) for term in ODD_TEXTS.values()
    ]
    assert "without their spans: 6" in import_("predicted.jsonl", jsonl(*predictions)).stderr
    assert len(exported()) == len(taught)

    (weights,) = Path("workspace").rglob("*.safetensors")
    copy = shutil.copytree(weights.parent, Path("copy"))
    (copy / weights.name).write_bytes(weights.read_bytes()[:100])
    result = CliRunner().invoke(cli, ["tag", "new.jsonl", "--model", "copy"])
    assert (result.stdout, "is damaged" in result.stderr) == ("", True)


def test_quads_go_through_a_project_and_its_model_into_predictions_and_the_card():
    said = {"hot": "positive", "weak": "negative"}

    def lines(numbers):
        return "".join(
            f"tea {n} is {word}####[['tea', 'DRINKS', '{polarity}', '{word}']]\n"
            for n in numbers
            for word, polarity in said.items()
        )

    import_(
        "train.txt", lines(range(20)) + "never again####[['NULL', 'ALL', 'negative', 'NULL']]\n"
    )
    import_("test.txt", lines([98]), "--split", "test")
    import_("new.txt", "tea 99 is weak")
    assert rncrf("export", "--format", "asqp").stdout == Path("train.txt").read_text()
    rncrf("train", "--preset", "offline", "--start-from", "none")
    predicted = rncrf("export", "--format", "asqp", "--predictions").stdout
    [quad] = json.loads(rncrf("tag", "new.txt").stdout)["quads"]
    terms = ["tea", "DRINKS", quad["polarity"], "weak"]
    assert predicted == f"tea 99 is weak####[{terms}] # predicted\n"
    rncrf("export", "--format", "bundle", "--citation", "Tea, 2nd ed.", "-o", "b.zip")
    card = zipfile.ZipFile("b.zip").read("README.md").decode()
    assert "Tea, 2nd ed." in card
