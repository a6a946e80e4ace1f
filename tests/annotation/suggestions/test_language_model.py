import base64
import json
import os
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.projects.backups import back_up
from annotation.projects.catalogue import change_settings, get_project
from annotation.suggestions.llm.asking import ask
from annotation.suggestions.llm.endpoint import configured_endpoint
from annotation.suggestions.llm.orders import order_for, request_asking
from annotation.worker import long_lane, running
from db.labels import wanted
from db.records import Category, QueueEntry
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, Quad
from rncrf.text.sentences import Sentence
from tests.annotation.suggestions.chat_server import (
    GOOD,
    HANG,
    HANG_UP,
    KEY,
    TRICKLE,
    ChatServer,
    Reply,
    fails,
    says,
)
from tests.annotation.suggestions.conftest import rank, terms
from tests.making import add, marked, stored, unlabelled


@pytest.fixture
def pool(workspace, project):
    add(workspace, project, unlabelled(8))
    return stored(workspace, project)


def run_job(workspace):
    job = running.claim(workspace, ["llm"])
    running.run(workspace, jobs.get(workspace, job.id))
    return jobs.get(workspace, job.id)


def test_it_asks_about_the_head_of_the_queue_up_to_the_cap_and_resumes(
    workspace, project, pool, chat, suggest, dealt
):
    order = pool[::-1]
    rank(workspace, project, [QueueEntry(one.key, "uncertain") for one in order[1:5]])
    with workspace.database.write() as connection:
        wanted.replace(connection, project, [order[0].key])
    first = suggest("--llm", "--max-requests", 3)
    assert f"sent to tiny at {chat.origin}" in first.stderr
    assert "3 sentences in 3 requests. Annotators now see" in first.stdout
    assert chat.asked == [one.sentence.text for one in order[:3]]
    assert [terms(task) for task in dealt().values()] == [["warm", "bread"]] * 3 + [[]] * 5
    assert "No sentence is left" in suggest("--llm").stdout
    assert sorted(chat.asked) == [one.sentence.text for one in pool]
    assert not any(one.sentence.labels.covers for one in stored(workspace, project))


def test_the_prompt_has_the_guidelines_and_the_most_similar_labelled_sentences(
    workspace, project, chat, suggest
):
    others = [marked(f"Room {number} had a {{noisy}} [fan].") for number in range(12)]
    partial = marked("The lentil [soup] was salty, sadly.", covers=[ASPECT])
    add(workspace, project, [*others, marked("The [lentil soup] was {thin}."), *others[:1]])
    add(workspace, project, [partial], file_name="aspects")
    change_settings(workspace, project.id, OPERATOR, guidelines="Mark every soup.")
    suggest("--llm")
    (request,) = chat.requests
    system, *examples, question = (one["content"] for one in request["messages"])
    assert "Mark every soup." in system
    assert len(set(examples[::2])) == 8
    assert examples[-2] == "The lentil soup was thin."
    assert json.loads(examples[-1]) == {"aspects": ["lentil soup"], "opinions": ["thin"]}
    assert question == partial.text not in examples
    assert request["response_format"]["json_schema"]["schema"]["required"] == [
        "aspects",
        "opinions",
    ]


def test_no_test_sentence_or_copy_of_one_is_ever_sent(workspace, project, pool, chat, suggest):
    secret = [marked("The {secret} [bread] was warm."), Sentence("Secret warm bread again.")]
    add(workspace, project, secret, split="test", file_name="test")
    copies = [replace(one, text=one.text.upper()) for one in secret]
    add(workspace, project, [*copies, marked("{Stale} [bread].")], split="train", file_name="more")
    rank(workspace, project, [QueueEntry(one.key, "random") for one in stored(workspace, project)])
    suggest("--llm")
    suggest("--llm", "--labelled")
    assert len(chat.requests) == len(pool) + 1
    assert "secret" not in json.dumps(chat.requests).lower()


def test_an_example_is_withdrawn_when_a_test_file_brings_its_text(
    workspace, project, pool, chat, suggest
):
    example = marked("The {secret} [bread].")
    add(workspace, project, [example], file_name="labels")

    def import_meanwhile(_request):
        add(workspace, project, [example], split="test", file_name="test")
        return GOOD

    chat.script = [import_meanwhile]
    suggest("--llm", "--max-requests", 2)
    assert ["secret" in json.dumps(request) for request in chat.requests] == [True, False]


def test_a_local_server_is_not_reached_through_a_proxy(pool, chat, suggest, monkeypatch):
    with closing(ChatServer()) as proxy:
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.origin)
        suggest("--llm", "--max-requests", 1)
    assert (len(chat.requests), proxy.requests) == (1, [])


def test_a_second_run_at_once_is_refused(workspace, project, pool, chat, suggest):
    def run_meanwhile(_request):
        with pytest.raises(RncrfError, match="already being asked"):
            ask(workspace, project.id, OPERATOR, order_for(configured_endpoint()))
        return GOOD

    chat.script = [run_meanwhile]
    assert "1 sentence in 1 request" in suggest("--llm", "--max-requests", 1).stdout


def test_blind_sentences_cost_no_request(workspace, project, pool, chat, suggest):
    change_settings(workspace, project.id, OPERATOR, overlap_share=1.0)
    assert "No sentence is left" in suggest("--llm").stdout
    assert not chat.requests


def test_labelled_sentences_score_it_without_giving_away_their_labels(
    workspace, project, chat, suggest
):
    rows = [
        marked("{Warm} [bread]!"),
        marked("{warm} [BREAD]!"),
        marked("Warm bread, {cold} [tea]"),
    ]
    add(workspace, project, rows)
    assert "Annotators" not in suggest("--llm", "--labelled").stdout
    for request in chat.requests:
        *examples, question = (one["content"].lower() for one in request["messages"])
        assert question not in examples
    scores = json.loads(suggest("--scores", "--json").stdout)[1]["scores"]
    assert [(one["against"], one["sentences"], round(one["f1"])) for one in scores] == [
        ("unseen", 3, 67)
    ] * 2
    assert get_project(workspace, project.id).settings.suggestions_from is None


def test_terms_that_are_not_in_the_sentence_are_dropped_and_counted(
    workspace, project, chat, suggest, dealt
):
    add(workspace, project, [Sentence("😀 Good tea, good breadsticks, good TEA.")])
    chat.usual = says(aspects=["tea", "bread", "", "pizza"], opinions=["good", "good", "Good"])
    assert "were dropped: 2." in suggest("--llm").stderr
    (task,) = dealt().values()
    assert terms(task) == ["Good", "tea", "good", "good"]
    assert "Dropped 2 terms" in suggest("--scores").stdout


def test_a_project_of_quads_gets_quads(workspace, project, chat, suggest, dealt):
    add(workspace, project, [Sentence("Bland soup and so pricey, by the bar.")])
    categories = (Category("FOOD", "What is eaten"), Category("PRICE"))
    change_settings(workspace, project.id, OPERATOR, task="quads", categories=categories)
    rows = [
        ("soup", "Bland", "food", "negative"),
        ("NULL", "pricey", "made up", "awful"),
        ("wine", "Bland", "FOOD", "negative"),
    ]
    names = ("aspect", "opinion", "category", "polarity")
    quads = [dict(zip(names, row, strict=True)) for row in rows]
    chat.usual = says(aspects=["soup", "bar"], opinions=["Bland"], quads=quads)
    assert "were dropped: 1." in suggest("--llm").stderr
    assert "FOOD: What is eaten" in chat.requests[0]["messages"][0]["content"]
    (task,) = dealt().values()
    assert terms(task) == ["Bland", "soup", "pricey", "bar"]
    assert task.suggested.quads == (Quad((6, 10), (0, 5), "FOOD", "negative"), Quad(None, (18, 24)))


NONSENSE = [
    says("I cannot help with that."),
    says('{"aspects": ["bre'),
    says('{"aspects": "bread", "opinions": 3}'),
    says('{"terms": []}'),
    says('{"a":' * 5000 + "1" + "}" * 5000),
    says(aspects=["bread"] * 5000, opinions=[]),
    says(None),
    Reply("<html>Welcome</html>"),
    Reply({"choices": []}),
    Reply([1]),
]


def test_nonsense_is_counted_never_shown_and_not_asked_again(
    workspace, project, chat, suggest, dealt
):
    add(workspace, project, unlabelled(2 * len(NONSENSE)))
    chat.script = [reply for nonsense in NONSENSE for reply in (GOOD, nonsense)]
    assert f"no usable answer: {len(NONSENSE)}." in suggest("--llm").stderr
    assert sum(task.source_id is not None for task in dealt().values()) == len(NONSENSE)
    suggest("--llm")
    assert len(chat.requests) == 2 * len(NONSENSE)


def test_nothing_but_nonsense_stops_the_run_and_uses_up_no_sentence(pool, chat, suggest):
    chat.script = NONSENSE[:5]
    assert "no usable answer for 5 sentences in a row" in suggest("--llm").stderr
    assert "8 sentences in 8 requests" in suggest("--llm").stdout


def test_a_server_that_takes_no_schema_is_asked_without_one(pool, chat, suggest, dealt):
    fenced = says('<think>{hm}</think>```json\n{"aspects": ["bread"], "opinions": []}\n```')
    refusal = fails(400, "response_format is not supported")
    chat.usual = lambda request: refusal if "response_format" in request else fenced
    result = suggest("--llm")
    assert "8 sentences in 9 requests" in result.stdout
    assert "would not take a JSON schema" in result.stderr
    assert all(terms(task) == ["bread"] for task in dealt().values())


def test_a_limit_is_waited_out_and_retries_count_towards_the_cap(pool, chat, suggest, monkeypatch):
    waits = []
    monkeypatch.setattr("annotation.suggestions.llm.client.sleep", waits.append)
    chat.script = [fails(429, retry_after="7"), HANG_UP, GOOD, fails(503)]
    assert "2 sentences in 5 requests" in suggest("--llm", "--max-requests", 5).stdout
    assert (len(chat.requests), waits) == (5, [7, 0, 0])


@pytest.mark.parametrize(
    ("reply", "requests", "cause"),
    [
        (fails(401), 1, "Check RNCRF_LLM_KEY"),
        (fails(404, "No such model"), 1, 'HTTP 404, "No such model". Check RNCRF_LLM_MODEL'),
        (fails(307, location="/elsewhere"), 1, "Redirects are not followed"),
        (fails(429), 3, "try again later"),
        (fails(429, retry_after="86400"), 1, "try again later"),
        (HANG_UP, 3, "Cannot connect"),
        (HANG, 2, "no answer came in 1 s"),
        (TRICKLE, 2, "no answer came in 1 s"),
    ],
)
def test_a_server_that_stops_answering_ends_the_run_and_the_answers_are_kept(
    pool, chat, suggest, dealt, monkeypatch, reply, requests, cause
):
    if reply in (HANG, TRICKLE):
        suggest("--llm", "--max-requests", 1)
        monkeypatch.setenv("RNCRF_LLM_TIMEOUT", "1")
    else:
        chat.script = [GOOD]
    chat.usual = reply
    result = suggest("--llm")
    assert (result.exit_code, len(chat.requests)) == (1, 1 + requests)
    assert cause in result.stderr
    assert sum(bool(task.suggested.spans) for task in dealt().values()) == 1


def test_the_key_reaches_no_message_file_backup_or_log(workspace, project, pool, chat, caplog):
    caplog.set_level("DEBUG", "httpx2")
    encoded = base64.b64encode(KEY.encode()).decode()
    echo = f"Bad Bearer={KEY} or {KEY[:7]}***{KEY[-4:]} or {encoded} here"
    in_answer = says(aspects=[KEY], opinions=[], quads=[{"category": KEY}])
    errors = []
    for reply in (fails(401, echo), fails(400, echo), fails(500, echo), Reply(echo), in_answer):
        chat.usual = reply
        request_asking(workspace, project.id, OPERATOR, order_for(configured_endpoint(), 3))
        errors.append(run_job(workspace).error)
    assert 'HTTP 400, "Bad … or … or … here"' in errors[1]
    assert {headers["authorization"] for headers in chat.headers} == {f"Bearer {KEY}"}
    with zipfile.ZipFile(back_up(workspace, OPERATOR)) as backup:
        kept = [backup.read(name) for name in backup.namelist()]
    kept += [path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file()]
    kept += [(caplog.text + repr(configured_endpoint())).encode()]
    assert not any(KEY[:7].encode() in content for content in kept)


def test_other_programs_settings_are_never_used(pool, chat, suggest, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: foreign\nX-Key: foreign")
    monkeypatch.setenv("OPENAI_BASE_URL", chat.origin)
    monkeypatch.delenv("RNCRF_LLM_KEY")
    suggest("--llm", "--max-requests", 1)
    (headers,) = chat.headers
    assert "authorization" not in headers
    assert "foreign" not in str(headers)
    monkeypatch.delenv("RNCRF_LLM_URL")
    assert "RNCRF_LLM_URL is not set" in suggest("--llm").stderr
    monkeypatch.delenv("RNCRF_LLM_MODEL")
    assert "No language model is set up" in suggest("--llm").stderr
    assert len(chat.requests) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "http://me:hunter2@127.0.0.1/v1"),
        ("URL", "http://127.0.0.1/v1?key=hunter2"),
        ("URL", "http://127.0.0.1:hunter2/v1"),
        ("URL", "hunter2"),
        ("KEY", "hunter2\nX: y"),
        ("MODEL", KEY),
        ("TIMEOUT", "hunter2"),
        ("MAX_REQUESTS", "0"),
    ],
)
def test_a_bad_setting_is_named_but_not_repeated(chat, monkeypatch, name, value):
    monkeypatch.setenv(f"RNCRF_LLM_{name}", value)
    with pytest.raises(RncrfError, match=f"RNCRF_LLM_{name}") as refusal:
        configured_endpoint()
    assert "hunter2" not in str(refusal.value)
    assert KEY not in str(refusal.value)


def test_the_notice_leaves_out_the_path_and_warns_of_plain_http(chat, monkeypatch):
    monkeypatch.setenv("RNCRF_LLM_URL", "http://llm.invalid:8000/hunter2/v1")
    assert "tiny at http://llm.invalid:8000, unencrypted." in configured_endpoint().notice()


def test_whoever_starts_the_server_limits_the_cap(pool, chat, suggest, monkeypatch):
    monkeypatch.setenv("RNCRF_LLM_MAX_REQUESTS", "2")
    assert "from 1 to 2 requests" in suggest("--llm", "--max-requests", 3).stderr
    assert "in 2 requests" in suggest("--llm").stdout


def test_a_job_keeps_to_its_cap_through_a_crash_and_a_second_click(
    workspace, project, pool, chat, monkeypatch
):
    order = order_for(configured_endpoint(), 5)
    job = request_asking(workspace, project.id, OPERATOR, order)
    chat.script = [GOOD, GOOD, fails(429)]

    def die(_seconds):
        assert request_asking(workspace, project.id, OPERATOR, order).id == job.id
        raise SystemExit

    monkeypatch.setattr("annotation.suggestions.llm.client.sleep", die)
    with pytest.raises(SystemExit):
        run_job(workspace)
    running.recover(workspace, job.id)
    assert "4 sentences in 5 requests" in run_job(workspace).result["summary"]
    assert len(chat.requests) == 5


def test_a_waiting_job_is_not_sent_to_another_model(workspace, project, pool, chat, monkeypatch):
    request_asking(workspace, project.id, OPERATOR, order_for(configured_endpoint()))
    monkeypatch.setenv("RNCRF_LLM_MODEL", "another")
    assert "It was meant for tiny" in run_job(workspace).error
    assert not chat.requests


def test_no_other_job_hands_the_key_to_its_children(workspace, project, chat, monkeypatch):
    keys = []
    for name in ("exit_with_parent", "lower_priority"):
        monkeypatch.setattr(long_lane, name, lambda: None)
    monkeypatch.setattr(running, "run", lambda *_: keys.append(os.environ.get("RNCRF_LLM_KEY")))
    for kind in ("llm", "parse"):
        long_lane.main(workspace.folder, jobs.request(workspace, project.id, OPERATOR, kind).id)
    assert keys == [KEY, None]
