"""The shapes that the field's datasets come in: tags, offsets and terms."""

import gzip
import io
import json
import random

import pyarrow
import pyarrow.parquet
import pytest

from rncrf.errors import RncrfError
from rncrf.formats import parquet
from rncrf.formats.files import limits
from rncrf.formats.files.source import NamedFile, ReadOptions
from rncrf.formats.reading import Reader
from rncrf.formats.rows.placing import NOT_IN_TEXT, SEVERAL_PLACES
from rncrf.formats.rows.raw import DISCONTINUOUS, RawQuad
from rncrf.formats.rows.terms import place_terms
from rncrf.text.labels import ASPECT, BOTH, OPINION, Quad, check_labels
from tests.rncrf.formats.examples import jsonl, quads, terms

TEXT = "Our mint tea was weak ."
WORDS = TEXT.split()
TAGS = ["O", "B-ASPECT", "I-ASPECT", "O", "B-OPINION", "O"]
NUMBERS = [0, 1, 2, 0, 3, 0]
NAMES = ["O", "B-ASPECT", "I-ASPECT", "B-OPINION"]
SPANS = [("mint tea", ASPECT), ("weak", OPINION)]
WEBANNO = "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Span|label|polarity\n"


def xml(opinion):
    sentence = f"<sentence><text>{TEXT}</text><Opinions><Opinion {opinion}/></Opinions></sentence>"
    return f'<Reviews><Review rid="1"><sentences>{sentence}</sentences></Review></Reviews>'


def columns(*lists):
    return "".join("\t".join(cells) + "\n" for cells in zip(WORDS, *lists, strict=True))


def as_parquet(rows, features=None, **options):
    table = pyarrow.Table.from_pylist(rows)
    if features:
        table = table.replace_schema_metadata(
            {"huggingface": json.dumps({"info": {"features": features}})}
        )
    pyarrow.parquet.write_table(table, out := io.BytesIO(), **options)
    return out.getvalue()


def end(first, stop):
    return {"from": first, "to": stop, "term": WORDS[first:stop] or ["NULL"]}


QUAD = ("mint tea", "weak", "DRINKS", "negative")
TRIPLET = ("mint tea", "weak", None, "negative")
POLAR = ("mint tea", None, None, "negative")
TARGET = ("mint tea", None, "DRINKS", "negative")
WITH_QUADS = {
    "asqp.txt": (f"{TEXT}####[['mint tea', 'DRINKS', 'negative', 'weak']]", QUAD),
    "reordered.txt": (f"{TEXT}####[('mint tea', 'weak', 'DRINKS', 'NEG')]", QUAD),
    "acos.tsv": (f"{TEXT}\t1,3 DRINKS 0 4,5", QUAD),
    "acos-implicit.tsv": (f"{TEXT}\t-1,-1 DRINKS 0 -1,-1", (None, None, "DRINKS", "negative")),
    "dimabsa.jsonl": (
        jsonl(
            {
                "Text": TEXT,
                "Quadruplet": [
                    {"Aspect": "mint tea", "Opinion": "weak", "Category": "DRINKS", "VA": "3#5"}
                ],
            }
        ),
        ("mint tea", "weak", "DRINKS", None),
    ),
    "memd.json": (
        json.dumps(
            [
                {
                    "raw_words": TEXT,
                    "quadruples": [
                        {
                            "aspect": end(1, 3),
                            "opinion": end(-1, -1),
                            "category": "DRINKS",
                            "sentiment": "NEG",
                        }
                    ],
                }
            ]
        ),
        TARGET,
    ),
    "oats.xml": (
        xml(
            'category="DRINKS" polarity="Negative" target="mint tea" target_from="4" '
            'target_to="11" opinion_phrase="weak" '
            'opinion_phrase_from="17" opinion_phrase_to="20"'
        ),
        QUAD,
    ),
    "other-case.xml": (
        xml('target="Mint Tea" category="DRINKS" polarity="negative" from="4" to="12"'),
        TARGET,
    ),
    "tasd.txt": (f"{TEXT}####[['mint tea', 'DRINKS', 'negative']]", TARGET),
    "aste-terms.txt": (f"{TEXT}####[('mint tea', 'weak', 'NEG')]", TRIPLET),
    "aste-implicit.txt": (
        f"{TEXT}####[((-1, -1), (4, 4), 'NEG')]",
        (None, "weak", None, "negative"),
    ),
    "semeval-2022.json": (
        json.dumps(
            [
                {
                    "text": TEXT,
                    "opinions": [
                        {
                            "Source": [[], []],
                            "Target": [["mint", "tea"], ["4:8", "9:12"]],
                            "Polar_expression": [["weak"], ["17:21"]],
                            "Polarity": "Negative",
                        }
                    ],
                }
            ]
        ),
        TRIPLET,
    ),
    "table.csv": (
        f"text,aspect,opinion,category,sentiment\n{TEXT},Mint  tea,weak,DRINKS,neg",
        QUAD,
    ),
    "term-list.csv": (
        f"raw_text,aspectTerms\n{TEXT},\"[{{'term': 'mint tea', 'polarity': 'negative'}}]\"",
        POLAR,
    ),
    "lists.jsonl": (
        jsonl({"text": TEXT, "aspects": ["mint tea"], "polarities": ["negative"]}),
        POLAR,
    ),
    "struct.parquet": (
        as_parquet([{"text": TEXT, "aspects": {"term": ["mint tea"], "polarity": ["negative"]}}]),
        POLAR,
    ),
    "e2e.txt": (f"{TEXT}####Our=O mint=T-NEG tea=T-NEG was=O weak=O .=O", POLAR),
    "polar.conll": (columns(["O", "B-NEG", "E-NEG", "O", "O", "O"]), POLAR),
    "t-pos.txt": (
        columns(["O", "T-NEG", "T-NEG", *"OOO"], ["NIL", "DRINKS", "DRINKS", *["NIL"] * 3]),
        TARGET,
    ),
    "pyabsa.apc": ("Our $T$ was weak .\nmint tea\nNegative\n", POLAR),
    "signed.txt": ("Our $T$ was weak .\nmint tea\n-1\n", POLAR),
    "hu-liu.txt": (f"[t]a title\nmint tea[-2][u]##{TEXT}\nmint tea[-1]##{TEXT}\n", POLAR),
}


@pytest.mark.parametrize("name", WITH_QUADS)
def test_each_dialect_gives_its_quad_on_a_clean_text(read, name):
    content, quad = WITH_QUADS[name]
    sentence = read(name, content)[0]
    assert (sentence.text, quads(sentence)) == (TEXT, [quad])


WITH_SPANS = {
    "tokens.jsonl": jsonl({"tokens": WORDS, "tags": TAGS}),
    "text-and-tokens.jsonl": jsonl({"text": TEXT, "tokens": WORDS, "ner_tags": TAGS}),
    "named.parquet": as_parquet(
        [{"tokens": WORDS, "ner_tags": NUMBERS}], {"ner_tags": {"feature": {"names": NAMES}}}
    ),
    "entities.jsonl": jsonl(
        {
            "text": TEXT,
            "entities": [
                {"start": 4, "end": 12, "label": "ASPECT"},
                {"start": 17, "end": 21, "label": "OPINION"},
            ],
        }
    ),
    "by-tokens.json": json.dumps(
        [
            {
                "tokens": WORDS,
                "entities": [
                    {"start": 1, "end": 3, "type": "target"},
                    {"start": 4, "end": 5, "type": "opinion"},
                ],
            }
        ]
    ),
    "numpy.csv": f'tokens,tags\n"{str(WORDS).replace(",", "")}","{str(TAGS).replace(",", "")}"',
    "spaced.tsv": f"sentence\ttags\n{TEXT}\t{' '.join(TAGS)}",
    "word-rows.csv": "Sentence #,Word,Tag\n1"
    + "".join(f",{w},{t}\n" for w, t in zip(WORDS, TAGS, strict=True)),
    "two-columns.conll": columns([*TAGS[:3], *"OOO"], [*"OOOO", *TAGS[4:]]),
    "tokens.jsonl.gz": gzip.compress(jsonl({"tokens": WORDS, "tags": TAGS}).encode(), mtime=0),
}


@pytest.mark.parametrize("name", WITH_SPANS)
def test_each_dialect_gives_its_spans_and_no_warning(read, report, name):
    [sentence] = read(name, WITH_SPANS[name])
    assert (sentence.text, terms(sentence), sentence.labels.covers) == (TEXT, SPANS, BOTH)
    assert (report.messages(), sentence.columns) == ([], {})


@pytest.mark.parametrize(
    ("name", "make"), [("a.jsonl", lambda rows: jsonl(*rows)), ("a.parquet", as_parquet)]
)
def test_numbered_tags_need_their_names(read, name, make):
    content = make([{"tokens": WORDS, "ner_tags": NUMBERS}])
    with pytest.raises(RncrfError, match=r'"ner_tags" are numbers.*--tag-names'):
        read(name, content)
    with pytest.raises(RncrfError, match="only 2 are named"):
        read(name, content, tag_names=NAMES[:2])
    assert terms(read(name, content, tag_names=NAMES)[0]) == SPANS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "id,text,aspect,polarity\n1,Hot tea bad pie,tea,pos\n"
            "2,A jam,jam,neu\n3,Hot tea bad pie,pie,neg",
        ),
        (
            "a.apc",
            "Hot $T$ bad pie\ntea\nPositive\nHot tea bad $T$\npie\nNegative\nA $T$\njam\nNeutral",
        ),
        (
            "a.atepc",
            "Hot O -100\ntea B-ASP Positive\nbad O -100\npie B-ASP -100\n\n"
            "Hot O -100\ntea B-ASP -100\nbad O -100\npie B-ASP Negative\n\n"
            "A O -100\njam B-ASP Neutral",
        ),
    ],
)
def test_rows_that_repeat_a_sentence_for_each_aspect_become_one(read, name, content):
    first, second = read(name, content)
    assert quads(first) == [("tea", None, None, "positive"), ("pie", None, None, "negative")]
    assert (second.text, first.labels.covers) == ("A jam", {ASPECT})


def test_thousands_of_copies_of_a_row_are_one_sentence_and_a_row_with_no_text_is_skipped(read):
    [sentence] = read("a.csv", "text,aspect\n,tea\n" + "Hot tea,tea\n" * 5_100)
    assert terms(sentence) == [("tea", ASPECT)]


def test_spans_whose_labels_are_polarities_are_asked_about(read):
    content = "text,start,end,label\nHot tea,0,3,positive\n"
    with pytest.raises(RncrfError, match='the label "positive" is neither'):
        read("a.csv", content)
    [sentence] = read("a.csv", content, label_names={"positive": OPINION})
    assert quads(sentence) == [(None, "Hot", None, "positive")]


def test_towe_links_each_target_to_its_opinions(read):
    rows = [
        "s_id\tsentence\ttarget_tags\topinion_words_tags",
        "7\tHot sweet tea , bad pie\t"
        + r"Hot\O sweet\O tea\B ,\O bad\O pie\O"
        + "\t"
        + r"Hot\B sweet\B tea\O ,\O bad\O pie\O",
        "7\tHot sweet tea , bad pie\t"
        + r"Hot\O sweet\O tea\O ,\O bad\O pie\B"
        + "\t"
        + r"Hot\O sweet\O tea\O ,\O bad\B pie\O",
    ]
    [sentence] = read("a.tsv", "\n".join(rows))
    assert [quad[:2] for quad in quads(sentence)] == [
        ("tea", "Hot"),
        ("tea", "sweet"),
        ("pie", "bad"),
    ]


def test_labels_that_first_appear_late_in_a_file_are_read(read):
    rows = [*[{"text": "Hello"}] * 150, {"text": TEXT, "aspects": ["mint tea"]}]
    sentences = read("a.jsonl", jsonl(*rows))
    assert (sentences[0].labels.covers, terms(sentences[-1])) == (set(), SPANS[:1])


def test_a_term_is_put_on_whole_words_nearest_its_partner():
    text = "Steak and tea were fine, but the tea was cold"
    said = [
        RawQuad("tea", "cold", None, "negative"),
        RawQuad("TEA", "fine"),
        RawQuad("pie", "Steak"),
    ]
    labels, missing = place_terms(text, said)
    assert labels.quads == (Quad((10, 13), (19, 23)), Quad((33, 36), (41, 45), None, "negative"))
    assert (missing, labels.spans[0].identity) == (["pie"], (0, 5, OPINION))


def test_terms_that_are_missing_or_ambiguous_are_counted(read, report):
    [sentence] = read(
        "a.jsonl", jsonl({"text": "茶好, tea or tea", "aspects": ["茶", "tea", "pie"]})
    )
    assert [span.start for span in sentence.labels.spans] == [0, 4]
    assert report.messages() == [
        f'{NOT_IN_TEXT}: 1 ("pie" in line 1).',
        f"{SEVERAL_PLACES}: 1 (line 1).",
    ]


def test_a_review_is_split_with_its_quads_unless_one_has_no_words(read):
    header = "text,aspect,opinion,category,polarity\n"
    rows = "Hot tea. So dear.,tea,Hot,DRINKS,pos\nHot tea. So dear.,NULL,dear,PRICE,neg\n"
    assert [quads(s) for s in read("a.csv", header + rows)] == [
        [("tea", "Hot", "DRINKS", "positive")],
        [(None, "dear", "PRICE", "negative")],
    ]
    assert len(read("a.csv", header + rows + "Hot tea. So dear.,NULL,NULL,ALL,neg\n")) == 1


def test_brat_gives_a_sentence_for_each_line_with_its_relations_and_attributes(read, save, report):
    standoff = (
        "T1\tAspect 12 20\tmint tea\nT2\tOpinion 25 29\tweak\nR1\tAbout Arg1:T2 Arg2:T1\n"
        "A1\tPolarity T2 Negative\nA2\tCategory T1 DRINKS\nA3\tSarcasm T2\n"
        "T3\tOpinion 0 2;8 11\tHi Our\n#1\tAnnotatorNotes T1\tcheck\n"
    )
    with pytest.raises(RncrfError, match=r'two files. Put "a.txt" beside it'):
        read("a.ann", standoff)
    save("a.txt", f"Hi 😀 x\r\n{TEXT}\n")
    first, second = read("a.ann", standoff)
    assert (terms(first), first.labels.covers, quads(second)) == ([], BOTH, [QUAD])
    assert report.messages()[0] == f'{DISCONTINUOUS}: 1 ("Hi … Our" in line 7).'
    assert len(report.messages()) == 3
    assert read("a.txt", f"Hi 😀 x\r\n{TEXT}\n") == [first, second]
    with pytest.raises(RncrfError, match=r"a\.ann, line 1: .*changed after labelling"):
        read("a.txt", f"Hi 😀 x\n{TEXT}\n")


def test_webanno_gives_spans_over_tokens_and_their_relations(read):
    rows = [
        "#T_RL=webanno.custom.Relation|label|BT_webanno.custom.Span\n\n\n#Text=Hi",
        "1-1\t0-2\tHi\t_\t_\t_\t_\t\n\n#Text=😀 mint tea is weak",
        "2-1\t3-5\t😀\t_\t_\t_\t_\t",
        "2-2\t6-10\tmint\tASPECT[1]\t*[1]\tabout\t2-5[0_1]\t",
        "2-3\t11-14\ttea\tASPECT[1]\t*[1]\t_\t_\t",
        "2-4\t15-17\tis\t_\t_\t_\t_\t",
        "2-5\t18-22\tweak\tOPINION\tnegative\t_\t_\t",
    ]
    first, second = read("a.tsv", WEBANNO + "\n".join(rows))
    assert (terms(first), terms(second), quads(second)) == ([], SPANS, [TRIPLET])


def test_the_limits_hold_for_what_a_file_unpacks_to(read, save, report, monkeypatch):
    with pytest.raises(RncrfError, match="limit of 10,000,000 characters"):
        read("a.txt.gz", gzip.compress(b"x" * 10_000_001, 1))
    with pytest.raises(RncrfError, match="row 2: the row is over the limit"):
        read("a.parquet", as_parquet([{"text": "Tea"}, {"text": "x" * 10_000_001}]))
    monkeypatch.setattr(limits, "UPLOAD_MEGABYTES", 0.1)
    rows = [{"text": "Fine tea. " * 100}] * 200
    for name, content in (
        ("a.json.gz", gzip.compress(jsonl(*rows).encode())),
        ("a.parquet", as_parquet(rows)),
    ):
        assert len(content) < 10_000
        upload = NamedFile(save(name, content), name, uploaded=True)
        with pytest.raises(RncrfError, match=r"once unpacked, is over the upload limit"):
            list(Reader(upload, ReadOptions()).sentences(report))
    monkeypatch.setattr(parquet, "WORKBOOK_MEGABYTES", 0.001)
    with pytest.raises(RncrfError, match="row group unpacks to over the limit"):
        read("a.parquet", as_parquet(rows))


@pytest.mark.parametrize("content", [b"Fine tea", gzip.compress(b"Fine tea\n" * 99)[:-9]])
def test_a_damaged_gzip_file_is_refused(read, content):
    with pytest.raises(RncrfError, match=r"^a.txt.gz: this is not a whole gzip file"):
        read("a.txt.gz", content)


@pytest.mark.parametrize("name", sorted({*WITH_QUADS, *WITH_SPANS}))
def test_damage_anywhere_gives_valid_labels_or_a_message(read, name):
    content = WITH_QUADS[name][0] if name in WITH_QUADS else WITH_SPANS[name]
    content = content if isinstance(content, bytes) else content.encode()
    generator = random.Random(name)
    for _ in range(40):
        at = generator.randrange(len(content))
        patch = generator.choice(
            [b"", b"9", b"-", b"\n", b"\t", b",", b"[]", b"{}", b"null", b'""']
        )
        damaged = content[:at] + patch + content[at + generator.randint(0, 6) :]
        try:
            sentences = read(name, damaged)
        except RncrfError as error:
            assert str(error).startswith(name)  # noqa: PT017
            continue
        for sentence in sentences:
            check_labels(sentence.text, sentence.labels)
