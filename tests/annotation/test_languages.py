"""A project in another language, from its first import to its model and its export."""

import json
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from annotation.accounts.roles import OPERATOR
from annotation.cli.main import cli
from annotation.importing import parsing
from annotation.learning import model_versions
from annotation.learning.bases import live_settings, starter_notice
from annotation.notices import parser_notice
from annotation.project_state import has_base
from annotation.projects.catalogue import change_settings, project_named
from annotation.quality import terms
from annotation.summary.grouping import find_leaders
from db import projects
from db.texts import search
from rncrf.errors import RncrfError, UnavailableError
from rncrf.formats.writing import write_sentences
from rncrf.model.encoders import source
from rncrf.model.settings import MINILM, PRESETS, ROBERTA, preset_settings
from rncrf.text.labels import ASPECT, OPINION
from rncrf.text.languages import MULTILINGUAL_MINILM
from tests.making import add, marked, stored

FRENCH = [
    "L'[accueil] était {chaleureux} et nous reviendrons avec plaisir.",
    "Les [chambres] sont {propres}, mais la [chambre] du fond est {bruyante}.",
    "La [chambre] était {propre} et nous avons bien dormi.",
    "Nous avons pris deux chambres pour toute la famille.",
]


@pytest.fixture
def run(workspace, tmp_path, monkeypatch, quick_downloads):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RNCRF_WORKSPACE", str(workspace.folder))
    monkeypatch.setenv("RNCRF_PARSER", "none")
    with Path("avis.jsonl").open("wb") as file:
        write_sentences(map(marked, FRENCH), file, "jsonl")
    return lambda line: CliRunner().invoke(cli, line.split(), catch_exceptions=False)


def in_language(workspace, project, language, **settings):
    return change_settings(workspace, project.id, OPERATOR, language=language, **settings)


def test_another_language_warns_and_a_change_keeps_every_label(run, workspace):
    warning = run("import avis.jsonl --project p").stderr
    assert "seems to be in French, but the project is in English" in warning
    project = project_named(workspace, "p")
    before = [one.sentence for one in stored(workspace, project)]
    assert before[0].words[0] == "L'accueil"
    assert run(warning.split("`rncrf ")[1].split("`")[0]).exit_code == 0
    after = [one.sentence for one in stored(workspace, project)]
    assert [one.labels for one in after] == [one.labels for one in before]
    assert "accueil" in after[0].words
    state = json.loads(run("status --project p --json").stdout)
    assert (state["language"], state["parser"]) == ("fr", "none@fr")
    assert "seems" not in run("import avis.jsonl --project p").stderr


def test_a_cancelled_change_of_language_changes_nothing_and_can_be_made_again(
    workspace, project, monkeypatch
):
    def cancel_half_way(stage, _share):
        if stage.startswith("Parsed 2 of"):
            raise KeyboardInterrupt

    monkeypatch.setenv("RNCRF_PARSER", "none")
    monkeypatch.setattr(parsing, "FIRST_CHUNK", 2)
    add(workspace, project, list(map(marked, FRENCH)))
    before = stored(workspace, project)
    with pytest.raises(KeyboardInterrupt):
        parsing.change_language(workspace, project.id, OPERATOR, "fr", cancel_half_way)
    kept = project_named(workspace, project.name)
    assert (kept.settings.language, kept.parser, stored(workspace, kept)) == ("en", "none", before)
    parsing.change_language(workspace, project.id, OPERATOR, "de")
    assert project_named(workspace, project.name).parser == "none@de"
    assert all(one.sentence.tokens for one in stored(workspace, project))


def test_the_remedy_after_a_fallback_runs_as_it_is_pasted(run, monkeypatch, spacy_parser):
    monkeypatch.delenv("RNCRF_PARSER")
    Path("a.txt").write_text("The soup was hot.")
    for line in ("import a.txt --project p", "parse --project p", "status --project p"):
        assert "`rncrf parse --project p --parser stanza` tries Stanza again" in run(line).stderr
    assert "models could not be downloaded" in run("parse --project p --parser stanza").stderr


def test_the_sample_does_not_say_that_an_installed_parser_is_missing(project, monkeypatch):
    sample = replace(project, parser="conllu", parser_is_fallback=True)
    monkeypatch.setenv("RNCRF_PARSER", "none")
    assert "no parser is installed" in parser_notice(sample)
    monkeypatch.setenv("RNCRF_PARSER", "stanza")
    assert "until stanza has loaded" in parser_notice(sample)


def test_the_first_file_sets_the_language_and_a_later_one_cannot(run, workspace):
    Path("eins.txt").write_text("Am 3. Mai gab es ca. 20 Gerichte. Lecker!", encoding="utf-8")
    Path("zwei.txt").write_text("Bis zum 5. Juni ist es zu.", encoding="utf-8")
    run("import eins.txt --project p --language German")
    run("import zwei.txt --project p --parser none")
    assert len(stored(workspace, project_named(workspace, "p"))) == 3
    refused = run("import avis.jsonl --project p --language fr")
    assert refused.exit_code == 1
    assert "is in German, not French. `rncrf settings --project p --language fr`" in refused.stderr
    assert 'no language "xx"' in run("import avis.jsonl --project q --language xx").stderr


def test_the_language_does_not_change_without_the_trees(workspace, project):
    add(workspace, project, map(marked, FRENCH))
    with pytest.raises(RncrfError, match="needs a new parse"):
        in_language(workspace, project, "fr")


def test_with_no_parser_the_loop_works_and_all_it_makes_names_the_language(
    run, workspace, monkeypatch
):
    monkeypatch.delenv("RNCRF_PARSER")
    rows = ["[Chakula] ni {kitamu} sana", "[Chumba] kilikuwa {kichafu}", "[Huduma] ni {nzuri}"]
    rows = [f"{row}{end}" for row in rows for end in ("", " leo", " hapa")]
    with Path("sw.jsonl").open("wb") as file:
        write_sentences(map(marked, rows), file, "jsonl")
    imported = run("import sw.jsonl --project p --language sw")
    said = [line for line in imported.stderr.splitlines() if "arning" in line]
    assert said == ["Warning: There is no parser for Swahili, so sentences have no trees."]
    assert run("train --project p --preset offline").exit_code == 0
    version = model_versions.active_version(workspace, project_named(workspace, "p").id)
    model = model_versions.load(workspace, version)
    assert (model.record.settings.language, version.base) == ("sw", None)
    (tagged,) = model.tag("Chakula ni kitamu sana")
    assert [span.extent for span in tagged.labels.spans] == [(0, 7), (11, 17)]
    assert run("export --project p --format conllu").stdout.count("# language = sw\n") == 9
    run("export --project p --format bundle -o out.zip")
    with closing(zipfile.ZipFile("out.zip")) as bundle:
        (card,) = (name for name in bundle.namelist() if name.endswith("README.md"))
        assert 'language: ["sw"]' in bundle.read(card).decode()


def test_search_and_terms_follow_the_language(workspace, project):
    project = in_language(workspace, project, "fr")
    add(workspace, project, map(marked, FRENCH))
    keys = [one.key for one in stored(workspace, project)]
    with workspace.database.read() as connection:
        project = projects.get(connection, project.id)
        assert search.find(connection, project, search.Search("bruyants"), 0, 9) == [keys[1]]
        assert search.find(connection, project, search.Search("chambre"), keys[1], 1) == [keys[2]]
    assert terms.list_terms(workspace, project.id, OPERATOR, ASPECT) == [
        terms.Term("chambre", 3, 1),
        terms.Term("accueil", 1, 0),
    ]
    assert len(terms.concordance(workspace, project.id, OPERATOR, ASPECT, "chambres")) == 4


def test_the_language_picks_the_encoder_unless_a_researcher_does(workspace, project):
    assert all(preset_settings(name, language="en") == PRESETS[name] for name in PRESETS)
    assert preset_settings("accurate", language="es").encoder == "FacebookAI/xlm-roberta-base"
    assert live_settings(workspace, project.id).encoder == ROBERTA
    in_language(workspace, project, "es")
    assert live_settings(workspace, project.id).encoder == "FacebookAI/xlm-roberta-base"
    assert preset_settings("fast", language="es").encoder == MULTILINGUAL_MINILM
    in_language(workspace, project, "es", encoder="owner/other")
    assert live_settings(workspace, project.id).encoder == "owner/other"
    in_language(workspace, project, "es", preset="offline")
    assert live_settings(workspace, project.id).encoder is None


@pytest.mark.parametrize(
    ("language", "settings", "is_on"),
    [
        ("en", {"preset": "offline"}, True),
        ("en", {"encoder": "owner/other"}, False),
        ("es", {}, True),
        ("es", {"preset": "offline"}, False),
        ("es", {"encoder": MINILM}, False),
        ("sw", {}, False),
    ],
)
def test_the_starter_is_off_where_it_cannot_read_and_says_so(
    workspace, project, language, settings, is_on
):
    project = in_language(workspace, project, language, start_from="starter", **settings)
    assert (has_base(project), starter_notice(project) is None) == (is_on, is_on)


def test_the_starter_reads_spanish_in_a_project_and_with_none(run, workspace, monkeypatch):
    monkeypatch.setenv("RNCRF_START_FROM", "starter")
    Path("es.txt").write_text("El desayuno es delicioso. Las camas eran horribles.")

    rows = map(json.loads, run("tag es.txt --language es").stdout.splitlines())
    # By the last word, since it may take the article too.
    found = {row["text"][: s["end"]].split()[-1]: s["label"] for row in rows for s in row["spans"]}
    assert found == {
        **dict.fromkeys(["desayuno", "camas"], ASPECT),
        **dict.fromkeys(["delicioso", "horribles"], OPINION),
    }
    run("import es.txt --project p --language es")
    summary = json.loads(run("summary --project p --json").stdout)
    assert {row["aspect"].split()[-1]: (row["positive"], row["negative"]) for row in summary} == {
        "desayuno": (1, 0),
        "camas": (0, 1),
    }


def test_the_summary_groups_a_terms_forms_by_the_languages_stems():
    leaders = find_leaders({"habitación": 5, "habitaciones": 2, "la habitación": 1}, None, "es")
    assert set(leaders.values()) == {"habitación"}


def test_without_the_encoder_another_language_learns_offline_with_no_starter(
    run, workspace, monkeypatch
):
    monkeypatch.setenv("RNCRF_START_FROM", "starter")

    def refuse(name, *_):
        raise UnavailableError(f"{name} cannot be downloaded.")

    monkeypatch.setattr(source, "cached_folder", lambda *_: None)
    monkeypatch.setattr(source, "_download", refuse)
    monkeypatch.setattr(model_versions, "load_folder", lambda *_: refuse("The encoder"))
    run("import avis.jsonl --project p --language fr")
    Path("plus.txt").write_text("Le petit déjeuner est copieux.", encoding="utf-8")
    run("import plus.txt --project p")
    assert "copieux" in run("next --project p").stdout
    assert "offline preset" in run("train --project p").stderr
    version = model_versions.active_version(workspace, project_named(workspace, "p").id)
    assert (version.preset, version.base) == ("offline", None)
