import hashlib
import json
from types import SimpleNamespace

import pytest

from rncrf.errors import UnavailableError
from rncrf.parsers import loading
from rncrf.parsers.loading import choose_parser, install_parser, load_parser, local_parser_name
from rncrf.parsers.stanza_models import PROCESSORS
from rncrf.text.languages import LANGUAGES
from rncrf.text.sentences import Sentence, Token
from tests.rncrf.parsers.guarantees import assert_sound, roots
from tests.rncrf.parsers.test_loading import INDEX, folder, host

__all__ = ["folder", "host"]


def publish(host, tiny, key, package_name="default_fast", **changes):
    """The tiny English models stand in for the language's."""
    package = {
        kind: name for kind, name in (dict.fromkeys(PROCESSORS, "small") | changes).items() if name
    }
    listed = {"lang_name": key, "packages": {package_name: package}}
    for kind in (kind for kind in package if package[kind] == "small"):
        body = host.files[f"{key}/{kind}/small.pt"] = (tiny / f"{kind}.pt").read_bytes()
        listed[kind] = {"small": {"md5": hashlib.md5(body).hexdigest()}}
    host.files[INDEX] = json.dumps({key: listed, "url": host.url + "/{lang}/{filename}"}).encode()


@pytest.fixture
def no_spacy(monkeypatch, quick_downloads):
    monkeypatch.setattr(loading, "installed_pipelines", lambda: ["en_core_web_md"])


def test_the_profiles_agree_with_stanzas_own_list():
    from stanza.resources.default_packages import default_treebanks
    from stanza.resources.prepare_resources import allowed_empty_languages

    parsed = set(default_treebanks) - set(allowed_empty_languages)
    assert {one.stanza for one in LANGUAGES.values() if one.stanza} <= parsed
    unpublished = {one.code for one in LANGUAGES.values() if not one.stanza} & parsed
    assert unpublished == {"as", "ht", "oc", "uz", "yi"}


@pytest.mark.parametrize(
    ("language", "key", "changes", "files"),
    [
        ("es", "es", {}, PROCESSORS),
        ("zh", "zh-hans", {"mwt": None}, ("tokenize", "pos", "lemma", "depparse")),
        ("vi", "vi", {"mwt": None, "lemma": "identity"}, ("tokenize", "pos", "depparse")),
        ("pcm", "pcm", {"package_name": "default"}, PROCESSORS),
    ],
)
def test_a_language_gets_the_processors_that_the_index_lists(
    host, stanza_stand_ins, language, key, changes, files
):
    publish(host, stanza_stand_ins, key, **changes)
    parser, notice = choose_parser(language=language)
    assert (parser.name, notice) == (f"stanza@{language}", None)
    assert host.asked == [INDEX, *(f"{key}/{kind}/small.pt" for kind in files)]
    (parsed,) = load_parser(parser.name).parse([Sentence("Hotel muy bueno, I can't wait.")])
    assert_sound(parsed)
    assert (parsed.has_tree, roots(parsed)) == (True, 1)
    assert local_parser_name(language) == parser.name
    assert local_parser_name() != "stanza"


@pytest.mark.parametrize("given", [(), (Token(0, 5), Token(6, 9), Token(10, 15))])
def test_a_contraction_is_parsed_as_its_words_and_stays_one_token(
    stanza_stand_ins, monkeypatch, given
):
    parser = load_parser(f"stanza@es:{stanza_stand_ins}")

    def token(start, end, *forms):
        words = [SimpleNamespace(text=form, start_char=None, end_char=None) for form in forms]
        return SimpleNamespace(start_char=start, end_char=end, words=words)

    def analyse(sentences):
        assert sentences == [[["trato"], ["de", "el"], ["hotel"]]]
        tree = [("NOUN", 0, "root"), ("ADP", 4, "case"), ("DET", 4, "det"), ("NOUN", 1, "nmod")]
        return [
            SimpleNamespace(id=id, upos=pos, head=head, deprel=relation)
            for id, (pos, head, relation) in enumerate(tree, 1)
        ]

    tokens = [token(0, 5, "trato"), token(6, 9, "de", "el"), token(10, 15, "hotel")]
    monkeypatch.setattr(parser, "_tokenize", lambda texts: [tokens if texts[0] else []])
    monkeypatch.setattr(parser, "_analyse", analyse)
    assert parser.parse([Sentence("trato del hotel", tokens=given)])[0].tokens == (
        Token(0, 5, "NOUN", -1, "root"),
        Token(6, 9, "ADP", 2, "case"),
        Token(10, 15, "NOUN", 0, "nmod"),
    )


def test_without_stanza_the_languages_own_spacy_pipeline_is_taken(monkeypatch, quick_downloads):
    installed = ["de_core_news_sm", "en_core_web_md", "es_core_news_md"]
    monkeypatch.setattr(loading, "installed_pipelines", lambda: installed)
    monkeypatch.setattr(loading, "_spacy_parser", lambda name: SimpleNamespace(name=name))
    parser, notice = choose_parser(language="de")
    assert parser.name == "de_core_news_sm"
    assert notice.startswith("Stanza's German models could not be downloaded")
    assert loading.parser_choices("es") == ["stanza@es", "spacy:es_core_news_md", "none@es"]


def test_english_trees_never_stand_in_and_the_remedy_names_the_language(no_spacy, monkeypatch):
    monkeypatch.setenv("RNCRF_PARSER", "spacy:en_core_web_md")
    parser, notice = choose_parser(language="fr")
    assert parser.name == "none@fr"
    assert "`rncrf setup --language fr`" in notice
    with pytest.raises(UnavailableError, match=r"French models.*spacy:fr_core_news_md"):
        load_parser("stanza@fr")
    with pytest.raises(UnavailableError, match="install_spacy fr`"):
        load_parser("spacy:fr_core_news_md")


def test_set_up_installs_the_languages_pipeline(no_spacy, monkeypatch):
    def install(progress, pipeline):
        raise UnavailableError(f"Asked for {pipeline}.")

    monkeypatch.setattr(loading, "install", install)
    with pytest.raises(UnavailableError, match="Asked for zh_core_web_md"):
        install_parser(language="zh")
    with pytest.raises(UnavailableError, match=r"Turkish models.*use the parser none"):
        install_parser(language="tr")


@pytest.mark.parametrize(("code", "name"), [("sw", "Swahili"), ("yi", "Yiddish")])
def test_a_language_with_no_parser_gets_one_line_and_no_download(host, code, name):
    parser, notice = choose_parser(language=code)
    assert (parser.name, host.asked) == (f"none@{code}", [])
    assert notice == f"There is no parser for {name}, so sentences have no trees."


def with_entry(host, stand_ins, key, entry):
    publish(host, stand_ins, "en")
    host.files[INDEX] = json.dumps(json.loads(host.files[INDEX]) | {key: entry}).encode()


@pytest.mark.parametrize(
    "entry",
    [
        {},
        {"pretrain": {"vectors": {"md5": "0"}}, "lang_name": "Welsh"},
        {"tokenize": {"ccg": {"md5": "0"}}, "packages": {"default": {"tokenize": "ccg"}}},
    ],
)
def test_a_language_whose_parser_the_index_lacks_is_not_blamed_on_the_network(
    host, stanza_stand_ins, entry
):
    with_entry(host, stanza_stand_ins, "cy", entry)
    parser, notice = choose_parser(language="cy")
    assert parser.name == "none@cy"
    assert notice.startswith("Stanza has published no parser for Welsh, so")


def test_a_parser_that_needs_a_transformer_says_so(host, stanza_stand_ins, folder):
    package = dict.fromkeys(PROCESSORS, "odtb_nocharlm") | {"depparse": "odtb_muril-large-cased"}
    entry = {kind: {name: {"md5": "0"}} for kind, name in package.items()}
    with_entry(host, stanza_stand_ins, "or", entry | {"packages": {"default_fast": package}})
    with pytest.raises(UnavailableError, match="transformer muril-large-cased"):
        load_parser("stanza@or")
    assert host.asked == [INDEX]

    # As stanza.download leaves them: the files of the index, without the transformer.
    for kind, name in package.items():
        (folder / "or" / kind).mkdir(parents=True)
        (folder / "or" / kind / f"{name}.pt").touch()
    (folder / "resources.json").write_bytes(host.files[INDEX])
    with pytest.raises(UnavailableError, match="transformer muril-large-cased"):
        load_parser("stanza@or")
