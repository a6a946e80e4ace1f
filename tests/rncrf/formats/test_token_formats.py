"""Reading BIO, CoNLL-U and ASTE."""

import pytest

from rncrf.errors import RncrfError
from rncrf.formats.conllu.reading import TEXT_REBUILT, WORDS_MERGED
from rncrf.text.labels import ASPECT, BOTH, OPINION, Link
from rncrf.text.sentences import Token
from tests.rncrf.formats.examples import terms

WORDS = ["#", "very", "hot", "pizza", "pasta"]
IOB2 = ["O", "B-OPINION", "I-OPINION", "B-ASPECT", "B-ASPECT"]


def columns(tags=IOB2, line="{word}\t{tag}"):
    return "".join(
        line.format(word=word, tag=tag, number=number) + "\n"
        for number, (word, tag) in enumerate(zip(WORDS, tags, strict=True), 1)
    )


def conllu(*lines):
    """Take comments, and words as `id form head relation [misc]`."""

    def word(id, form, head, relation, misc="_"):
        return "\t".join([id, form, "_", "X", "_", "_", head, relation, "_", misc])

    return "".join((line if line[:1] in "#" else word(*line.split())) + "\n" for line in lines)


@pytest.mark.parametrize(
    "block",
    [
        columns(),
        "-DOCSTART- -X- -X- O\n\n" + columns(line="{word} NN B-NP {tag}"),
        columns(line="{word}   {tag} \r"),
        columns(line="{word}\t{tag}\t0.5\tB-NP"),
        columns(line="{number}\t{word}\t{tag}"),
        "# text = a plan B\n# a note\n" + columns(),
        columns(["O", "I-OP", "I-OP", "I-ASP", "B-ASP"]),
        columns(["O", "B-OPINION", "E-OPINION", "S-ASPECT", "S-ASPECT"]),
        columns(["O", "B-opinion", "L-opinion", "U-aspect", "U-aspect"]),
        columns(["O", "BO", "IO", "BA", "BA"]),
    ],
    ids=[
        "iob2",
        "conll03",
        "spaces",
        "extra",
        "numbered",
        "comments",
        "iob1",
        "bioes",
        "bilou",
        "paper",
    ],
)
def test_every_dialect_of_bio_gives_the_same_spans(read, block):
    sentences = read("a.txt", f"{block}\n\n{block.rstrip()}")
    assert [s.words for s in sentences] == [WORDS, WORDS]
    assert terms(sentences[1]) == [("very hot", OPINION), ("pizza", ASPECT), ("pasta", ASPECT)]


def test_a_bio_file_with_no_opinion_anywhere_is_not_labelled_for_opinions(read, report):
    content = "Tea\tB-ASPECT\n\nHello\tO\n"
    assert [s.labels.covers for s in read("a.bio", content)] == [{ASPECT}, {ASPECT}]
    assert "no OPINION span" in report.messages()[0]
    assert [s.labels.covers for s in read("a.bio", content + "\nFine\tB-OPINION\n")] == [BOTH] * 3
    assert read("a.bio", content, covers=("ASPECT", "OPINION"))[1].labels.covers == BOTH


def test_bare_tags_must_be_named(read):
    with pytest.raises(RncrfError, match='--label "TERM=ASPECT"'):
        read("a.bio", "Tea B\npot I\n")
    assert terms(read("a.bio", "Tea B\npot I\n", label_names={"TERM": "ASPECT"})[0]) == [
        ("Tea pot", ASPECT)
    ]


def test_a_bio_line_with_no_tag_is_refused(read):
    with pytest.raises(RncrfError, match=r'^a.bio, line 6: expected a token and a tag.*"soup"'):
        read("a.bio", columns() + "soup\n")


def test_multi_word_tokens_are_cut_and_empty_nodes_are_passed_over(read):
    lines = [
        "# newdoc id = r1",
        "# text = I  didn't go",
        "1 I 4 nsubj",
        "2-3 didn't _ _",
        "2 did 4 aux",
        "3 n't 4 advmod",
        "3.1 want _ _",
        "4 go 0 root",
    ]
    [sentence] = read("a.conllu", conllu(*lines))
    assert (sentence.text, sentence.id, sentence.review_id) == ("I  didn't go", None, "r1")
    assert sentence.words == ["I", "did", "n't", "go"]
    assert [token.head for token in sentence.tokens] == [3, 3, 3, -1]


def test_a_multi_word_token_that_its_words_do_not_spell_stays_one_token(read, report):
    lines = [
        "1 Soupe 0 root",
        "2-3 du _ _",
        "2 de 4 case",
        "3 le 2 det",
        "4 jour 1 nmod SpaceAfter=No",
        "5 . 1 punct",
    ]
    [sentence] = read("a.conllu", conllu(*lines))
    assert (sentence.text, sentence.words) == ("Soupe du jour.", ["Soupe", "du", "jour", "."])
    assert sentence.tokens[1:3] == (Token(6, 8, "X", 2, "case"), Token(9, 13, "X", 0, "nmod"))
    assert report.counts == {WORDS_MERGED: 1}


def test_words_that_do_not_spell_the_text_replace_it_and_are_reported(read, report):
    [sentence] = read("a.conllu", conllu("# text = (Tea", "1 -LRB- 2 punct", "2 Tea 0 root"))
    assert (sentence.text, report.counts) == ("-LRB- Tea", {TEXT_REBUILT: 1})


@pytest.mark.parametrize("key", ["NE=", "Tag=", "name=", ""])
def test_tags_in_misc_are_labels(read, key):
    [sentence] = read(
        "a.conllu", conllu(f"1 Hot 2 amod {key}B-OPINION", f"2 tea 0 root Gloss=x|{key}B-ASPECT")
    )
    assert terms(sentence) == [("Hot", OPINION), ("tea", ASPECT)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (conllu("1 a 0 root", "2 b 3 dep", "3 c 2 dep"), "line 1: the heads form a cycle"),
        (conllu("1 a 1 dep"), "cycle through word 1"),
        (conllu("1 a 7 dep"), "word 1 has the head 7"),
        (conllu("1 a 0 root", "1 b 0 root"), "line 2: expected word 2"),
        (conllu("1-2 ab _ _", "1 a 0 root"), "runs past the last word"),
        ("1\ta\t_\n", "line 1: expected 10 columns"),
    ],
    ids=range(6),
)
def test_a_broken_tree_is_refused_with_its_line(read, content, message):
    with pytest.raises(RncrfError, match=message):
        read("a.conllu", content)


def test_aste_triplets_become_spans_and_links(read):
    [sentence] = read(
        "a.txt", "Hot but weak mint tea####[([3, 4], [0], 'POS'), ([3, 4], [2], 'NEG')]\n"
    )
    assert terms(sentence) == [("Hot", OPINION), ("weak", OPINION), ("mint tea", ASPECT)]
    assert sentence.labels.links == (
        Link((13, 21), (0, 3), "positive"),
        Link((13, 21), (8, 12), "negative"),
    )


@pytest.mark.parametrize(
    "triplets", ["[([5], [0], 'POS')]", "[print(1)]", "[([], [0], 'POS')]", "[([0.5], [0], 'POS')]"]
)
def test_bad_triplets_are_refused_and_never_run(read, triplets):
    with pytest.raises(RncrfError, match=r"^a.txt, line 1: "):
        read("a.txt", f"Hot tea####{triplets}\n")


def test_triplets_under_a_title_are_refused_and_not_taken_for_plain_text(read):
    with pytest.raises(RncrfError, match="line 1: expected the words"):
        read("a.txt", "My data\nRude staff####[([1], [0], 'NEG')]\n")
