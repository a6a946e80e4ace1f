import hashlib
import json
import os
import subprocess
import sys
from itertools import repeat

import pytest

from rncrf.errors import RncrfError, UnavailableError
from rncrf.parsers import loading, stanza_models
from rncrf.parsers.loading import choose_parser, load_parser, local_parser_name
from rncrf.parsers.stanza_models import PROCESSORS, download_models, find_models
from rncrf.system import downloads
from rncrf.system.progress import silent
from rncrf.text.sentences import Sentence
from tests.rncrf.loopback import dead_address, serving

INDEX = "resources_9.9.json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Stanza's own folder, empty, with no way to download."""
    with dead_address() as url:
        monkeypatch.setenv("STANZA_RESOURCES_URL", url)
        monkeypatch.setenv("STANZA_RESOURCES_VERSION", "9.9")
        monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path / "stanza"))
        monkeypatch.delenv("STANZA_MODEL_URL", raising=False)
        monkeypatch.delenv("RNCRF_PARSER", raising=False)
        yield tmp_path / "stanza"


@pytest.fixture
def host(monkeypatch, quick_downloads):
    with serving({}) as host:
        monkeypatch.setenv("STANZA_RESOURCES_URL", host.url)
        yield host


def publish(host, models=None, dependencies=()):
    """Lay the models out as Stanza's hosts do, among others that a parser does not need."""
    kinds = (*PROCESSORS, "ner", "sentiment")
    english = {
        "lang_name": "English",
        "packages": {
            "default": dict.fromkeys(kinds, "large"),
            "default_fast": dict.fromkeys(kinds, "small"),
        },
    }
    for kind in (*kinds, "pretrain"):
        for size in ("small", "large"):
            body = (models or {}).get(kind, f"{kind} {size}".encode())
            host.files[f"en/9.9/{kind}/{size}.pt"] = body
            english.setdefault(kind, {})[size] = {"md5": hashlib.md5(body).hexdigest()}
    english["depparse"]["small"]["dependencies"] = list(dependencies)
    url = host.url + "/{lang}/{resources_version}/{filename}"
    host.files[INDEX] = json.dumps({"en": english, "url": url}).encode()


def stanzas_own_download(host, folder, package):
    import stanza

    stanza.download(
        "en",
        model_dir=str(folder),
        package=package,
        processors=",".join(PROCESSORS),
        resources_url=host.url,
        resources_version="9.9",
        model_url="default",
        logging_level="ERROR",
    )


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_first_use_downloads_visibly_and_later_uses_ask_for_nothing(host, stanza_stand_ins):
    models = {name: (stanza_stand_ins / f"{name}.pt").read_bytes() for name in PROCESSORS}
    models["depparse"] += bytes(3 << 20)  # So that it arrives in parts.
    publish(host, models)
    reports = []
    parser, notice = choose_parser(lambda *report: reports.append(report))
    assert (parser.name, notice) == ("stanza", None)
    assert parser.parse([Sentence("Good tea.")])[0].has_tree
    assert tuple(parser._pipeline.processors) == PROCESSORS
    last_file = [share for stage, share in reports if stage.endswith("file 5 of 5")]
    assert 0 < last_file[1] < last_file[-1] == 1
    assert host.asked == [INDEX, *(f"en/9.9/{name}/small.pt" for name in PROCESSORS)]

    host.asked.clear()
    loading._stanza_parser.cache_clear()
    assert load_parser("stanza").name == local_parser_name() == "stanza"
    assert host.asked == []


def test_the_download_is_what_stanza_would_download(host, folder, tmp_path):
    publish(host, dependencies=[{"model": "pretrain", "package": "large"}])
    download_models(folder, silent)
    stanzas_own_download(host, tmp_path / "theirs", "default_fast")
    assert contents(folder) == contents(tmp_path / "theirs")
    assert len(contents(folder)) == 7


def test_the_defaults_are_stanzas_own(monkeypatch):
    from stanza.resources import common

    monkeypatch.delenv("STANZA_RESOURCES_DIR")
    assert str(stanza_models.default_folder()) == os.path.join(common.USER_CACHE_DIR, "resources")
    assert common.STANZA_RESOURCES_GITHUB + "main" == stanza_models._INDEX_URL


@pytest.mark.parametrize("name", ["stanford", "StanfordNLP"])
def test_stanzas_short_name_for_its_own_host_is_understood(monkeypatch, name):
    from stanza.resources import common

    monkeypatch.setenv("STANZA_RESOURCES_URL", name)
    assert stanza_models._index_host() + "/" == common.STANFORDNLP_RESOURCES_URL


def test_the_models_come_from_a_mirror_of_the_hub(host, folder, monkeypatch):
    publish(host)
    # In the hub's place stands an address that refuses.
    with dead_address() as hub:
        monkeypatch.setattr(stanza_models, "_HUB_URL", f"{hub}/")
        monkeypatch.setenv("HF_ENDPOINT", f"{host.url}/")
        host.files[INDEX] = host.files[INDEX].replace(host.url.encode(), hub.encode())
        assert download_models(folder, silent) == find_models(folder)


def test_a_host_that_is_busy_and_drops_still_gives_the_models(host, folder):
    publish(host)
    host.faults = {INDEX: [503], "en/9.9/pos/small.pt": ["drop", 502]}
    assert download_models(folder, silent) == find_models(folder)


@pytest.mark.parametrize("path", [INDEX, "en/9.9/pos/small.pt"])
@pytest.mark.parametrize("fault", [403, 503, "drop", "hang", "stall"])
def test_a_host_that_keeps_failing_leads_to_the_fallback(host, monkeypatch, path, fault):
    monkeypatch.setattr(loading, "installed_pipelines", list)
    monkeypatch.setattr(downloads, "STALL_SECONDS", 0.2)
    publish(host)
    host.faults[path] = repeat(fault)
    parser, notice = choose_parser()
    assert parser.name == "none"
    assert "could not be downloaded" in notice


def test_the_larger_models_are_used_where_they_are_already_there(host, folder):
    publish(host)
    stanzas_own_download(host, folder, "default")
    assert find_models(folder).package == "default"


def test_a_broken_download_goes_on_from_the_files_it_has(host, folder):
    publish(host)
    host.faults["en/9.9/lemma/small.pt"] = repeat("drop")
    with pytest.raises(UnavailableError, match="could not be downloaded"):
        load_parser("stanza")
    assert find_models(folder) is None

    host.faults.clear()
    host.asked.clear()
    assert download_models(folder, silent) == find_models(folder)
    assert host.asked == [INDEX, "en/9.9/lemma/small.pt", "en/9.9/depparse/small.pt"]


@pytest.mark.parametrize("page", [b"<html>Sign in to the wifi</html>", b"[]", b"{}"])
def test_a_page_that_is_not_the_index_is_not_kept(host, folder, page):
    host.files[INDEX] = page
    with pytest.raises(UnavailableError, match="not an index"):
        load_parser("stanza")
    assert not folder.exists()


def test_without_stanzas_models_a_new_project_gets_spacy(spacy_parser):
    parser, notice = choose_parser()
    assert parser.name == local_parser_name() == "spacy:en_core_web_md"
    assert "127.0.0.1" in notice
    assert "spacy:en_core_web_md parses instead" in notice
    assert "\n" not in notice


def test_with_no_parser_at_all_it_gets_tokens_and_the_remedy(monkeypatch):
    monkeypatch.setattr(loading, "installed_pipelines", list)
    parser, notice = choose_parser()
    assert (parser.name, local_parser_name()) == ("none", None)
    assert "make spacy" in notice
    assert "-m rncrf.parsers.install_spacy" in notice
    assert "\n" not in notice


def test_parsing_again_fails_rather_than_give_no_trees_unless_asked_to(monkeypatch):
    monkeypatch.setattr(loading, "installed_pipelines", list)
    with pytest.raises(UnavailableError, match="make spacy"):
        loading.parser_for_reparse(None)
    assert loading.parser_for_reparse("none")[0].name == "none"


def test_falling_back_imports_nothing_slow():
    script = (
        "import sys; from rncrf.parsers import loading; loading.installed_pipelines = list;"
        "print(loading.choose_parser()[0].name, {'torch', 'stanza', 'spacy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "none set()\n"


def test_nothing_is_asked_for_when_downloads_are_off(host, monkeypatch):
    monkeypatch.setattr(loading, "installed_pipelines", list)
    assert choose_parser(download=False)[0].name == "none"
    assert host.asked == []


@pytest.mark.parametrize("name", ["stanza", "stanza:absent", "spacy:absent", "spacy:json"])
def test_a_named_parser_fails_instead_of_falling_back(name, monkeypatch):
    with pytest.raises(UnavailableError, match=r"make spacy|Name a folder"):
        load_parser(name)
    monkeypatch.setenv("RNCRF_PARSER", name)
    with pytest.raises(UnavailableError):
        choose_parser()


def test_the_environment_names_the_default(monkeypatch):
    monkeypatch.setenv("RNCRF_PARSER", "none")
    parser, notice = choose_parser()
    assert (parser.name, notice, local_parser_name()) == ("none", None, None)


def test_an_unknown_name_gets_the_list():
    with pytest.raises(RncrfError, match=r'"stnaza".*spacy:NAME_OR_FOLDER'):
        load_parser("stnaza")


def test_a_folder_is_named_by_its_absolute_path(stanza_stand_ins, monkeypatch):
    monkeypatch.chdir(stanza_stand_ins.parent)
    assert load_parser("stanza:stand-ins").name == f"stanza:{stanza_stand_ins.resolve()}"


def test_damaged_models_get_a_message(tmp_path):
    for name in PROCESSORS:
        (tmp_path / f"{name}.pt").write_bytes(b"damaged")
    with pytest.raises(UnavailableError, match="cannot be loaded"):
        load_parser(f"stanza:{tmp_path}")


def test_a_spacy_pipeline_that_gives_no_trees_is_refused(tmp_path):
    pytest.importorskip("spacy").blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(UnavailableError, match="no dependency parser"):
        load_parser(f"spacy:{tmp_path / 'blank'}")
