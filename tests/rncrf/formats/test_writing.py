"""What the writers promise, checked with other people's readers where there are any."""

import ast
import csv
import io
import json
import random
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import conllu
import pytest
from seqscore.conll import LineSpec, ingest_conll_file

from rncrf.formats import aste, target, writing
from rncrf.formats.quads import INCOMPLETE
from rncrf.formats.semeval import writing as semeval
from rncrf.formats.writing import WRITE_FORMATS, write_sentences
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Quad, Span, check_labels
from rncrf.text.sentences import Sentence, Token
from tests.rncrf.formats.examples import labelled, quads, random_sentences, terms, written

REVIEW = labelled(
    "Very hot pizza pasta.",
    ("Very hot", OPINION, "positive"),
    ("pizza", ASPECT),
    ("pasta", ASPECT),
    links=[("pizza", "Very hot")],
    id="7",
)


def words_and_labels(sentence):
    return [("".join(term.split()), label) for term, label in terms(sentence)]


def test_adjacent_aspects_get_two_b_tags():
    assert (
        written([REVIEW], "bio")
        == b"Very\tB-OPINION\nhot\tI-OPINION\npizza\tB-ASPECT\npasta\tB-ASPECT\n.\tO\n\n"
    )
    assert written([REVIEW], "bio", paper_tags=True).split()[1::2] == b"BO IO BA BA O".split()


def test_a_bio_token_never_holds_white_space():
    sentence = replace(
        labelled("New\u00a0York \n pie", ("York", ASPECT)),
        tokens=(Token(0, 8), Token(9, 10), Token(11, 14)),
    )
    assert written([sentence], "bio") == b"New\tO\nYork\tB-ASPECT\npie\tO\n\n"


def test_bio_says_what_it_dropped(report):
    joined = replace(
        labelled("Food-awesome", ("Food", ASPECT), ("awesome", OPINION)), tokens=(Token(0, 12),)
    )
    partial = replace(REVIEW, id=None, labels=REVIEW.labels.only([ASPECT]))
    assert b"Food-awesome\tB-ASPECT\n" in written([REVIEW, joined, partial], "bio", report)
    assert report.counts == {
        writing.NO_POLARITIES: 2,
        writing.NO_LINKS: 1,
        writing.NO_DETAILS: 1,
        writing.NO_COVERS: 1,
        target.WIDENED: 2,
        target.SHARED: 1,
    }


def test_aste_says_what_it_dropped(report):
    out = io.BytesIO()
    assert (
        write_sentences([REVIEW, labelled("Tea", ("Tea", ASPECT))], out, "aste", report=report) == 1
    )
    assert out.getvalue() == b"Very hot pizza pasta .####[([2], [0, 1], 'POS')]\n"
    assert (report.counts[target.UNLINKED_SPANS], report.counts[aste.UNLINKED_SENTENCES]) == (1, 1)


@pytest.mark.parametrize("format", ["conllu", "aste", "bio"])
def test_spans_that_share_tokens_still_give_a_valid_file(read, format):
    generator = random.Random(1)
    sentences = []
    for sentence in random_sentences(2, 200, fully_labelled=True):
        cuts = [token for token in sentence.tokens[1:] if generator.random() < 0.5]
        starts = [sentence.tokens[0].start, *(token.start for token in cuts)]
        ends = [len(sentence.text[:end].rstrip()) for end in [*starts[1:], None]]
        sentences.append(replace(sentence, tokens=tuple(map(Token, starts, ends))))
    back = read("a.txt", written(sentences, format), format=format)
    assert len(back) > 30
    for sentence in back:
        check_labels(sentence.text, sentence.labels)


@pytest.mark.parametrize("format", WRITE_FORMATS)
def test_a_disputed_sentence_is_left_out_and_counted(report, format):
    disputed = replace(REVIEW, labels=replace(REVIEW.labels, disputed=(Span(20, 21, OPINION),)))
    assert written([REVIEW, disputed], format, report) == written([REVIEW], format)
    assert report.counts[writing.DISPUTED] == 1


def test_writing_starts_before_the_last_sentence_is_read():
    out = io.BytesIO()

    def sentences():
        yield from [REVIEW] * 1000
        assert out.tell()

    assert write_sentences(sentences(), out, "jsonl") == 1000


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1 tea", "-ish", "@home", "\t=1", " =1", "'=1"])
def test_no_csv_cell_can_run_as_a_formula(read, text):
    sentence = labelled(text, (text, ASPECT), id=text, review_id=text, position=0)
    content = written([sentence], "csv")
    [row] = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert [row[name] for name in ("id", "text", "term", "review_id")] == [f"'{text}"] * 4
    assert read("a.csv", content) == [sentence]


def test_xml_offsets_spell_their_terms_for_any_parser(report):
    sentences = [*random_sentences(3, 100), labelled("Bell\x07 tea", ("tea", ASPECT))]
    root = ElementTree.fromstring(written(sentences, "semeval", report))
    found = [(s.findtext("text"), term.attrib) for s in root for term in s.iter("aspectTerm")]
    assert len(found) == sum(len(sentence.labels.of(ASPECT)) for sentence in sentences)
    assert all(text[int(term["from"]) : int(term["to"])] == term["term"] for text, term in found)
    assert report.counts == {semeval.NOT_XML: 1}


def test_a_predicted_jsonl_row_says_so_and_gives_confidence():
    sentence = Sentence("Tea", labels=Labels((Span(0, 3, ASPECT, confidence=0.912345),), BOTH))
    assert json.loads(written([sentence], "jsonl", predicted=True)) == {
        "id": None,
        "text": "Tea",
        "spans": [{"start": 0, "end": 3, "label": "ASPECT", "confidence": 0.9123}],
        "predicted": True,
    }


def test_a_jsonl_row_is_one_line_by_any_reckoning():
    assert len(written(random_sentences(3, 100), "jsonl").decode().splitlines()) == 100


@pytest.mark.parametrize("predicted", [False, True])
def test_seqscore_finds_the_same_spans_in_bio(save, predicted):
    sentences = random_sentences(3, 100, fully_labelled=True)
    path = save("a.bio", written(sentences, "bio", predicted=predicted))
    [document] = ingest_conll_file(
        path,
        "BIO",
        "utf-8",
        LineSpec(0, -1),
        ignore_document_boundaries=True,
        allow_comment_lines=False,
    )
    found = [
        [("".join(each.mention_tokens(m)), m.type) for m in each.mentions] for each in document
    ]
    assert found == [*map(words_and_labels, sentences)]


def test_the_conllu_package_finds_the_same_trees():
    sentences = random_sentences(3, 100, fully_labelled=True)
    parsed = conllu.parse(written(sentences, "conllu").decode())
    assert [[(word["form"], word["head"] - 1) for word in each] for each in parsed] == [
        [(word, token.head) for word, token in zip(s.words, s.tokens, strict=True)]
        for s in sentences
    ]
    assert all("NE" in word["misc"] for each in parsed for word in each)


@pytest.mark.parametrize(
    ("format", "converter"), [("bio", "conll_ner_to_docs"), ("conllu", "conllu_to_docs")]
)
def test_spacy_convert_finds_the_same_spans(format, converter):
    convert = getattr(pytest.importorskip("spacy.training.converters"), converter)
    sentences = random_sentences(3, 60, fully_labelled=True)
    documents = convert(written(sentences, format).decode(), n_sents=1, no_print=True)
    found = [[("".join(e.text.split()), e.label_) for e in document.ents] for document in documents]
    assert found == [*map(words_and_labels, sentences)]


QUADS = Sentence(
    "Hot tea, but so dear",
    labels=Labels.from_quads(
        [
            Quad((4, 7), (0, 3), "DRINKS#QUALITY", "positive"),
            Quad(None, (16, 20), "drinks prices", "negative"),
        ]
    ),
)


@pytest.mark.parametrize(
    ("format", "line"),
    [
        ("aste", "Hot tea , but so dear####[([1], [0], 'POS')]"),
        ("acos", "Hot tea , but so dear\t1,2 DRINKS#QUALITY 2 0,1\t-1,-1 drinks_prices 0 5,6"),
        (
            "asqp",
            "Hot tea , but so dear####[['tea', 'DRINKS#QUALITY', 'positive', 'Hot'], "
            "['NULL', 'drinks prices', 'negative', 'dear']]",
        ),
    ],
)
def test_quads_are_written_as_their_datasets_have_them(format, line):
    assert written([QUADS], format).decode() == line + "\n"


@pytest.mark.parametrize("format", WRITE_FORMATS)
def test_no_format_loses_a_quad_in_silence(read, report, format):
    content = written([QUADS], format, report)
    said = " ".join(report.messages())
    [back] = read(f"a{WRITE_FORMATS[format].suffix}", content)
    is_whole = format in ("jsonl", "semeval", "asqp", "table", "table-parquet")
    assert (quads(back) == quads(QUADS)) == is_whole == (not said)


@pytest.mark.parametrize("format", WRITE_FORMATS)
def test_a_sentence_with_a_disputed_quad_is_left_out_and_counted(report, format):
    labels = replace(QUADS.labels, disputed_quads=(Quad(None, None, "SERVICE", "negative"),))
    assert written([QUADS, replace(QUADS, labels=labels)], format, report) == written(
        [QUADS], format
    )
    assert report.counts[writing.DISPUTED] == 1


@pytest.mark.parametrize("format", ["asqp", "acos"])
def test_a_sentence_that_lacks_a_category_is_no_gold_for_quads(report, format):
    assert written([REVIEW], format, report) == b""
    assert report.counts == {INCOMPLETE: 1}


def test_every_xml_term_has_the_polarity_that_the_official_scorer_reads():
    root = ElementTree.fromstring(written([QUADS, labelled("Tea", ("Tea", ASPECT))], "semeval"))
    assert [term.attrib["polarity"] for term in root.iter("aspectTerm")] == ["positive", ""]


@pytest.mark.parametrize(("format", "loader"), [("tokens", "json"), ("parquet", "parquet")])
def test_hugging_face_datasets_opens_token_lists_with_named_tags(
    save, tmp_path, monkeypatch, format, loader
):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    path = save(f"a{WRITE_FORMATS[format].suffix}", written([REVIEW, QUADS], format))
    loaded = datasets.load_dataset(loader, data_files=str(path), cache_dir=str(tmp_path))["train"]
    tags = loaded[0]["ner_tags"]
    if format == "parquet":
        tags = loaded.features["ner_tags"].feature.int2str(tags)
    assert loaded[0]["tokens"] == ["Very", "hot", "pizza", "pasta", "."]
    assert tags == ["B-OPINION", "I-OPINION", "B-ASPECT", "B-ASPECT", "O"]


def with_quad(text, *quad):
    return Sentence(
        text, labels=Labels.from_quads([Quad(*quad)] if quad else [], (), BOTH, ["links"])
    )


@pytest.mark.parametrize("format", ["aste", "asqp"])
def test_every_line_suits_the_usual_loaders_and_the_rest_is_counted(report, format):
    said = (4, 8), (0, 3), "food"
    sentences = [
        with_quad("Hot soup, isn't it? #", *said, "positive"),
        with_quad("We left."),
        with_quad("Hot soup", *said, "conflict"),
        with_quad("Hot soup", None, *said[1:], "negative"),
    ]
    lines = written(sentences, format, report).decode().splitlines()
    assert len(lines) + report.counts[aste.NO_TUPLES] + report.counts[aste.CONFLICTING] == 4
    assert len(lines) == {"aste": 1, "asqp": 2}[format]
    # As those loaders read a line.
    text, tuples = lines[0].split("####")
    assert text.split() == ["Hot", "soup", ",", "is", "n't", "it", "?", "#"]
    assert (
        ast.literal_eval(tuples)
        == {
            "aste": [([1], [0], "POS")],
            "asqp": [["soup", "food", "positive", "Hot"]],
        }[format]
    )


def test_an_acos_line_is_no_formula_and_comes_back_as_it_was(read):
    texts = ["= 1 + 1", "- cmd | x", "- nice"]
    content = written([with_quad(text, None, None, "food", "positive") for text in texts], "acos")
    assert [line[:1] for line in content.splitlines()] == [b"'", b"'", b"-"]
    assert [sentence.text for sentence in read("a.tsv", content)] == texts


def test_semeval_2016_predictions_have_only_the_published_attributes():
    root = ElementTree.fromstring(written([QUADS], "semeval16", predicted=True))
    assert [[*sentence.attrib] for sentence in root.iter("sentence")] == [["id"]]


def test_another_scheme_of_trees_is_valid_conllu_and_comes_back(read, save):
    tokens = (
        Token(0, 3, "NOUN", -1, "root"),
        Token(4, 8, "IN", 0, "prep"),
        Token(9, 13, "NOUN", 1, "pobj"),
        Token(13, 14, "PUNCT", 0, "punct"),
        Token(15, 18, "INTJ", -1, "root"),
    )
    sentence = Sentence("Tea with milk. Yum", "1", tokens)
    content = written([sentence], "conllu", parser="spacy:en_core_web_md")
    assert read("a.conllu", content) == [sentence]
    assert conllu.parse(content.decode())[0].metadata["parser"] == "spacy:en_core_web_md"
    validate = [sys.executable, "-m", "udtools.cli", "--lang", "en", "--level", "2"]
    result = subprocess.run([*validate, save("a.conllu", content)], capture_output=True, text=True)
    assert "PASSED" in result.stderr, result.stderr
