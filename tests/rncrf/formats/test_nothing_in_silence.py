"""A file is read right, or what was not read is named, or it is refused with advice that works."""

import json

import pytest

from rncrf.errors import RncrfError
from rncrf.formats.reading import EMPTY_TEXTS
from rncrf.formats.rows.markup import HAS_HTML
from rncrf.formats.rows.slips import ODD_ROWS
from rncrf.formats.semeval.reading import REVIEW_LEVEL
from rncrf.text.labels import ASPECT, OPINION
from tests.rncrf.formats.examples import jsonl, quads, terms
from tests.rncrf.formats.test_other_tools import region, task
from tests.rncrf.formats.test_tables import saved, workbook
from tests.rncrf.formats.test_token_formats import conllu

TEXT = "The green tea was hot"


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ([{"start": 10, "end": 13, "label": "ASPECT"}], "labels"),
        ([[10, 13, "ASPECT"]], "labels"),
        ([["tea", "positive"]], "labels"),
        ({"entities": [[10, 13, "ASPECT"]]}, "labels"),
        (["O", "O", "B-ASPECT", "O", "O"], "tags"),
        ("O O B-ASPECT O O", "tags"),
        (["tea"], "aspect"),
        ("tea", "aspect"),
    ],
)
@pytest.mark.parametrize("name", ["a.jsonl", "a.tsv"])
def test_a_field_that_looks_like_labels_is_named_and_the_advice_works(
    read, report, name, value, kind
):
    cell = value if isinstance(value, str) else repr(value)
    content = (
        jsonl({"text": TEXT, "gold": value}) if name == "a.jsonl" else f"text\tgold\n{TEXT}\t{cell}"
    )
    assert not read(name, content, fields={"gold": "ignore"})[0].labels.covers
    assert not report.counts
    assert not read(name, content)[0].labels.covers
    [warning] = report.messages()
    assert '"gold", which looks like labels' in warning
    assert terms(read(name, content, fields={"gold": kind})[0]) == [("tea", ASPECT)]


def test_a_reviews_own_columns_are_no_labels(read, report):
    rows = [
        "Start,End,Comment,Label,category,target,title,votes",
        '2024-03-01 09:00,2024-03-01 09:02,Fine tea here.,positive,Drinks,1,Nice,"[2, 3]"',
        '2024-03-01 10:00,2024-03-01 10:07,Slow at the till.,negative,Shop,0,Slow,"[0, 0]"',
    ]
    sentences = read("a.csv", "\n".join(rows))
    assert [(s.labels.covers, len(s.columns)) for s in sentences] == [(set(), 7)] * 2
    assert not report.counts


def test_an_aspect_column_of_categories_is_not_taken_for_terms(read, report):
    [sentence] = read("a.csv", "text,aspect,polarity\nFine tea,drinks,positive")
    assert (sentence.labels.covers, '"aspect"' in report.messages()[0]) == (set(), True)


@pytest.mark.parametrize(
    ("text", "seems"),
    [
        ("Hot tea####tea|positive", "####"),
        ("The/O tea/B-ASP was/O hot/O", "word=TAG"),
        ("The $T$ was hot", r"\$T\$"),
        ("T1\tAspect 4 7\ttea", "brat"),
        ("tea[+2]##the tea was hot", "Hu and Liu"),
        ("The [B-ASP]tea[E-ASP] was hot", "marked up"),
        ("Hot tea\ttea\tpositive", "a tab and labels"),
        ("{'text': 'Hot tea'}", "Python records"),
        ("https://example.org/reviews/1.txt", "addresses"),
    ],
)
def test_texts_full_of_markup_are_refused_with_what_they_seem_to_be(read, text, seems):
    content = jsonl({"text": text}, {"text": "Fine"})
    with pytest.raises(RncrfError, match=f"line 1: the texts seem to be .*{seems}.*--markup keep"):
        read("a.jsonl", content)
    assert read("a.jsonl", content, markup="keep")[0].text == text


def test_ordinary_reviews_are_no_markup(read, report):
    texts = ["#1 tea, 10/10 A/B/C", "Holy ####, it's good", "I <3 it & you [sic]", "$5 = B grade"]
    assert [read("a.txt", text, split_reviews=False)[0].text for text in texts] == texts
    assert not report.counts


def test_html_is_reported_and_turned_into_text_on_request(read, report):
    content = 'Text\n"Fine tea.<br /><br />It&#39;s <b>hot</b> &amp; I <3 it<script>x()</script>"'
    assert "<br />" in read("a.csv", content)[0].text
    assert report.counts == {HAS_HTML: 1}
    assert [s.text for s in read("a.csv", content, markup="html")] == [
        "Fine tea.",
        "It's hot & I <3 it",
    ]
    row = {"text": "<b>tea</b>", "spans": [{"start": 3, "end": 6, "label": ASPECT}]}
    assert terms(read("a.jsonl", jsonl(row), markup="html")[0]) == [("tea", ASPECT)]


def test_a_header_is_not_found_in_a_row_of_data(read):
    rows = "1,review,Fine tea.\n2,review,Slow staff.\n3,comment,Nice yard.\n"
    with pytest.raises(RncrfError, match=r'--text-column: "id", "kind", "said"') as refusal:
        read("a.csv", "id,kind,said\n" + rows)
    assert refusal.value.remedy.choices == ("id", "kind", "said")
    assert len(read("a.csv", "id,kind,said\n" + rows, text_column="said")) == 3
    with pytest.raises(RncrfError, match="no header"):
        read("a.csv", rows)
    with pytest.raises(RncrfError, match=r"seem to be numbers.*--text-column"):
        read("a.csv", "review,said\n5,Fine tea\n4,Slow staff\n")


def test_a_workbook_with_no_plain_choice_asks_for_its_sheet(read):
    content = saved(workbook(Cover=[["Survey"]], Answers=[["nr", "said"], [1, "Fine tea"]]))
    with pytest.raises(RncrfError, match='--sheet: "Cover", "Answers"'):
        read("a.xlsx", content)
    assert read("a.xlsx", content, sheet="Answers", text_column="said")[0].text == "Fine tea"


def test_bio_whose_first_word_could_head_a_column_is_no_table(read):
    first, second = read(
        "a.txt", "Body\tB-ASPECT\nis\tO\nfirm\tB-OPINION\n\nText\tB-ASPECT\nblurs\tO\n"
    )
    assert (terms(first), second.text) == ([("Body", ASPECT), ("firm", OPINION)], "Text blurs")


def test_quotes_in_a_tsv_never_join_rows_unasked(read):
    texts = ['"Best tea ever', "Slow staff.", 'A cup of 3"']
    content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [s.text for s in read("a.tsv", content)] == texts
    content = "\n".join(["text", *texts])
    with pytest.raises(RncrfError, match=r"row 2: a quote opens here.*--quotes"):
        read("a.tsv", content)
    assert [s.text for s in read("a.tsv", content, quotes="text")] == texts
    assert len(read("a.tsv", content, quotes="cells", split_reviews=False)) == 1


def test_a_few_odd_records_do_not_refuse_a_dump(read, report):
    odd = [{"stars": 4}, {"reviewText": "x" * 5_001}]
    assert len(read("a.json", jsonl(*odd, *[{"reviewText": "Fine"}] * 100))) == 100
    assert report.messages() == [f"{EMPTY_TEXTS}: 1 (line 1).", f"{ODD_ROWS}: 1 (line 2)."]
    with pytest.raises(RncrfError, match="line 2: a sentence has 5,001 characters"):
        read("a.json", jsonl(*odd, {"reviewText": "Fine"}))


def test_all_unknown_names_are_listed_at_once_and_a_mapping_gives_polarity_and_category(read):
    content = jsonl(
        {"text": "Hot tea", "labels": [[0, 3, "OP_POS"]]},
        {"text": "Dim lamp", "labels": [[4, 8, "LIGHT#NEGATIVE"]]},
        {"text": "Dear pie", "labels": [[5, 8, "Cost"]]},
    )
    with pytest.raises(RncrfError, match='line 2: the labels "Cost", "LIGHT#NEGATIVE" are neither'):
        read("a.jsonl", content)
    names = {"Cost": "ASPECT:negative:PRICE", "*": "ASPECT:*"}
    assert [quads(s) for s in read("a.jsonl", content, label_names=names)] == [
        [(None, "Hot", None, "positive")],
        [("lamp", None, "LIGHT#NEGATIVE", "negative")],
        [("pie", None, "PRICE", "negative")],
    ]


def test_numbers_for_polarities_are_never_guessed(read):
    content = "text,aspect,label\nFine tea,tea,2\nBad pie,pie,0\n"
    with pytest.raises(RncrfError, match=r'the polarities "0", "2" are not.*--label "0=negative"'):
        read("a.csv", content)
    sentences = read("a.csv", content, label_names={"0": "negative", "2": "positive"})
    assert [s.labels.spans[0].polarity for s in sentences] == ["positive", "negative"]


def test_label_studio_line_breaks_polar_names_and_addresses(read):
    result = [
        region("a", 0, 8, "Mint\\ntea", "ASPECT"),
        region("b", 12, 16, "weak", "OP_NEG"),
        {"type": "relation", "from_id": "a", "to_id": "b"},
    ]
    [sentence] = read("a.json", task({"result": result}, text="Mint\ntea is weak"))
    assert quads(sentence) == [("Mint\ntea", "weak", None, "negative")]
    with pytest.raises(RncrfError, match="record 1: the task holds the address of a file"):
        read("a.json", task({"result": result}, text="/data/upload/1/f00-notes.txt"))


def test_doccano_may_count_graphemes(read):
    row = {"text": "Yum ☕️☕️ the scone was warm", "label": [[11, 16, "ASPECT"]]}
    assert terms(read("a.jsonl", json.dumps(row))[0]) == [("scone", ASPECT)]


def test_a_term_in_another_case_stays_at_its_own_offsets(read):
    row = {
        "text": "Tea, then tea",
        "spans": [{"start": 0, "end": 3, "label": ASPECT, "term": "tea"}],
    }
    assert read("a.jsonl", jsonl(row))[0].labels.spans[0].extent == (0, 3)


def test_stanzas_named_entities_are_no_labels(read, report, outline_of):
    content = conllu(
        "1-2 Al's _ _ ner=S-PERSON", "1 Al 3 nmod", "2 's 1 case", "3 tea 0 root ner=O"
    )
    [sentence] = read("a.conllu", content)
    assert (sentence.has_tree, sentence.labels.covers) == (True, set())
    assert '"ner" were not read as labels: 1 ("PERSON")' in report.messages()[0]
    assert outline_of("a.conllu", content).offered("label_names") == ["PERSON"]
    assert terms(read("a.conllu", content, label_names={"PERSON": ASPECT})[0]) == [("Al's", ASPECT)]


def test_a_reviews_own_categories_and_unknown_parts_of_labels_are_counted(read, report):
    sentences = "<sentences><sentence><text>Fine tea</text></sentence></sentences>"
    opinions = '<Opinions><Opinion category="DRINKS" polarity="positive"/></Opinions>'
    read("a.xml", f'<Reviews><Review rid="7">{sentences}{opinions}</Review></Reviews>')
    read("a.jsonl", jsonl({"text": TEXT, "quads": [{"aspect": "tea", "holder": "I"}]}))
    read("a.csv", f"text,aspect,label\n{TEXT},tea,DRINKS")
    assert 'Labels have "label", which was left out: 1 (row 2).' in report.messages()
    assert f"{REVIEW_LEVEL}: 1 (review 7)." in report.messages()
    assert 'Labels have "holder", which was left out: 1 (line 1).' in report.messages()
