import io
import random

import pytest

import rncrf
from rncrf.errors import RncrfError
from rncrf.formats.target import WriteOptions
from rncrf.formats.writing import write_sentences
from rncrf.parsers.plain import PlainParser
from rncrf.text import language_detection
from rncrf.text.language_detection import detect_language
from rncrf.text.languages import LANGUAGES, language_named
from rncrf.text.segmentation import sentence_extents
from rncrf.text.sentences import Sentence
from rncrf.text.stemming import term_identity, text_matcher
from tests.making import marked
from tests.rncrf.parsers.guarantees import assert_sound, awkward_texts

MARKED = {
    "fr": "J'{adore} l'[accueil], mais pas l’[hôtel].",
    "de": "Der [Weg zum Strand] ist {viel zu weit}.",
    "zh": "𠮷[房间]很{干净}，[WiFi]{非常好}。",
    "ja": "[部屋]は{とても綺麗}でした。",
    "ar": "[غرفة النوم] {نظيفة}، والطعام {لذيذ}.",
    "he": "[החדר] {נקי מאוד}.",
}


def sentences(text, language, whole=()):
    return [text[start:end] for start, end in sentence_extents(text, whole, language)]


@pytest.mark.parametrize(
    ("given", "code"),
    [("fr", "fr"), ("French", "fr"), ("pt_BR", "pt"), ("no", "nb"), ("zh-Hant-TW", "zh-hant")],
)
def test_a_language_is_known_by_its_usual_codes_and_its_name(given, code):
    assert language_named(given).code == code


def test_an_unknown_language_is_refused_with_the_known_ones():
    with pytest.raises(RncrfError, match=r'no language "xx".* fr, '):
        language_named("xx")


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["Am 3. Mai gab es z.B. Fisch, ca. 20 Euro.", "Gut."]),
        ("es", ["El Sr. García es 😀 amable.", "¿Volveremos?", "¡Sí! :)"]),
        ("fr", ["M. Dupont est aimable.", "Nous reviendrons."]),
        ("ar", ["هل الطعام جيد؟", "نعم"]),
        ("hi", ["कमरा साफ था।", "खाना अच्छा था।"]),
    ],
)
def test_reviews_are_split_by_the_languages_rules(language, expected):
    assert sentences(" ".join(expected), language) == expected


def test_lines_and_full_stops_with_no_space_end_sentences_and_labels_stay_whole():
    assert sentences("Buen hotel\nMala cama, muy\ndura", "es") == [
        "Buen hotel",
        "Mala cama, muy\ndura",
    ]
    assert sentences("很干净。早餐一般！", "zh") == ["很干净。", "早餐一般！"]
    assert sentences("很干净。早餐一般！", "zh", [(1, 6)]) == ["很干净。早餐一般！"]


def test_no_language_loses_or_repeats_a_character():
    texts = [text + "。 Hola. " + text for text in awkward_texts(400)] + awkward_texts(50)
    draw = random.Random(0)
    for text in texts:
        language = draw.choice(list(LANGUAGES))
        assert "".join("".join(sentences(text, language)).split()) == "".join(text.split())
        assert_sound(PlainParser(language).parse([Sentence(text)])[0])


@pytest.mark.parametrize("format", ["bio", "conllu", "jsonl"])
@pytest.mark.parametrize("language", MARKED)
def test_an_exported_file_gives_the_same_spans_back(language, format, tmp_path):
    (sentence,) = PlainParser(language).parse([marked(MARKED[language])])
    path = tmp_path / f"out.{format}"
    with path.open("wb") as file:
        write_sentences([sentence], file, format, WriteOptions(language=language))
    (again,) = rncrf.read(path, language=language)

    def terms(one):
        return [("".join(one.text[s.start : s.end].split()), s.label) for s in one.labels.spans]

    assert terms(again) == terms(sentence)
    if format != "bio":
        assert (again.text, again.labels.spans) == (sentence.text, sentence.labels.spans)


@pytest.mark.parametrize(("language", "recorded"), [("fr", True), ("en", False)])
def test_conllu_names_any_language_but_english(language, recorded):
    out = io.BytesIO()
    write_sentences([Sentence("Super")], out, "conllu", WriteOptions(language=language))
    assert (f"# language = {language}\n".encode() in out.getvalue()) == recorded


@pytest.mark.parametrize(
    ("language", "text", "found", "missed"),
    [
        (
            "es",
            "Las habitaciones están muy limpias",
            ["habitación", "habitacion", "LIMPIO estan", '"muy limpio"', "hab"],
            ['"limpio muy"', "bit", "limpio caro", "!"],
        ),
        ("de", "Die Häuser sind schön", ["Haus", "schönes"], ["Maus"]),
        ("fr", "J'aime l'accueil", ["accueils", "l’accueil"], ["laccueil"]),
        ("zh", "房间很干净，服务员热情", ["干净", "服务 房"], ["早餐"]),
        ("he", "וְהַחֶדֶר נקי", ["חדר"], ["אוכל"]),
    ],
)
def test_search_finds_a_words_other_forms(language, text, found, missed):
    assert [query for query in found + missed if text_matcher(query, language)(text)] == found


def test_forms_of_a_term_are_one_except_in_english():
    assert term_identity("es")("Camas  cómodas") == term_identity("es")("cama cómoda")
    assert term_identity("en")("Beds") == "beds"


def test_the_language_of_most_texts_is_told_and_doubt_is_admitted(monkeypatch):
    french = ["Nous reviendrons avec plaisir.", "L'accueil était chaleureux et la chambre propre."]
    assert detect_language(french * 30 + ["Nice place to stay"] * 5).code == "fr"
    assert detect_language(["房间很干净，服务员非常热情，早餐也很好吃。"] * 3).code == "zh"
    assert [detect_language(texts) for texts in ([], ["123 !!"], ["ok", "pizza"])] == [None] * 3
    monkeypatch.setattr(language_detection, "_detector", None)
    assert detect_language(["The soup was hot and the bread was warm."]).code == "en"


def test_elisions_and_suffixes_are_parted_from_their_word():
    (sentence,) = PlainParser("tr").parse([Sentence("l’hôtel qu'il Hilton'da 4,50€")])
    assert sentence.words == ["l’", "hôtel", "qu'", "il", "Hilton", "'", "da", "4,50", "€"]
