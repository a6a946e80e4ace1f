"""What docs/formats.md says that each format preserves."""

import random
from dataclasses import replace

import pytest

from rncrf.errors import RncrfError
from rncrf.formats.rows.anchoring import INSIDE_A_WORD
from rncrf.formats.rows.markup import HAS_HTML
from rncrf.formats.writing import WRITE_FORMATS
from rncrf.text.labels import ASPECT, Labels, Quad, QuadConfidence, check_labels
from rncrf.text.sentences import Sentence
from tests.rncrf.formats.examples import labelled, random_sentences, with_quads, written


def by_word(sentence, extent):
    return tuple(
        i for i, token in enumerate(sentence.tokens) if extent[0] <= token.start < extent[1]
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("format", ["jsonl", "semeval", "csv", "conllu"])
def test_text_labels_ids_and_columns_come_back_exactly(read, report, format, seed):
    sentences = random_sentences(seed, 150)
    back = read(f"out{WRITE_FORMATS[format].suffix}", written(sentences, format, report))
    assert back == [s if format == "conllu" else replace(s, tokens=()) for s in sentences]
    assert {what for what in report.counts if "looks like" not in what} <= {INSIDE_A_WORD, HAS_HTML}


def test_conllu_takes_the_papers_tags_too(read):
    sentences = random_sentences(3, 50)
    content = written(sentences, "conllu", paper_tags=True)
    assert (b"NE=BA" in content, b"NE=B-" in content) == (True, False)
    assert read("out.conllu", content) == sentences


@pytest.mark.parametrize("paper_tags", [False, True])
def test_bio_keeps_the_words_and_their_spans(read, paper_tags):
    def kept(sentence):
        return sentence.words, [
            (by_word(sentence, s.extent), s.label) for s in sentence.labels.spans
        ]

    sentences = random_sentences(4, 300, fully_labelled=True)
    back = read("out.txt", written(sentences, "bio", paper_tags=paper_tags))
    assert [*map(kept, back)] == [*map(kept, sentences)]


def test_aste_keeps_the_words_their_links_and_each_links_polarity(read):
    def kept(sentence):
        return sentence.words, [
            (by_word(sentence, link.aspect), by_word(sentence, link.opinion))
            for link in sentence.labels.links
        ]

    sentences = [s for s in random_sentences(5, 300, fully_labelled=True) if s.labels.links]
    back = read("out.txt", written(sentences, "aste"))
    sentences = [s for s in sentences if all(q.polarity != "conflict" for q in s.labels.quads)]
    assert [*map(kept, back)] == [*map(kept, sentences)]
    for before, after in zip(sentences, back, strict=True):
        for old, new in zip(before.labels.links, after.labels.links, strict=True):
            assert old.polarity in (new.polarity, None)


@pytest.mark.parametrize("format", ["jsonl", "semeval"])
def test_quads_and_what_was_looked_for_come_back_exactly(read, format):
    whole = with_quads(random_sentences(9, 200, fully_labelled=True))
    sentences = [
        *whole,
        *(replace(s, labels=s.labels.only([ASPECT])) for s in whole),
        *(
            replace(s, labels=s.labels.only_parts(["links"]))
            for s in whole
            if all(map(any, (q.ends for q in s.labels.quads)))
        ),
    ]
    back = read(f"out{WRITE_FORMATS[format].suffix}", written(sentences, format))
    assert [(s.labels.spans, s.labels.quads, s.labels.parts, s.columns) for s in back] == [
        (s.labels.spans, s.labels.quads, s.labels.parts, s.columns) for s in sentences
    ]


@pytest.mark.parametrize("format", ["acos", "aste", "semeval16"])
def test_each_quad_format_keeps_its_parts_of_every_quad(read, format):
    def kept(sentence, tokens):
        def end(extent):
            return extent and (by_word(sentence, extent) if tokens else extent)

        return {
            (
                end(quad.aspect),
                None if format == "semeval16" else end(quad.opinion),
                None if format == "aste" else quad.category,
                quad.polarity,
            )
            for quad in sentence.labels.quads
            if quad.is_link or format != "aste"
        }

    sentences = with_quads(random_sentences(10, 200, fully_labelled=True))
    back = read(f"out{WRITE_FORMATS[format].suffix}", written(sentences, format))
    tokens = format != "semeval16"
    assert [kept(s, tokens) for s in back] == [
        quads for s in sentences if (quads := kept(s, tokens)) or format != "aste"
    ]


@pytest.mark.parametrize("format", ["table", "table-parquet"])
def test_a_flat_table_of_predictions_never_comes_back_as_labels(read, format):
    sentence = labelled("Tea or tea", ("tea", ASPECT, "positive"))
    name = f"out{WRITE_FORMATS[format].suffix}"
    assert read(name, written([sentence], format))[0].labels.spans == sentence.labels.spans
    assert not read(name, written([sentence], format, predicted=True))[0].labels.covers


@pytest.mark.parametrize("format", [name for name in WRITE_FORMATS if "table" not in name])
def test_predictions_are_marked_and_never_come_back_as_labels(read, report, format):
    sentences = [
        s for s in with_quads(random_sentences(6, 30, fully_labelled=True)) if s.labels.links
    ]
    name, content = f"out{WRITE_FORMATS[format].suffix}", written(sentences, format, predicted=True)
    assert [sentence.labels.covers for sentence in read(name, content)] == [set()] * len(sentences)
    assert "model's predictions" in report.messages()[0]
    assert all(sentence.labels.spans for sentence in read(name, content, keep_predictions=True))


@pytest.mark.parametrize("format", WRITE_FORMATS)
def test_a_damaged_file_gives_valid_sentences_or_a_message_with_its_name(read, format):
    generator = random.Random(7)
    content = written(with_quads(random_sentences(8, 4, fully_labelled=True)), format)
    name, messages = f"damaged{WRITE_FORMATS[format].suffix}", []
    for _ in range(150):
        at = generator.randrange(len(content))
        patch = generator.choice([b"", b"9", b"-", b"\n", b"\t", b'"', b"\xff", b"[]", b"null"])
        try:
            for sentence in read(
                name, content[:at] + patch + content[at + generator.randint(0, 4) :]
            ):
                check_labels(sentence.text, sentence.labels)
        except RncrfError as error:
            messages.append(str(error))
    assert messages
    assert all(message.startswith(name) and "\n" not in message for message in messages)


def test_predicted_quads_come_back_with_their_confidence_on_request(read):
    quad = Quad((4, 7), (0, 3), "DRINKS", "positive", QuadConfidence(0.9, 0.5))
    content = written([Sentence("Hot tea", labels=Labels.from_quads([quad]))], "jsonl")
    assert not read("a.jsonl", content)[0].labels.covers
    [back] = read("a.jsonl", content, keep_predictions=True)[0].labels.quads
    assert (back, back.confidence) == (quad, quad.confidence)
