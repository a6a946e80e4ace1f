"""Errors and endings in the shapes that real servers give them."""

import pytest

from tests.annotation.suggestions.chat_server import GOOD, KEY, Reply, fails
from tests.making import add, unlabelled

OPTIONS = {"response_format", "temperature", "max_tokens", "max_completion_tokens"}


@pytest.fixture(autouse=True)
def pool(workspace, project):
    add(workspace, project, unlabelled(6))


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr("annotation.suggestions.llm.client.sleep", seconds.append)
    return seconds


def openai_error(status, message, **fields):
    return Reply({"error": {"message": message, **fields}}, status)


def gemini_error(status, message, *details):
    return Reply([{"error": {"code": status, "message": message, "details": details}}], status)


def gemini_limit(period):
    quota = {"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}]}
    return gemini_error(429, "You exceeded your current quota", quota, {"retryDelay": "26s"})


def ends(reason, **message):
    return Reply({"choices": [{"finish_reason": reason, "message": message}]})


def test_a_reasoning_model_keeps_its_schema_and_its_limit(chat, suggest):
    def reasoning(request):
        if "max_tokens" in request:
            said = "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            return openai_error(400, said, param="max_tokens", code="unsupported_parameter")
        if "temperature" in request:
            return openai_error(400, "Only the default is supported.", param="temperature")
        return GOOD

    chat.usual = reasoning
    result = suggest("--llm")
    assert "6 sentences in 8 requests" in result.stdout
    assert "would not take a temperature of 0, so" in result.stderr
    assert OPTIONS & set(chat.requests[-1]) == {"response_format", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("option", "reply"),
    [
        ("response_format", fails(400, "This response_format type is unavailable now")),
        ("response_format", gemini_error(400, "The specified schema is too complex")),
        ("temperature", Reply({"object": "error", "message": "temperature must be above 0"}, 400)),
        ("max_tokens", Reply({"error": "max_tokens is above the context length"}, 400)),
        (
            "max_tokens",
            Reply(
                {"detail": [{"loc": ["body", "max_tokens"], "input": {"type": "json_schema"}}]}, 422
            ),
        ),
    ],
)
def test_only_the_option_that_is_named_is_dropped(chat, suggest, option, reply):
    chat.usual = lambda request: reply if option in request else GOOD
    assert "6 sentences in 7 requests" in suggest("--llm").stdout
    assert set(chat.requests[0]) - set(chat.requests[-1]) == {option}


@pytest.mark.parametrize(("said", "refusals"), [("Too long", 1), ("Its temperature is rude", 2)])
def test_one_refused_sentence_costs_the_others_no_option(chat, suggest, said, refusals):
    chat.script = [fails(400, said)] * refusals
    assert f'HTTP 400, "{said}"' in suggest("--llm").stderr
    assert all(set(request) == set(chat.requests[0]) for request in chat.requests[refusals:])


def test_a_sentence_that_ran_out_of_tokens_is_asked_again_with_more(chat, suggest, monkeypatch):
    chat.script = [GOOD, ends("length", content=""), GOOD, ends("length", content='{"aspects": [')]
    result = suggest("--llm")
    assert "4 sentences in 6 requests" in result.stdout
    assert "No sentence is left" not in result.stdout
    assert "used all of its 4,096 tokens" in result.stderr
    monkeypatch.setenv("RNCRF_LLM_MAX_TOKENS", "20000")
    assert "2 sentences in 2 requests" in suggest("--llm").stdout
    assert chat.requests[-1]["max_tokens"] == 20000


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (ends("stop", content=None, refusal=f"Not with {KEY}"), 'refused: "Not with …"'),
        (ends("content_filter"), "content filter"),
        (ends("stop", content=""), "the answer was empty"),
    ],
)
def test_an_answer_that_never_came_is_given_its_cause(chat, suggest, reply, cause):
    chat.script = [GOOD, reply]
    assert cause in suggest("--llm").stderr


def test_geminis_delay_is_waited_out(chat, suggest, waits):
    chat.script = [gemini_limit("Minute")]
    assert "6 sentences in 7 requests" in suggest("--llm").stdout
    assert waits == [26]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (gemini_limit("Day"), '"You exceeded your current quota". The key\'s quota'),
        (openai_error(429, "Check your plan", code="insufficient_quota"), "is used up"),
        (fails(402, "Insufficient Balance"), "is used up"),
        (fails(400, "Your credit balance is too low"), "is used up"),
        (gemini_error(400, "API key not valid."), "Check RNCRF_LLM_KEY"),
        (gemini_error(404, "No such model"), '"No such model". Check RNCRF_LLM_MODEL'),
    ],
)
def test_what_waiting_cannot_mend_stops_the_run_at_once(chat, suggest, waits, reply, cause):
    chat.usual = reply
    result = suggest("--llm")
    assert (result.exit_code, len(chat.requests), waits) == (1, 1, [])
    assert cause in result.stderr
    assert "busy" not in result.stderr
