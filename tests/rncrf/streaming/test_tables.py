import csv
import json
from io import BytesIO

import pandas as pd
import pytest

import rncrf
from rncrf.model.encoders import frozen
from rncrf.model.encoders.cache import MemoryCache
from rncrf.starter.models import starter_folder
from rncrf.streaming.stream import Stream
from rncrf.streaming.tagging import tag_file
from tests.rncrf.streaming.conftest import at_share, interrupt, run

pytestmark = pytest.mark.slow

OFFLINE = starter_folder("offline")
ROWS = [
    {"text": "The battery is great. The screen is awful.", "category": "=HYPERLINK(1)"},
    {"text": "- The staff were rude.", "category": "a;b"},
]


@pytest.fixture
def table(tmp_path):
    pd.DataFrame(ROWS).to_csv(tmp_path / "reviews.csv", index=False)
    return tmp_path / "reviews.csv"


def test_csv_has_a_row_for_each_quad_beside_the_files_columns_and_no_formula(table):
    written = run("tag", table, "--model", OFFLINE, "--to", "csv").stdout_bytes.decode("utf-8-sig")
    rows = list(csv.DictReader(written.splitlines()))
    wanted = ("aspect", "opinion", "polarity", "category", "sentence", "file_category")
    assert [tuple(map(row.get, wanted)) for row in rows] == [
        ("battery", "great", "positive", "", "The battery is great.", "'=HYPERLINK(1)"),
        ("screen", "awful", "negative", "", "The screen is awful.", "'=HYPERLINK(1)"),
        ("staff", "rude", "negative", "", "'- The staff were rude.", "a;b"),
    ]
    assert all(0.3 < float(row["confidence"]) <= 1 for row in rows)


def test_the_library_gives_the_commands_table(table, tmp_path):
    run("tag", table, "--model", OFFLINE, "--to", "parquet", "-o", tmp_path / "out.parquet")
    model, written = rncrf.load(OFFLINE), pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(rncrf.table(rncrf.tag(table, model)), written)
    of_frame = rncrf.table(rncrf.tag(pd.DataFrame(ROWS, index=[7, 9]), model))
    assert of_frame.review_id.tolist() == ["7", "7", "9"]
    assert of_frame.file_category.tolist() == written.file_category.tolist()
    assert len(rncrf.tag(ROWS[0]["text"], model, split_reviews=False)) == 1
    assert list(rncrf.table(rncrf.tag([], model)).columns) == list(written.columns[:-1])
    with pytest.raises(rncrf.RncrfError, match='no column "body"'):
        rncrf.tag(pd.DataFrame(ROWS), model, text_column="body")


def test_a_model_of_terms_alone_gives_a_row_for_each_term(model):
    (sentence,) = rncrf.tag("The soup was cold.", model)
    rows = rncrf.table([sentence]).fillna({"aspect": "", "opinion": ""})
    assert (rows.aspect + rows.opinion).tolist() == ["soup", "cold"]


def test_an_output_named_like_a_table_is_one_unless_a_format_is_named(table, tmp_path):
    out = tmp_path / "out.CSV"
    run("tag", table, "--model", OFFLINE, "-o", out)
    assert out.read_text("utf-8-sig").startswith('"aspect","opinion"')
    run("tag", table, "--model", OFFLINE, "-o", out, "--to", "jsonl")
    assert json.loads(out.read_text().splitlines()[0])["quads"]


def test_a_table_with_no_rows_replaces_no_file(tmp_path):
    (source := tmp_path / "in.txt").write_text("It was on a Monday.\n")
    (out := tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(rncrf.RncrfError, match="No terms were found"):
        tag_file(Stream(source, out), OFFLINE, table="csv")
    assert out.read_text() == "earlier"


def test_a_table_resumes_to_the_same_bytes_and_not_as_jsonl(reviews, tmp_path):
    whole, stream = BytesIO(), Stream(reviews, tmp_path / "out.csv")
    tag_file(Stream(reviews, whole), OFFLINE, table="csv")
    with pytest.raises(KeyboardInterrupt):
        tag_file(stream, OFFLINE, table="csv", progress=at_share(0.5, interrupt))
    with pytest.raises(rncrf.RncrfError, match="--to has changed"):
        tag_file(stream, OFFLINE)
    assert tag_file(stream, OFFLINE, table="csv").resumed
    assert stream.target.read_bytes() == whole.getvalue()
    assert not (tmp_path / "out.csv.partial").exists()


def test_tagging_a_file_keeps_no_encoded_sentence(table, monkeypatch):
    kept = {}
    monkeypatch.setattr(frozen, "memory", MemoryCache())
    monkeypatch.setattr(frozen.memory, "put", kept.update)
    assert tag_file(Stream(table, BytesIO()), starter_folder("default")).sentences == 3
    assert not kept


def test_a_column_of_praise_or_blame_sets_the_polarity_in_the_command_and_the_library(tmp_path):
    frame = pd.DataFrame(
        {
            "good": ["The food is terrible.", "N/A"],
            "bad": ["The screen is great. The tea is too."] * 2,
        }
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    columns = ["good=positive", "bad=negative"]
    options = [word for column in columns for word in ("--text-column", column)]
    written = run("tag", tmp_path / "a.csv", "--model", OFFLINE, *options).stdout.splitlines()
    rows = [*map(json.loads, written)]
    assert all(row["predicted"] for row in rows)
    assert {(r["columns"]["text_column"], q["polarity"]) for r in rows for q in r["quads"]} == {
        ("good", "positive"),
        ("bad", "negative"),
    }
    tagged = rncrf.tag(frame, rncrf.load(OFFLINE), text_column=columns)
    assert [(s.text, s.position, [q.polarity for q in s.labels.quads]) for s in tagged] == [
        (row["text"], row["position"], [quad["polarity"] for quad in row["quads"]]) for row in rows
    ]
