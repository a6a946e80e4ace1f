"""Marking, by mouse and by keyboard, in the component alone."""

from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from playwright.sync_api import expect

from pages import labeller
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from rncrf.text.sentences import Sentence, Token
from rncrf.text.tokenising import tokenize
from tests.browser.bench import (
    KINDLY,
    NOT_WARM,
    ONION_SOUP,
    SOUP,
    STAFF,
    WARM,
    Bench,
    parsed,
    queue,
    span_of,
    task,
)


def test_a_one_word_opinion_costs_one_click_and_enter(bench):
    queue(task(given=[STAFF]))
    bench.word("kindly").click()
    saved = bench.submit()
    assert saved.spans == (STAFF, KINDLY)
    assert saved.given == Labels((STAFF,), frozenset([ASPECT]))
    expect(bench.root).to_contain_text("Fetching more")


def test_a_drag_marks_either_way_a_click_removes_and_the_right_button_swaps(bench):
    queue(task())
    bench.drag("warm", "not")
    bench.word("staff").click(button="right")
    bench.word("smiled").click()
    assert bench.terms() == [("not warm", OPINION), ("staff", ASPECT), ("smiled", OPINION)]
    bench.word("smiled").click()
    bench.press("a")
    bench.drag("onion", "soup")
    assert bench.submit().spans == (ONION_SOUP, NOT_WARM, STAFF)


def test_letters_mark_words_on_a_cyrillic_layout_too_and_stay_on(bench):
    queue(task(), task(key=2))
    bench.press("j")
    letters = dict(zip(SOUP.words, bench.root.locator(".letters").all_text_contents(), strict=True))
    bench.press(letters["not"], letters["warm"])
    on_cyrillic = {"key": "Ж", "code": f"Key{letters['staff'].upper()}", "shiftKey": True}
    bench.root.dispatch_event("keydown", on_cyrillic)
    assert bench.submit().spans == (NOT_WARM, STAFF)
    bench.load()
    queue(task(key=2))
    assert bench.root.locator(".letters").count() == len(SOUP.words)


def test_a_given_aspect_survives_clicks_drags_and_keys_until_it_is_unlocked(bench):
    queue(task(given=[ONION_SOUP]))
    bench.word("soup").click()
    expect(bench.root.locator(".hint")).to_contain_text("locked")
    bench.word("soup").click(button="right")
    bench.press("Home", "]", "x", "o", "c", "Escape")
    bench.drag("warm", "The")
    assert bench.terms() == [("onion soup", ASPECT), ("was not warm", OPINION)]
    bench.press("u")
    bench.word("soup").click()
    assert bench.terms() == [("was not warm", OPINION)]


def test_a_correct_suggestion_costs_one_key_and_a_changed_one_is_not_accepted(bench):
    suggested = {"suggested": Labels((replace(WARM, confidence=0.8),)), "model_id": 7}
    doubt = (0.0,) * 4 + (0.4,) + (0.01,) * 6
    queue(task(doubt=doubt, **suggested), task(key=2, **suggested))
    assert bench.terms(".suggested") == [("warm", OPINION)]
    assert bench.root.locator(".doubtful").all_text_contents() == ["not"]
    first = bench.submit()
    bench.drag("not", "warm")
    second = bench.submit()
    assert (first.spans, first.accepted, first.model_id) == ((WARM,), True, 7)
    assert (second.spans, second.accepted) == ((NOT_WARM,), False)


def test_going_back_corrects_and_returns_to_the_half_marked_sentence(bench):
    queue(task(), task(key=2))
    bench.word("warm").click()
    first = bench.submit()
    bench.word("kindly").click()
    bench.press("b", "Enter", "b")
    assert len(bench.outbox) == 1
    bench.drag("not", "warm")
    correction = bench.submit()
    assert (correction.key, correction.spans) == (1, (NOT_WARM,))
    assert correction.uid != first.uid
    assert (bench.key, bench.terms()) == (2, [("kindly", OPINION)])


def test_a_double_click_or_a_held_enter_finishes_one_sentence(bench):
    queue(*(task(key=key) for key in range(1, 8)))
    bench.root.locator(".primary").dblclick()
    bench.root.get_by_role("button", name="Skip").dblclick()
    bench.root.locator(".primary").focus()
    for _ in range(3):
        bench.page.keyboard.down("Enter")
    assert [item["key"] for item in bench.outbox] == [1, 2, 3]


def test_a_new_ranking_changes_what_is_next_but_not_what_is_on_screen(bench):
    queue(task(), task(key=2))
    bench.word("warm").click()
    queue(task(key=3), task(suggested=Labels((KINDLY,), BOTH)))
    assert bench.submit().spans == (WARM,)
    queue(task(), task(key=3), task(key=4))
    bench.press("s")
    assert [(item["kind"], item["key"]) for item in bench.outbox] == [("save", 1), ("skip", 3)]
    assert bench.key == 4


def test_the_rest_of_a_token_that_a_given_span_ends_in_can_be_marked(bench):
    sentence = Sentence("Broth-superb", tokens=(Token(0, 12),))
    broth = span_of(sentence, "Broth-", ASPECT)
    queue(task(sentence, [broth]))
    bench.word("superb").click()
    assert bench.submit().spans == (broth, Span(6, 12, OPINION))


def test_words_are_spaced_as_in_the_text_under_arcs_that_stand_out_only_where_it_matters(bench):
    queue(task(given=[STAFF], doubt=(0.0,) * 4 + (0.4,) + (0.0,) * 6))
    boxes = [bench.word(word).bounding_box() for word in SOUP.words]
    gaps = [round(right["x"] - left["x"] - left["width"]) for left, right in pairwise(boxes)]
    assert len(set(gaps[:-1])) == 1
    assert gaps[-1] < gaps[0]
    assert sorted(bench.root.locator(".relation").all_text_contents()) == ["advmod", "nsubj"]
    assert bench.root.locator(".arc[data-lit='']").count() == 8


def test_pointing_lights_head_and_dependents_and_the_tree_folds_away(bench):
    queue(task())
    bench.word("soup").hover()
    assert (bench.lit("head"), bench.lit("dependent")) == (["warm"], ["The", "onion"])
    assert bench.root.locator(".relation[data-lit=head]").all_text_contents() == ["nsubj"]
    assert bench.root.locator(".pos").all_text_contents() == ["NOUN"]
    bench.press("t")
    assert bench.root.locator(".arc").count() == 0


@pytest.mark.parametrize("width", [1280, 500])
def test_eighty_tokens_wrap_without_overlap_and_keep_every_arc(bench, width):
    words = [f"word{'s' * (index % 5)}" for index in range(80)]
    tree = " ".join(f"{word}/X/{index // 2 - 1}/compound" for index, word in enumerate(words))
    bench.page.set_viewport_size({"width": width, "height": 800})
    queue(task(parsed(" ".join(words), tree)))
    boxes = bench.root.locator(".word").evaluate_all(
        "words => words.map(word => word.getBoundingClientRect().toJSON())"
    )
    assert bench.root.locator(".arc").count() == len(boxes) == 80
    assert all(box["left"] >= 0 and box["right"] <= width for box in boxes)
    assert all(
        a["right"] <= b["left"] or a["bottom"] <= b["top"] for a, b in combinations(boxes, 2)
    )


def test_keys_and_guidelines_are_one_key_away_and_guidelines_run_no_markup(bench):
    queue(task(), guidelines="**Negation** <img src=x onerror=alert(1)> [x](javascript:alert(1))")
    panel = bench.root.locator("dialog")
    bench.press("?")
    expect(panel).to_contain_text("Go back and correct")
    assert "Positive" not in panel.inner_text()
    bench.press("Enter", "Escape", "g")
    assert panel.locator("strong").inner_text() == "Negation"
    assert panel.locator("img, a").count() == 0
    bench.press("g")
    expect(panel).to_be_hidden()
    assert bench.outbox == []


def test_typing_a_flags_comment_sets_off_no_key(bench):
    queue(task(), task(key=2))
    bench.press("f")
    bench.page.keyboard.type("sarcasm? ask a boss")
    bench.press("Enter")
    assert [(item["kind"], item["comment"]) for item in bench.outbox] == [
        ("flag", "sarcasm? ask a boss")
    ]
    assert bench.key == 1


def test_the_review_around_the_sentence_is_shown(bench):
    queue(task(before=("We came late.",), after=("Never again.",)))
    expect(bench.root.locator(".review")).to_have_text(f"We came late. {SOUP.text} Never again.")


def test_a_reviews_columns_are_shown_unless_the_sentence_is_blind(bench):
    rated = replace(SOUP, columns={"stars": "2", "title": ""})
    queue(task(rated), task(rated, key=2, blind=True))
    expect(bench.root.locator(".context")).to_have_text("stars 2")
    bench.press("Enter")
    expect(bench.root.locator(".context")).to_be_empty()


def test_offline_with_nothing_in_hand_it_says_that_the_server_cannot_be_reached(bench):
    queue(task())
    bench.page.evaluate("""() => {
      document.body.className = "stApp";
      document.body.dataset.testConnectionState = "PINGING_SERVER";
    }""")
    expect(bench.status).to_have_text("Offline. You can go on")
    bench.press("Enter")
    expect(bench.root.locator(".empty")).to_contain_text("The server cannot be reached")


def test_a_button_that_leaves_the_editor_asks_before_it_drops_an_edit(bench):
    labeller.edit_sentence(replace(task(), reason="edit"), key="edit")
    bench.page.evaluate(
        """name => document.body.insertAdjacentHTML("beforeend",
          `<p class="st-key-${name}"><button onclick="window.left = true">Next</button></p>`)""",
        labeller.LEAVES_EDITOR,
    )
    bench.word("warm").click()
    bench.page.get_by_role("button", name="Next").click()
    assert bench.page.evaluate("window.left") is None
    bench.root.get_by_role("button", name="Discard and leave").click()
    assert (bench.page.evaluate("window.left"), bench.terms(), bench.outbox) == (True, [], [])


def comparisons(*names):
    labels = [Labels(spans, BOTH) for spans in [(WARM, STAFF), (NOT_WARM, STAFF)]]
    versions = tuple(map(labeller.Version, names, labels))
    sentence = replace(SOUP, labels=Labels((WARM, STAFF), BOTH))
    return [labeller.Comparison(key, sentence, versions) for key in (1, 2, 3)]


def test_adjudication_stacks_versions_and_a_key_adopts_one(bench):
    labeller.adjudicate(comparisons("one", "<b>two</b>"), key="disputes", remaining=3)
    assert bench.terms(".bar:not(.agreed)") == [("warm", OPINION), ("not warm", OPINION)]
    bench.press("s", "2")
    expect(bench.root.locator(".adopted")).to_contain_text("<b>two</b>")
    bench.word("kindly").click()
    settled = bench.submit()
    assert (settled.key, settled.spans) == (2, (NOT_WARM, STAFF, KINDLY))


def test_in_review_one_key_keeps_and_one_key_fixes(bench):
    labeller.review(comparisons("Label", "Model"), key="suspects", remaining=3)
    assert bench.submit("k").spans == (WARM, STAFF)
    assert bench.submit("m").spans == (NOT_WARM, STAFF)
    bench.word("warm").click()
    assert bench.submit().spans == (STAFF,)
    assert [item["kind"] for item in bench.outbox] == ["keep", "fix", "fix"]


def test_a_shown_sentence_cannot_be_edited_and_needs_no_tree(bench):
    text = "Lovely view"
    sentence = Sentence(text, tokens=tokenize(text))
    labeller.show_sentence(
        sentence, key="try", predicted=Labels((Span(0, 6, OPINION, confidence=0.9),), BOTH)
    )
    bench.word("Lovely").click()
    bench.press("Enter")
    assert (bench.terms(), bench.outbox) == ([("Lovely", OPINION)], [])


def test_an_item_leaves_the_outbox_only_when_the_server_has_it(bench):
    queue(task())
    uid = bench.submit().uid
    bench.answer(delay="The disk is full.")
    expect(bench.root.get_by_role("alert")).to_contain_text("The disk is full.")
    assert len(bench.outbox) == 1
    bench.answer(saved=[uid])
    bench.wait_until_saved()
    assert bench.outbox == []


def test_a_refused_item_is_shown_until_the_person_decides_even_after_a_reload(bench):
    queue(task(), task(key=2))
    bench.word("warm").click()
    uid = bench.submit().uid
    bench.answer(refused={uid: "The project is gone."})
    bench.load()
    queue(task(key=2))
    alert = bench.root.get_by_role("alert")
    expect(alert).to_contain_text(f"The project is gone.{SOUP.text}Opinion: warm")
    alert.get_by_text("Try again").click()
    assert bench.page.evaluate("sent.at(-1).items.map(item => item.uid)") == [uid]
    bench.answer(refused={uid: "Still gone."})
    alert.get_by_text("Discard").click()
    assert bench.outbox == []


def test_unsent_work_is_not_sent_for_another_person(bench):
    queue(task())
    bench.submit()
    bench.render(bench.data | {"owner": "workspace:2"})
    mine = bench.submit()
    last = bench.page.wait_for_function("sent.find(message => message.owner === 'workspace:2')")
    assert [item["uid"] for item in last.json_value()["items"]] == [mine.uid]
    assert len(bench.outbox) == 2


def test_two_tabs_keep_each_others_work_and_do_not_repeat_a_sentence(bench):
    queue(task(), task(key=2), task(key=3))
    other = Bench(bench.page.context.new_page())
    other.render(bench.data)
    bench.submit()
    expect(other.root).to_have_attribute("data-key", "2")
    other.submit()
    expect(bench.root).to_have_attribute("data-key", "3")
    assert [item["key"] for item in bench.outbox] == [1, 2]


def test_with_storage_full_work_is_still_sent(bench):
    queue(task())
    bench.page.evaluate("() => { Storage.prototype.setItem = () => { throw Error('full') } }")
    bench.press("Enter")
    assert bench.page.wait_for_function("sent[0]?.items[0].key").json_value() == 1


def test_a_sentence_that_went_to_someone_else_leaves_an_idle_screen(bench):
    queue(task(), task(key=2), task(key=3))
    uid = bench.submit().uid
    bench.data["cards"] = bench.data["cards"][2:]
    bench.answer(saved=[uid])
    assert bench.key == 3


def test_marks_and_the_back_list_survive_a_remount_and_a_reload(bench):
    queue(task(), task(key=2), task(key=3))
    bench.word("warm").click()
    bench.press("Enter")
    bench.word("kindly").click()
    bench.page.evaluate("cleanUp()")  # As Streamlit does when newer data overtakes a call.
    assert bench.terms() == [("kindly", OPINION)]
    for start_again in (lambda: bench.page.evaluate("remount()"), bench.load):
        start_again()
        queue(task(key=3), task(key=2, suggested=Labels((STAFF,), BOTH), model_id=7))
        assert (bench.key, bench.terms()) == (2, [("kindly", OPINION)])
    bench.press("b")
    assert (bench.key, bench.terms()) == (1, [("warm", OPINION)])
    bench.press("Enter", "z")
    assert (bench.key, bench.terms(), len(bench.outbox)) == (2, [], 1)


def test_skip_discards_a_correction_only_when_told_to(bench):
    queue(task(), task(key=2))
    bench.press("Enter", "b")
    bench.word("warm").click()
    bench.press("s")
    expect(bench.root.locator(".hint")).to_contain_text("not saved")
    assert (bench.key, bench.terms()) == (1, [("warm", OPINION)])
    bench.root.get_by_role("button", name="Discard and skip").click()
    bench.press("b")
    assert (bench.key, bench.terms(), len(bench.outbox)) == (1, [], 1)


def test_suggestions_reach_an_untouched_sentence_but_no_enter_that_was_on_its_way(bench):
    bench.page.clock.install(time=0)
    bench.page.clock.pause_at(60)
    queue(task(), task(key=2), status="Training", waiting=True)
    bench.page.clock.run_for(500)
    bench.answer()
    bench.page.clock.run_for(500)
    assert bench.page.evaluate("sent.map(message => message.stocked)") == [True]
    bench.answer()

    queue(
        *(task(key=key, suggested=Labels((WARM,), BOTH), source_id=4) for key in (2, 1)),
        status="Ready",
    )
    expect(bench.root.locator(".standing")).to_have_text("Ready")
    bench.page.keyboard.press("Enter")
    assert (bench.key, bench.terms(".suggested"), bench.outbox) == (1, [("warm", OPINION)], [])
    bench.page.clock.run_for(5000)
    assert bench.page.evaluate("sent") == []

    queue(*(task(key=key, suggested=Labels((KINDLY,), BOTH), source_id=4) for key in (1, 2)))
    saved = bench.submit()
    assert (saved.spans, saved.accepted) == ((WARM,), True)
    assert (saved.source_id, saved.model_id) == (4, None)
    assert bench.terms(".suggested") == [("kindly", OPINION)]


def test_enter_alone_stores_no_unlabelled_flag_and_a_dismissed_one_leaves(bench):
    first, second = (labeller.Comparison(key, SOUP, ()) for key in (1, 2))
    labeller.adjudicate([first, second], key="flags", remaining=2)
    bench.press("Enter", "Enter")
    assert bench.outbox == []
    labeller.adjudicate([second], key="flags", remaining=1)
    assert bench.key == 2
    assert bench.submit("Shift+Enter").spans == ()
