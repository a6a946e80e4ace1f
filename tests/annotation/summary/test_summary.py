import csv
import io
import json
import re
from dataclasses import replace

import pytest

from annotation.accounts.roles import OPERATOR, NotAllowedError
from annotation.importing.removal import remove_file
from annotation.labelling import queue
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import change_settings
from annotation.summary import editing, evidence, figures, predicting, provenance, selection
from annotation.summary.freshness import what_is_behind
from annotation.summary.report import report_html
from annotation.summary.selection import read_summary
from db import projects
from db.texts import sentences
from rncrf.datasets.sample import SAMPLE_FILES
from rncrf.errors import RncrfError
from rncrf.formats.reading import read_sentences
from rncrf.text.labels import Labels
from rncrf.text.sentences import Sentence
from tests.annotation.summary.conftest import counts, quad, said, save
from tests.making import stored
from tests.rncrf.streaming.conftest import at_share, interrupt, run

GREAT, AWFUL = "The battery is great.", "The screen is awful."


def test_the_starter_summarises_unlabelled_reviews_and_makes_no_label(shop):
    found = shop.update(
        GREAT, "The batteries are terrible.", AWFUL, said("screen", "ok", "neutral")
    )
    assert counts(found) == {"battery": (1, 0, 1), "screen": (0, 1, 1)}
    assert figures.opinion_words(found, ["battery"], "negative", 3) == {
        "battery": [("terrible", 1)]
    }
    assert provenance.details(found)[0] == (
        "Of 4 sentences, the starter predicted 3; people labelled 1."
    )
    assert (
        sum(bool(one.sentence.labels.covers) for one in stored(shop.workspace, shop.project)) == 1
    )


def test_the_encoder_groups_by_meaning_and_categories_come_first(workspace, project, shop):
    change_settings(*shop.place, OPERATOR, preset="fast")
    terms = ("microphone", "microphone", "mic", "price", "delivery")
    labelled = [said(term, f"good {number}", "positive") for number, term in enumerate(terms)]
    found = shop.update(*labelled, said("price", "high", "negative", "COST"))
    assert {group: sum(signs) for group, signs in counts(found).items()} == {
        "microphone": 3,
        **dict.fromkeys(("price", "delivery", "COST"), 1),
    }


def test_a_correction_starts_from_the_prediction_counts_at_once_and_can_be_learnt(shop, first):
    found = shop.update(GREAT, AWFUL)
    (example,) = evidence.examples(shop.workspace, found.about("battery", "positive"), 0, 5)
    task = evidence.task_to_correct(shop.workspace, found, first, example.key)
    assert task.suggested.quads == (quad(GREAT, "battery", "great", "positive"),)
    assert (task.sentence.labels, bool(task.source_id)) == (Labels(), True)

    save(shop, first, task.key, fixed := quad(GREAT, "battery", "great", "negative"))
    assert counts(shop.read())["battery"] == (0, 0, 1)
    assert what_is_behind(shop.read()) == []
    with shop.workspace.database.read() as connection:
        (learnt,) = sentences.trainable(connection, projects.get(connection, shop.project.id))
    assert learnt.sentence.labels.quads == (fixed,)


def test_more_changes_than_a_visit_reads_are_owned_up_to(shop, first, monkeypatch):
    monkeypatch.setattr(selection, "RELABELLED_AT_ONCE", 1)
    for key in shop.update(GREAT, AWFUL).sentences.key.tolist():
        save(shop, first, key)
    assert what_is_behind(shop.read()) == ["It lacks 1 new or changed sentence."]
    assert counts(shop.update()) == {}


def test_a_model_with_no_heads_gets_the_starters_and_is_scored(shop):
    (seed, _), _, (test, _) = SAMPLE_FILES
    terms = [replace(one, labels=one.labels.only_parts(())) for one in read_sentences(seed)]
    shop.add(*list(read_sentences(test))[:20], split="test")
    shop.update(*terms, "The pizza was awful.")
    train_project(*shop.place, TrainOptions())
    assert "The model has changed" in what_is_behind(shop.read())[0]
    found = shop.update()
    assert (found.facts.name, what_is_behind(found)) == ("model 1 with the starter", [])
    assert min(figures.headline(found)[sign] for sign in ("positive", "negative")) > 10
    assert 40 < found.facts.tested["ASPECT"].recall <= 100
    score = found.facts.tested["ASPECT"]
    counted = f"{score.precision:.0f}% of {score.predicted} and {score.recall:.0f}% of {score.gold}"
    assert f"test sentences: aspects {counted}" in provenance.details(found)[1]


def test_an_interrupted_run_predicts_only_the_rest(shop, monkeypatch):
    monkeypatch.setattr(predicting, "PREDICTED_AT_ONCE", 2)
    shop.add(*(f"The battery is great on day {number}." for number in range(6)))
    with pytest.raises(KeyboardInterrupt):
        predicting.update_summary(*shop.place, at_share(0.6, interrupt))
    assert shop.read() is None
    stages = []
    predicting.update_summary(*shop.place, lambda stage, _share: stages.append(stage))
    assert [stage for stage in stages if stage.startswith("Read")] == ["Read 4 of 6 sentences"]
    assert counts(shop.read())["battery"] == (6, 0, 0)


def test_a_new_file_is_missed_and_a_removed_one_is_not_counted(shop):
    first_file = int(shop.update(GREAT).sentences.import_id[0])
    shop.add(AWFUL)
    assert shop.read().uncounted == 1
    shop.update()
    remove_file(*shop.place, OPERATOR, first_file)
    assert (counts(shop.read()), shop.read().uncounted) == ({"screen": (0, 0, 1)}, 0)


@pytest.mark.parametrize("kind", ["test", "blind"])
def test_test_and_blind_sentences_are_in_no_figure_until_they_are_labelled(
    shop, first, second, kind
):
    change_settings(*shop.place, OPERATOR, overlap_share=float(kind == "blind"))
    shop.add(AWFUL, split="test" if kind == "test" else "train")
    (key,) = shop.update().withheld.key.tolist()
    if kind == "blind":
        save(shop, second, key, quad(AWFUL, "screen", "awful", "negative"))
    found, out = shop.read(), io.BytesIO()
    evidence.write_table(shop.workspace, found, out)
    with pytest.raises(RncrfError, match="only the queue shows it"):
        evidence.task_to_correct(shop.workspace, found, first, key)
    assert counts(found) == {}
    assert provenance.details(found) == [
        "Left out until they are labelled: 1 test or blind sentence."
    ]
    assert evidence.examples(shop.workspace, found, 0, 5) == []
    assert figures.opinion_words(found, ["screen"], "negative", 3) == {"screen": []}
    assert b"awful" not in out.getvalue()
    save(shop, first, key, quad(AWFUL, "screen", "awful", "negative"))
    assert len(evidence.examples(shop.workspace, shop.read(), 0, 5)) == 1


def test_the_command_the_table_and_the_report_count_the_same_mentions(shop, tmp_path):
    shop.add(*(f"The battery is great on day {day}." for day in range(30)), test_share=0.4)
    html, table = tmp_path / "report.html", tmp_path / "mentions.csv"
    printed = run("summary", *shop.options, "--json", "--html", html, "--table", table).stdout
    (row,), withheld = json.loads(printed), len(shop.read().withheld)
    assert 0 < withheld == 30 - row["positive"]
    assert len(table.read_text(encoding="utf-8-sig").splitlines()) == 1 + row["positive"]
    assert f"Mentions <b>{row['positive']}</b>" in html.read_text(encoding="utf-8")


def test_a_disputed_polarity_is_neither_neutral_nor_labelled(shop, first, second):
    text = "The screen is awful and the case is fine."
    (key,) = shop.update(text).sentences.key.tolist()
    for person, polarity in ((first, "negative"), (second, "positive")):
        agreed = quad(text, "case", "fine", "positive")
        save(shop, person, key, quad(text, "screen", "awful", polarity), agreed)
    for found in (shop.read(), shop.update()):
        assert counts(found) == {"case": (1, 0, 0)}
        assert provenance.details(found)[0].startswith("Of 1 sentence, people differ on 1,")


def test_signs_that_contradict_the_stars_are_warned_of(shop):
    def reviews(stars, polarity, count):
        return [
            said("app", f"so {stars}{polarity}{n}", polarity, rating=stars) for n in range(count)
        ]

    found = shop.update(*reviews("1", "negative", 18), *reviews("5.0", "positive", 5))
    assert provenance.warning(found) is None
    assert "negative in 100% of 18 reviews with up to 2 stars" in provenance.details(found)[-1]
    found = shop.update(*reviews("2", "positive", 12))
    assert "negative in 60% of 30 reviews" in provenance.warning(found)


def test_the_report_compares_by_what_describes_a_review_and_can_lead_with_complaints(shop):
    rows = [("app", "positive")] * 5 + [("fee", "negative")] * 3
    found = shop.update(
        *(
            said(
                term,
                f"so {n}",
                sign,
                score=f"{n % 5 + 1}",
                thumbsUp=f"{n % 3}",
                os="AB"[n % 2],
                user=f"u{n}",
            )
            for n, (term, sign) in enumerate(rows)
        )
    )
    page = report_html(shop.workspace, found, sort="complaints")
    assert re.findall("<h2>By (.*)</h2>", page) == ["score", "os"]
    assert re.findall("<h3>(app|fee)</h3>.*?<h4>(.*?)</h4>", page, re.DOTALL) == [
        ("fee", "Criticism"),
        ("app", "Praise"),
    ]
    assert "offline preset goes without" in page


def test_an_annotator_cannot_read_it(shop, staff):
    with pytest.raises(NotAllowedError):
        read_summary(*shop.place, staff[1])


def test_label_more_puts_the_groups_least_sure_sentences_first(shop, first):
    others = [f"The screen is awful on day {number}." for number in range(20)]
    unsure = [GREAT, "The battery is okay I guess, if a bit weak.", "Sadly the battery is slow."]
    battery = shop.update(*others, *unsure, said("battery", "fine", "positive")).about("battery")
    assert evidence.label_more(shop.workspace, battery, first) == 3
    least_sure = evidence.examples(shop.workspace, battery, 0, 3, surest=False)
    tasks = queue.next_tasks(*shop.place, first, 4)
    assert [task.key for task in tasks[:3]] == [one.key for one in least_sure]
    assert {task.sentence.text for task in tasks[:3]} == set(unsure)
    assert [task.reason for task in tasks[:3]] == ["uncertain"] * 3


def test_renaming_merging_and_splitting_outlast_new_files(shop):
    terms = ("battery", "battery", "battery life", "battery door", "charger")
    shop.update(*(said(term, f"good {n}", "positive") for n, term in enumerate(terms)))
    editing.split_group(shop.workspace, shop.read(), OPERATOR, "battery", ["battery door"], "Case")
    editing.rename_group(shop.workspace, shop.read(), OPERATOR, "battery", "Power")
    editing.rename_group(shop.workspace, shop.read(), OPERATOR, "charger", "Power")
    found = shop.update(said("batteries", "weak", "negative"))
    assert counts(found) == {"Power": (4, 0, 1), "Case": (1, 0, 0)}
    editing.split_group(shop.workspace, found, OPERATOR, "Power", ["battery"], "Cell")
    assert counts(shop.read())["Cell"] == (2, 0, 0)
    editing.reset_group(shop.workspace, found, OPERATOR, "Power")
    assert counts(shop.read()) == {"Cell": (3, 0, 1), "Case": (1, 0, 0), "charger": (1, 0, 0)}


def test_an_opinion_word_keeps_its_negation(shop):
    texts = ("The app isn't that good.", "The app could be better.", "Not cheap, but app is good.")
    words = zip(texts, ("good", "better", "good"), strict=True)
    quads = {text: quad(text, "app", word, "negative") for text, word in words}
    found = shop.update(*(Sentence(t, labels=Labels.from_quads([q])) for t, q in quads.items()))
    assert dict(figures.opinion_words(found, ["app"], "negative", 5)["app"]) == dict.fromkeys(
        ("not good", "could be better", "good"), 1
    )


def test_the_command_compares_filters_and_writes_text_as_text(shop, tmp_path):
    shop.add(
        said("sound", "rich", "positive", product="Dot", day="03/04/2024"),
        said("sound", "<b>thin</b>", "negative", product="=1+1", day="03/05/2024"),
        said("<i>app</i>", "slow", "negative", product="<u>Show", day="03/05/2024"),
        Sentence(GREAT, columns={"product": "Dot"}),
    )
    html, table = tmp_path / "report.html", tmp_path / "mentions.csv"
    files = ("--html", html, "--table", table, "--dates", "month-first")
    result = run("summary", *shop.options, "--by", "product", "--json", *files)
    signs = {"positive": 0, "negative": 0, "neutral": 0}
    assert json.loads(result.stdout) == [
        {"by": "Dot", "aspect": "battery", **signs, "positive": 1},
        {"by": "Dot", "aspect": "sound", **signs, "positive": 1},
        {"by": "=1+1", "aspect": "sound", **signs, "negative": 1},
        {"by": "<u>Show", "aspect": "<i>app</i>", **signs, "negative": 1},
    ]
    page = html.read_text(encoding="utf-8")
    assert "&lt;b&gt;thin" in page
    assert "<h2>By product</h2>" in page
    assert not [one for one in ("<b>thin", "<i>", "<u>", "<script", "src=", "href=") if one in page]
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["group"], row["product"], row["predicted"]) for row in rows[1::2]] == [
        ("sound", "'=1+1", "False"),
        ("battery", "Dot", "True"),
    ]
    filtered = run("summary", *shop.options, "--where", "product==1+1").stdout.splitlines()
    assert filtered[1].split() == ["sound", "0", "0", "1", "100%", "(21–100%)"]
    assert "--dates day-first" in run("summary", *shop.options, "--by", "day").stderr
    none = ("summary", *shop.options, "--where", "product=x", "--by", "product", "--json")
    nothing = run(*none)
    assert json.loads(nothing.stdout) == []
    assert "No sentence has product: x" in nothing.stderr
    assert "no file was written" in run(*none, *files).stderr
