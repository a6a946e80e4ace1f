"""The labelling component with elision, contractions, no spaces and right-to-left text."""

import os

import pytest

from rncrf.parsers.plain import PlainParser
from rncrf.text.labels import ASPECT
from rncrf.text.sentences import Sentence
from tests.browser.bench import parsed, queue, span_of, task

HEBREW = parsed(
    "WiFi מהיר והחדר של Grand Hotel היה (ממש) נקי.",
    "WiFi/PROPN/1/nsubj מהיר/ADJ/-1/root ו/CCONJ/12/cc ה/DET/4/det חדר/NOUN/12/nsubj "
    "של/ADP/7/case Grand/PROPN/7/compound Hotel/PROPN/4/nmod היה/AUX/12/cop (/PUNCT/10/punct "
    "ממש/ADV/12/advmod )/PUNCT/10/punct נקי/ADJ/1/conj ./PUNCT/1/punct",
)
ARABIC = parsed(
    "غرفة النوم نظيفة جدا.",
    "غرفة/NOUN/2/nsubj النوم/NOUN/0/nmod نظيفة/ADJ/-1/root جدا/ADV/2/advmod ./PUNCT/2/punct",
)
SPANISH = parsed(
    "El trato del personal es bueno",
    "El/DET/1/det trato/NOUN/5/nsubj del/ADP/3/case personal/NOUN/1/nmod es/AUX/5/cop "
    "bueno/ADJ/-1/root",
)


def plain(text, language):
    return PlainParser(language).parse([Sentence(text)])[0]


def saved_terms(bench, sentence):
    if folder := os.environ.get("RNCRF_SCREENSHOTS"):
        bench.page.screenshot(path=f"{folder}/{sentence.words[0]}.png")
    return [sentence.text[span.start : span.end] for span in bench.submit().spans]


def left_to_right(bench):
    placed = bench.root.locator(".word").evaluate_all(
        "words => words.map(word => [word.getBoundingClientRect().left, word.textContent])"
    )
    return [word for _, word in sorted(placed)]


@pytest.mark.parametrize(
    ("sentence", "first", "last", "term"),
    [
        (plain("J’adore l’accueil !", "fr"), "accueil", "accueil", "accueil"),
        (SPANISH, "trato", "personal", "trato del personal"),
        (plain("𠮷房间很干净，服务非常好。", "zh"), "非常", "好", "非常好"),
        (plain("部屋はとても綺麗でした。", "ja"), "とても", "綺麗", "とても綺麗"),
        (ARABIC, "نظيفة", "جدا", "نظيفة جدا"),
    ],
    ids=["fr", "es", "zh", "ja", "ar"],
)
def test_the_marked_words_are_saved_and_no_more(bench, sentence, first, last, term):
    queue(task(sentence))
    bench.drag(first, last)
    assert saved_terms(bench, sentence) == [term]


def test_right_to_left_words_arcs_bands_and_arrow_keys_go_that_way(bench):
    queue(task(ARABIC, [span_of(ARABIC, "غرفة النوم", ASPECT)]))
    assert left_to_right(bench.ready()) == ARABIC.words[::-1]
    first, second = (bench.word(word).bounding_box() for word in ARABIC.words[:2])
    band = bench.root.locator(".span").bounding_box()
    assert -1 < second["x"] - band["x"] < 8
    assert -1 < band["x"] + band["width"] - first["x"] - first["width"] < 8
    tip = bench.root.locator(".arc[data-dependent='1'] .arrow").bounding_box()
    assert second["x"] < tip["x"] < second["x"] + second["width"]
    bench.press("ArrowLeft", "ArrowLeft", "ArrowLeft", "Shift+ArrowLeft", "o")
    assert saved_terms(bench, ARABIC) == ["غرفة النوم", "نظيفة جدا"]


def test_latin_words_among_hebrew_ones_keep_their_own_order(bench):
    queue(task(HEBREW))
    words = HEBREW.words
    assert left_to_right(bench.ready()) == [*words[:7:-1], "Grand", "Hotel", *words[5::-1]]
    bench.drag("חדר", "Grand")
    # "Hotel" stands between them, and is no part of the span.
    assert bench.root.locator(".span").count() == 2
    assert saved_terms(bench, HEBREW) == ["חדר של Grand"]
