"""The languages that a project can have, and what each one selects."""

import re
from dataclasses import dataclass
from typing import Final

from rncrf.errors import RncrfError

ENGLISH: Final = "en"
MULTILINGUAL_MINILM: Final = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def _codes(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_NAMES: Final = """
    af Afrikaans, sq Albanian, am Amharic, ar Arabic, hy Armenian, as Assamese, az Azerbaijani,
    eu Basque, be Belarusian, bn Bengali, bs Bosnian, bg Bulgarian, my Burmese, ca Catalan,
    zh Chinese, zh-hant Chinese (traditional), hr Croatian, cs Czech, da Danish, nl Dutch,
    en English, et Estonian, fo Faroese, tl Filipino, fi Finnish, fr French, gl Galician,
    ka Georgian, de German, el Greek, gu Gujarati, ht Haitian Creole, ha Hausa, he Hebrew,
    hi Hindi, hu Hungarian, is Icelandic, id Indonesian, ga Irish, it Italian, ja Japanese,
    kn Kannada, kk Kazakh, km Khmer, ko Korean, ku Kurdish, ky Kyrgyz, lo Lao, la Latin,
    lv Latvian, lt Lithuanian, mk Macedonian, ms Malay, ml Malayalam, mt Maltese, mr Marathi,
    mn Mongolian, ne Nepali, pcm Nigerian Pidgin, nb Norwegian, nn Norwegian (Nynorsk),
    oc Occitan, or Odia, ps Pashto, fa Persian, pl Polish, pt Portuguese, pa Punjabi, ro Romanian,
    ru Russian, gd Scottish Gaelic, sr Serbian, sd Sindhi, si Sinhala, sk Slovak, sl Slovenian,
    so Somali, es Spanish, sw Swahili, sv Swedish, ta Tamil, te Telugu, th Thai, tr Turkish,
    uk Ukrainian, ur Urdu, ug Uyghur, uz Uzbek, vi Vietnamese, cy Welsh, wo Wolof, xh Xhosa,
    yi Yiddish, yo Yoruba, zu Zulu
"""
_OTHER_CODES: Final = {
    **dict.fromkeys(("zh-tw", "zh-hk"), "zh-hant"),
    **dict.fromkeys(("ary", "arz"), "ar"),
    **dict.fromkeys(("wuu", "yue"), "zh"),
    "no": "nb",
    "iw": "he",
    "hbo": "he",
    "grc": "el",
    "fil": "tl",
    "kmr": "ku",
}
_STANZA_CODES: Final = {"zh": "zh-hans", "ku": "kmr"}
_NOT_IN_STANZA: Final = _codes(
    "am az bn bs gu ha km kn lo mk ml mn ms my ne pa ps si so sw tl xh yo zu "
    "as ht oc uz yi"  # Its source names these, but its index has only their word vectors.
)
_IN_SPACY: Final = _codes("ca da de el en es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk zh")
_IN_ENCODER: Final = _codes(
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "
    "ms my nb nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh zh-hant"
)


@dataclass(frozen=True, slots=True)
class Language:
    code: str
    name: str

    @property
    def stanza(self) -> str | None:
        """Its key in Stanza's index, if Stanza has a dependency parser for it."""
        return None if self.code in _NOT_IN_STANZA else _STANZA_CODES.get(self.code, self.code)

    @property
    def spacy(self) -> tuple[str, ...]:
        """spaCy's own pipelines for it, by preference. Set-up installs the first."""
        genre = "web" if self.code in ("en", "zh") else "news"
        sizes = ("md", "lg", "sm", "trf") if self.code in _IN_SPACY else ()
        return tuple(f"{self.code}_core_{genre}_{size}" for size in sizes)

    @property
    def has_parser(self) -> bool:
        return bool(self.stanza or self.spacy)

    @property
    def in_encoder(self) -> bool:
        """Whether both multilingual encoders read it much as they read English."""
        return self.code in _IN_ENCODER

    @property
    def primary(self) -> str:
        """The code without a script, as libraries and dataset cards take it."""
        return self.code.partition("-")[0]


LANGUAGES: Final = {
    code: Language(code, name) for code, name in re.findall(r"([a-z-]+) ([A-Z][^,\n]+)", _NAMES)
}
"""In the order of their names."""
_BY_NAME: Final = {one.name.lower(): one.code for one in LANGUAGES.values()}


def find_language(given: str) -> Language | None:
    """Understand "fr", "pt-BR" or "French"."""
    tag = given.strip().lower().replace("_", "-")
    for spelling in (tag, tag.rpartition("-")[0], tag.partition("-")[0]):
        if code := _OTHER_CODES.get(spelling) or _BY_NAME.get(spelling):
            return LANGUAGES[code]
        if spelling in LANGUAGES:
            return LANGUAGES[spelling]
    return None


def language_named(given: str) -> Language:
    if language := find_language(given):
        return language
    raise RncrfError(
        f'There is no language "{given:.40}". Use one of {", ".join(sorted(LANGUAGES))}.'
    )
