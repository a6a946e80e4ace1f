"""The public corpora, read as they were published."""

import ast
import io
import json
from xml.etree import ElementTree

import conllu
import pytest

from rncrf.errors import RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.opinion_lists import NOT_IN_TEXT, attach_opinions
from rncrf.formats.reading import read_sentences
from rncrf.formats.rows import placing
from rncrf.formats.rows.building import LOOSE_QUADS
from rncrf.formats.writing import write_sentences
from rncrf.text.labels import ASPECT, BOTH, OPINION
from tests.rncrf.formats.examples import quads, written

CORPORA = [
    ("res14-train", "semeval14/restaurants-train", "-v1", 53),
    ("res14-test", "semeval14/restaurants-test", "", 13),
    ("lap14-train", "semeval14/laptops-train", "-v1", 49),
    ("lap14-test", "semeval14/laptops-test", "", 2),
    ("res15-train", "semeval15/restaurants-train", "", 15),
    ("res15-test", "semeval15/restaurants-test", "", 7),
]


def as_in_gold(sentence):
    """The gold files give opinions their polarity, but not aspects."""
    spans = [
        {"start": span.start, "end": span.end, "label": span.label}
        | ({"polarity": span.polarity} if span.label == OPINION and span.polarity else {})
        for span in sentence.labels.spans
    ]
    covers = {} if sentence.labels.covers == BOTH else {"covers": sorted(sentence.labels.covers)}
    return {"id": sentence.id, "text": sentence.text, "spans": spans, **covers}


@pytest.mark.parametrize(("gold", "stem", "listed_for", "not_in_text"), CORPORA)
def test_the_xml_and_the_authors_lists_give_the_gold_files(
    shared_data, gold, stem, listed_for, not_in_text
):
    current = {sentence.id: sentence for sentence in read_sentences(shared_data / f"{stem}.xml")}
    listed = [current.get(s.id, s) for s in read_sentences(shared_data / f"{stem}{listed_for}.xml")]
    report = Report()
    attached = attach_opinions(listed, shared_data / f"{stem}{listed_for}.opinions.txt", report)
    rows = [as_in_gold(sentence) for sentence in attached if sentence.id in current]
    with (shared_data / f"gold/{gold}.jsonl").open(encoding="utf-8") as file:
        assert rows == [json.loads(line) for line in file]
    assert report.counts[NOT_IN_TEXT] == not_in_text


def test_the_v1_list_is_refused_for_the_v2_xml(shared_data):
    sentences = read_sentences(shared_data / "semeval14/restaurants-train.xml")
    opinions = shared_data / "semeval14/restaurants-train-v1.opinions.txt"
    with pytest.raises(RncrfError, match="this is an opinion list"):
        next(read_sentences(opinions))
    with pytest.raises(RncrfError, match=r"3,044 lines for 3,041 sentences.*v1 XML"):
        next(attach_opinions(sentences, opinions, Report()))


def test_the_authors_updated_list_is_refused_for_its_shifted_stretch(shared_data, tmp_path):
    lines = (shared_data / "semeval14/restaurants-train-v1.opinions.txt").read_text().splitlines()
    kept = [line for number, line in enumerate(lines, 1) if number not in (11, 2152, 2401)]
    (tmp_path / "updated.txt").write_text("\n".join(kept))
    sentences = read_sentences(shared_data / "semeval14/restaurants-train.xml")
    with pytest.raises(RncrfError, match=r"lines 234\d-239\d: the list is shifted.*1 earlier"):
        next(attach_opinions(sentences, tmp_path / "updated.txt", Report()))


def test_the_list_of_another_corpus_of_the_same_length_is_refused(shared_data):
    sentences = read_sentences(shared_data / "semeval14/restaurants-test.xml")
    with pytest.raises(RncrfError, match=r"lines \d+-\d+: no term"):
        next(
            attach_opinions(
                sentences, shared_data / "semeval14/laptops-test.opinions.txt", Report()
            )
        )


def test_a_gold_file_is_written_back_byte_for_byte(shared_data):
    path, out = shared_data / "gold/res15-test.jsonl", io.BytesIO()
    write_sentences(read_sentences(path), out, "jsonl")
    assert out.getvalue() == path.read_bytes()


def test_the_english_web_treebank_is_read_as_the_conllu_package_reads_it(shared_data):
    path, report = shared_data / "ud-ewt/dev.conllu", Report()
    with path.open(encoding="utf-8") as file:
        for ours, theirs in zip(
            read_sentences(path, report=report), conllu.parse_incr(file), strict=True
        ):
            words = [word for word in theirs if isinstance(word["id"], int)]
            assert (ours.id, ours.text) == (theirs.metadata["sent_id"], theirs.metadata["text"])
            assert ours.words == [word["form"] for word in words]
            assert [token[2:] for token in ours.tokens] == [
                (word["upos"], word["head"] - 1, word["deprel"]) for word in words
            ]
            assert not ours.labels.covers
    assert report.messages() == []


def test_aste_triplets_survive_unless_their_spans_overlap(shared_data):
    path = shared_data / "aste/14res-test.txt"
    sentences = list(read_sentences(path))
    compared = 0
    for sentence, line in zip(
        sentences, path.read_text(encoding="utf-8").splitlines(), strict=True
    ):
        text, triplets = line.split("####")
        triplets = ast.literal_eval(triplets)
        spans = {(side, tuple(triplet[side])) for triplet in triplets for side in (0, 1)}
        indices = [index for _, span in spans for index in span]
        assert sentence.text == text
        assert sentence.labels.of(ASPECT)
        if len(indices) == len(set(indices)):
            write_sentences([sentence], out := io.BytesIO(), "aste")
            assert ast.literal_eval(out.getvalue().decode().split("####")[1]) == sorted(triplets)
            compared += 1
    assert compared == 480


def _counted_out(report):
    return report.counts[LOOSE_QUADS] + report.counts[placing.NOT_IN_TEXT]


def _asqp(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        text, tuples = line.split("####")
        # The published terms have a stray space at times, and one has "can't" for "ca n't".
        tuples = tuples.replace(" ']", "']").replace("can't", "ca n't")
        ends = {"NULL": None}
        yield (
            text,
            [
                (ends.get(a, a), ends.get(o, o), category, polarity)
                for a, category, polarity, o in ast.literal_eval(tuples)
            ],
        )


def _by_words(text, first, stop):
    words = text.split(" ")
    start = len(" ".join([*words[:first], ""]))
    return None if first < 0 else (start, start + len(" ".join(words[first:stop])))


def _acos(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        text, *cells = line.split("\t")
        yield (
            text,
            [
                (
                    *(_by_words(text, *map(int, end.split(","))) for end in (a, o)),
                    category,
                    ("negative", "neutral", "positive")[int(polarity)],
                )
                for a, category, polarity, o in map(str.split, cells)
            ],
        )


def _memd(path):
    signs = {"POS": "positive", "NEG": "negative", "NEU": "neutral"}
    for row in json.loads(path.read_bytes()):
        text = row["raw_words"]
        yield (
            text,
            [
                (
                    *(
                        _by_words(text, q[end]["from"], q[end]["to"])
                        for end in ("aspect", "opinion")
                    ),
                    q["category"],
                    signs[q["sentiment"]],
                )
                for q in row["quadruples"]
            ],
        )


def _opener(path):
    for row in json.loads(path.read_bytes()):
        found = []
        for opinion in row["opinions"]:
            pieces = [opinion[end][1] for end in ("Target", "Polar_expression")]
            if max(map(len, pieces)) == 1:
                ends = (tuple(map(int, one[0].split(":"))) if one else None for one in pieces)
                found.append((*ends, None, opinion["Polarity"].lower()))
        yield row["text"], found


def _semeval_2015(path):
    for sentence in ElementTree.parse(path).iter("sentence"):
        given = [opinion.attrib for opinion in sentence.iter("Opinion")]
        yield (
            sentence.findtext("text"),
            [
                (
                    None if one["target"] == "NULL" else (int(one["from"]), int(one["to"])),
                    None,
                    one["category"],
                    one["polarity"],
                )
                for one in given
            ],
        )


@pytest.mark.parametrize(
    ("file", "independently"),
    [
        ("asqp/rest15-test.txt", _asqp),
        ("acos/laptop-test.tsv", _acos),
        ("memd/hotel-test.json", _memd),
        ("opener/es-test.json", _opener),
        ("semeval15/restaurants-test.xml", _semeval_2015),
    ],
)
def test_every_quad_is_as_an_independent_reading_has_it_or_is_counted(
    shared_data, file, independently
):
    path, report, lost = shared_data / file, Report(), 0
    ours = read_sentences(path, report=report)
    for sentence, (text, wanted) in zip(ours, independently(path), strict=True):
        found = [(*q.ends, q.category, q.polarity) for q in sentence.labels.quads]
        found = set(quads(sentence) if independently is _asqp else found)
        assert sentence.text == text
        assert found <= set(wanted)
        lost += len(set(wanted) - found)
    assert lost == _counted_out(report) < 15


@pytest.mark.parametrize(
    ("file", "format", "independently"),
    [
        ("acos/laptop-dev.tsv", "acos", _acos),
        ("semeval15/restaurants-test.xml", "semeval16", _semeval_2015),
    ],
)
def test_published_quads_are_written_back(shared_data, save, file, format, independently):
    report = Report()
    out = save("out", written(read_sentences(shared_data / file, report=report), format))
    pairs = list(zip(independently(out), independently(shared_data / file), strict=True))
    # A line that could be a formula gains an apostrophe, which moves its offsets.
    pairs = [(new, old) for new, old in pairs if new[0] != f"'{old[0]}"]
    assert all(new[0] == old[0] and set(new[1]) <= set(old[1]) for new, old in pairs)
    assert sum(len({*old[1]} - {*new[1]}) for new, old in pairs) == _counted_out(report)


def test_published_terms_are_written_back_but_for_their_spacing(shared_data, save):
    def unspaced(text, found):
        return text.replace(" ", ""), {str(quad).replace(" ", "") for quad in found}

    read = list(read_sentences(shared_data / "asqp/rest15-dev.txt"))
    back = [unspaced(*line) for line in _asqp(save("out", written(read, "asqp")))]
    assert back == [unspaced(one.text, quads(one)) for one in read if one.labels.quads]
