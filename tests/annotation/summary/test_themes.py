import json

import numpy as np
import pytest

from annotation.accounts.roles import OPERATOR, NotAllowedError
from annotation.projects.catalogue import change_settings
from annotation.summary import encoder
from annotation.summary.columns import Filters
from annotation.summary.freshness import what_is_behind
from annotation.summary.themes import clustering, editing, listing
from annotation.summary.themes.clauses import clause_extents, clauses_of
from rncrf.errors import RncrfError, UnavailableError
from rncrf.text.sentences import Sentence
from tests.annotation.summary.conftest import quad, save
from tests.rncrf.streaming.conftest import run

BLOCKED = [
    "My card was blocked with no warning.",
    "They blocked my card and never told me.",
    "The card got blocked out of nowhere.",
    "Lovely colours on it, but they blocked my card without notice.",
    "Without any warning my card has been blocked.",
]
CRASHES = [
    "The app crashes whenever I open it.",
    "It crashes every time I launch the app.",
    "The app keeps crashing on startup.",
]
VAGUE = ["Terrible app.", "Worst app ever.", "Awful app.", "Horrible app!", "A really bad app."]
QUICK = [
    "Support was helpful and quick to answer.",
    "The support team replied very quickly.",
    "I got a fast answer from support.",
]


@pytest.fixture
def bank(shop):
    change_settings(*shop.place, OPERATOR, preset="fast")
    rated = (("1", BLOCKED[:3]), ("2", BLOCKED[3:] + CRASHES + VAGUE), ("5", QUICK))
    shop.update(*(Sentence(one, columns={"stars": n}) for n, texts in rated for one in texts))
    return shop


def listed(shop, sign="negative", **where):
    return listing.common(shop.workspace, shop.read().where(Filters(where)), sign)


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("I like the look, but it keeps freezing.", ["I like the look", "it keeps freezing."]),
        ("Small but very loud indeed.", ["Small but very loud indeed."]),
        ("It says &#34;try this&#34; all day long", ["It says &#34;try this&#34; all day long"]),
        ("It was late... nobody said sorry; bad", ["It was late", "nobody said sorry; bad"]),
    ],
)
def test_a_sentence_is_cut_where_both_sides_can_say_something(text, clauses):
    assert [text[start:end] for start, end in clause_extents(text)] == clauses


def test_complaints_are_real_sentences_with_their_reviews_and_the_vague_are_left_out(bank):
    blocked, crashes = listed(bank)
    assert (blocked.text in BLOCKED, blocked.reviews, blocked.stars) == (True, 5, 1.4)
    assert (crashes.text in CRASHES, crashes.reviews) == (True, 3)
    assert [one.text in QUICK for one in listed(bank, "positive")] == [True]
    assert [(one.number, one.reviews) for one in listed(bank, stars=["2"])] == [
        (crashes.number, 3),
        (blocked.number, 2),
    ]
    result = run("summary", *bank.options, "--complaints", "--json")
    assert json.loads(result.stdout) == [
        {"text": blocked.text, "reviews": 5},
        {"text": crashes.text, "reviews": 3},
    ]
    assert "covers 62% of the 13 sentences" in result.stderr


def test_changes_outlast_new_labels_and_files(bank, staff):
    blocked, crashes = listed(bank)
    with pytest.raises(NotAllowedError):
        editing.hide_theme(*bank.place, staff[1], crashes.number, hidden=True)
    editing.rename_theme(*bank.place, OPERATOR, blocked.number, "Blocked cards")
    editing.hide_theme(*bank.place, OPERATOR, crashes.number, hidden=True)
    bank.update(*(f"The delivery took {days} weeks to arrive." for days in range(2, 22)))
    named = [one for one in listed(bank) if one.number in (blocked.number, crashes.number)]
    assert [(one.text, one.reviews) for one in named] == [("Blocked cards", 5)]

    editing.merge_themes(*bank.place, OPERATOR, crashes.number, blocked.number)
    assert ("Blocked cards", 8) in [(one.text, one.reviews) for one in listed(bank)]
    with pytest.raises(RncrfError, match="changed by someone else"):
        editing.merge_themes(*bank.place, OPERATOR, blocked.number, crashes.number)
    editing.separate_themes(*bank.place, OPERATOR, blocked.number)
    quote = blocked.quote
    save(bank, staff[0], quote.key, quad(quote.sentence, "card", "blocked", "positive"))
    assert ("Blocked cards", 4) in [(one.text, one.reviews) for one in listed(bank)]
    kept = set(listing.members(bank.update(), blocked.number).key)
    assert kept
    assert quote.key not in kept


def test_a_blind_sentence_is_never_quoted(bank):
    bank.add(Sentence("My card was blocked, with no warning at all."), split="test")
    found = bank.update()
    quoted = listing.quotes(bank.workspace, found, listed(bank)[0].number, 0, 10)
    assert sorted(one.sentence for one in quoted) == sorted(BLOCKED)


def test_a_missing_encoder_is_said_plainly_and_leaves_the_aspects(shop, monkeypatch):
    def refuse(*_arguments, **_options):
        raise UnavailableError("No network.")

    change_settings(*shop.place, OPERATOR, preset="fast")
    with monkeypatch.context() as patch:
        patch.setattr(encoder, "locate", refuse)
        assert len(shop.update("The screen is awful.").mentions) == 1
        result = run("summary", *shop.options, "--complaints", "--json")
    assert (result.exit_code, result.stdout, "rncrf setup" in result.stderr) == (1, "", True)
    assert what_is_behind(shop.read()) == [
        "It lacks the common complaints, which can be found now."
    ]


def test_themes_are_found_among_more_clauses_than_are_clustered_at_once(monkeypatch):
    monkeypatch.setattr(clustering, "_CLUSTERED_AT_ONCE", 60)
    random = np.random.default_rng(0)
    truth = random.integers(25, size=1000)
    vectors = (np.eye(64)[truth] + random.normal(0, 0.05, (1000, 64))).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    clauses = clauses_of((key, f"Clause {key}") for key in range(1000))
    clauses = clauses.assign(review=clauses.key, leans=1.0, quotability=0.0)
    centres = clustering.new_centres(clauses, vectors, vectors[:0], vague=np.eye(64)[:1])
    assert sorted(centres.argmax(1)) == list(range(1, 25))
    assert not len(clustering.new_centres(clauses, vectors, centres, vague=np.eye(64)[:1]))
