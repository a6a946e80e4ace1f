"""SemEval XML, and the opinion lists that go with it."""

import pytest

from rncrf.errors import RncrfError
from rncrf.formats.opinion_lists import NOT_IN_TEXT, attach_opinions
from rncrf.formats.rows.anchoring import RE_ANCHORED
from rncrf.formats.rows.overlaps import OVERLAPPING
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from rncrf.text.sentences import Sentence
from tests.rncrf.formats.examples import labelled, terms, written

ADJECTIVES = ["hot", "cold", "sweet", "sour", "weak", "strong", "stale", "fresh", "dear", "cheap"]


def xml(text, term, start, end):
    aspect = f'<aspectTerm term="{term}" polarity="neutral" from="{start}" to="{end}"/>'
    content = f"<text>{text}</text><aspectTerms>{aspect}</aspectTerms>"
    return f'<sentences><sentence id="s9">{content}</sentence></sentences>'


@pytest.fixture
def attach(save, report):
    return lambda sentences, lines: list(
        attach_opinions(sentences, save("list.txt", "\n".join(lines)), report)
    )


def test_the_2014_schema_gives_aspects_and_leaves_opinions_unlabelled(read):
    [sentence] = read("a.xml", xml(" 😀 Tea &amp; pie", "pie", 9, 12))
    assert sentence == Sentence(
        " 😀 Tea & pie", "s9", labels=Labels((Span(9, 12, ASPECT, "neutral"),), frozenset({ASPECT}))
    )


def test_the_2015_schema_keeps_reviews_and_categories_and_merges_repeated_targets(read):
    first, second = read(
        "a.xml",
        """<Reviews><Review rid="r1"><sentences>
        <sentence><text>Fine but dear tea</text><Opinions>
          <Opinion target="tea" category="DRINKS#QUALITY" polarity="positive" from="14" to="17"/>
          <Opinion target="tea" category="DRINKS#PRICES" polarity="negative" from="14" to="17"/>
          <Opinion target="NULL" category="SERVICE#GENERAL" polarity="neutral" from="0" to="0"/>
        </Opinions></sentence>
        <sentence OutOfScope="TRUE"><text>Bye</text></sentence>
        </sentences></Review></Reviews>""",
    )
    assert first.labels.spans == (Span(14, 17, ASPECT, "conflict"),)
    assert (second.id, second.review_id, second.position, second.labels.covers) == (
        None,
        "r1",
        1,
        {ASPECT},
    )
    assert b'<aspectCategory category="DRINKS#PRICES" polarity="negative"/>' in written(
        [first], "semeval"
    )


def test_xml_with_no_aspect_anywhere_is_unlabelled(read):
    [sentence] = read("a.xml", "<sentences><sentence><text>Fine tea</text></sentence></sentences>")
    assert not sentence.labels.covers


@pytest.mark.parametrize("text", ["Steam and\r\nsome tea", "A tea", "Teapots of tea"])
def test_wrong_offsets_move_to_the_only_occurrence_and_are_reported(read, report, text):
    [sentence] = read("a.xml", xml(text, "tea", 16, 19))
    assert sentence.labels.spans[0].end == len(sentence.text)
    assert terms(sentence) == [("tea", ASPECT)]
    assert report.messages() == [f"{RE_ANCHORED}: 1 (sentence id s9)."]


@pytest.mark.parametrize(
    ("text", "cause"), [("More tea, tea", "occurs 2 times"), ("More pie", "is not")]
)
def test_wrong_offsets_with_no_single_home_are_refused_with_the_sentence_id(read, text, cause):
    with pytest.raises(
        RncrfError, match=f'a.xml, sentence id s9: the span 0-3 covers "Mor".*{cause}'
    ):
        read("a.xml", xml(text, "tea", 0, 3))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE s [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + xml("&b;", "a", 0, 1), "entities"),
        (xml("Tea & pie", "Tea", 0, 3), "line 1, column .*&amp;"),
        (xml("Tea", "Tea", 0, 3)[:-12], "not well-formed"),
        ("<html><p>Tea</p></html>", "no <sentence> element"),
        ("<sentences><sentence id='3'/></sentences>", "sentence id 3: .*no <text>"),
    ],
    ids=range(5),
)
def test_bad_xml_is_refused_with_its_cause(read, content, message):
    with pytest.raises(RncrfError, match=message):
        read("a.xml", content)


def test_listed_terms_are_found_as_whole_words_longest_first(attach, report):
    sentence = labelled("Hot hot dog, not hotter; I didn't like it", ("hot dog", ASPECT))
    [result] = attach([sentence], ["like +1 ,n't like -1, hot +!, amazing, "])
    assert terms(result) == [("Hot", OPINION), ("hot dog", ASPECT), ("n't like", OPINION)]
    assert [span.polarity for span in result.labels.of(OPINION)] == ["positive", "negative"]
    assert report.counts == {NOT_IN_TEXT: 1, OVERLAPPING: 2}


def test_nil_means_that_there_are_no_opinions(attach):
    [result] = attach([Sentence("Tea", labels=Labels(covers=frozenset({ASPECT})))], ["NIL", "", ""])
    assert result.labels == Labels(covers=BOTH)


def test_a_list_of_the_wrong_length_is_refused(attach):
    with pytest.raises(RncrfError, match="1 lines for 2 sentences"):
        attach([Sentence("Tea"), Sentence("Pie")], ["NIL"])


def test_a_shifted_stretch_is_refused_with_its_lines(attach):
    lines = [f"{word} +1" for word in ADJECTIVES]
    with pytest.raises(RncrfError, match=r"lines 3-7: the list is shifted.*1 later"):
        attach(
            [Sentence(f"So {word}") for word in ADJECTIVES],
            [*lines[:2], *lines[3:8], "NIL", *lines[8:]],
        )


def test_two_swapped_lines_are_flagged_with_their_numbers(attach, report):
    attach([Sentence(f"So {word}") for word in ADJECTIVES[:3]], ["hot +1", "sweet +1", "cold -1"])
    assert report.messages() == [f"{NOT_IN_TEXT}: 2 (line 2, line 3)."]
