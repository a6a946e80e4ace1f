"""The common complaints or praise of a selection, each in a customer's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from annotation.summary.encoder import encoder_name
from annotation.summary.mentions import SIGNS
from annotation.summary.selection import Selection
from annotation.wording import counted
from annotation.workspace import Workspace
from db.texts import sentences
from rncrf.text.languages import ENGLISH

TITLES: Final = {"negative": "Common complaints", "positive": "Common praise"}
_VERBS: Final = {"negative": "complain", "positive": "praise"}
_FEWEST_REVIEWS: Final = 2
"""Under a filter. A theme needs more to be found at all."""


@dataclass(frozen=True, slots=True)
class Quote:
    """A clause in its sentence."""

    key: int
    sentence: str
    start: int
    end: int
    stars: float | None

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end].strip()


@dataclass(frozen=True, slots=True)
class Listed:
    number: int
    quote: Quote
    name: str | None
    reviews: int
    stars: float | None
    """The mean of those reviews'."""

    @property
    def text(self) -> str:
        return self.name or self.quote.text

    @property
    def figures(self) -> str:
        return counted(self.reviews, "review") + (f" · {self.stars:.1f} ★" if self.stars else "")


def common(
    workspace: Workspace,
    selection: Selection,
    sign: str,
    limit: int | None = None,
    *,
    hidden: bool = False,
) -> list[Listed]:
    """Return the themes of one sign that are shown, or else hidden, the commonest first."""
    clauses = _listed_clauses(selection, sign, hidden=hidden)
    reviews = clauses.drop_duplicates(["theme", "review"]).groupby("theme")
    sizes = reviews.size().sort_values(ascending=False, kind="stable")[:limit]
    best = _aptest_first(clauses).drop_duplicates("theme").set_index("theme")
    quoted = _quotes(workspace, selection, best.loc[sizes.index])
    stars = reviews.stars.mean()
    return [
        Listed(
            int(number),
            quoted[number],
            selection.themes[number].name,
            int(size),
            None if np.isnan(stars[number]) else float(stars[number]),
        )
        for number, size in sizes.items()
        if number in quoted
    ]


def quotes(
    workspace: Workspace, selection: Selection, number: int, first: int, count: int
) -> list[Quote]:
    """Return a page of a theme's sentences, the most typical first."""
    page = members(selection, number)[first : first + count]
    return list(_quotes(workspace, selection, page).values())


def members(selection: Selection, number: int) -> Any:
    """Return a clause for each of the theme's sentences."""
    clauses = selection.clauses
    return _aptest_first(clauses[clauses.theme == number]).drop_duplicates("key")


def how_many(selection: Selection, sign: str) -> int:
    return int(_listed_clauses(selection, sign).theme.nunique())


def coverage(selection: Selection, sign: str, shown: Sequence[Listed]) -> str:
    """Say how much of what there is the `shown` themes hold."""
    clauses = selection.clauses[selection.clauses.sign == SIGNS.index(sign)]
    total = clauses.key.nunique()
    if not total:
        return f"No sentence seems to {_VERBS[sign]}."
    whole = f"{counted(total, 'sentence')} that seem{'s' * (total == 1)} to {_VERBS[sign]}"
    if not shown:
        return f"Several reviews must say the same thing, and none do among the {whole}."
    listed = _listed_clauses(selection, sign)
    part = listed.key[listed.theme.isin([one.number for one in shown])].nunique() / total
    told = f"This list covers {part:.0%} of the {whole}"
    if len(shown) < (themes := listed.theme.nunique()):
        told += f", and all {themes:,} groups cover {listed.key.nunique() / total:.0%}"
    return f"{told}. The rest are rarer, or vague."


def why_absent(selection: Selection) -> str | None:
    """Say why there are no themes, if they could not be looked for."""
    if selection.facts.by_meaning:
        return None
    need = "Common complaints and praise are found with a sentence encoder"
    if encoder_name(selection.project) is None:
        return f"{need}, which the offline preset goes without. Choose another under Model."
    language = selection.project.settings.language
    setup = "rncrf setup" if language == ENGLISH else f"rncrf setup --language {language}"
    return f"{need}, which could not be downloaded. Run `{setup}`, and update the summary."


def _listed_clauses(selection: Selection, sign: str, *, hidden: bool = False) -> Any:
    wanted = [
        number
        for number, theme in selection.themes.items()
        if theme.sign == SIGNS.index(sign) and theme.hidden == hidden
    ]
    clauses = selection.clauses[selection.clauses.theme.isin(wanted)]
    return clauses[clauses.groupby("theme").review.transform("nunique") >= _FEWEST_REVIEWS]


def _aptest_first(clauses: Any) -> Any:
    return clauses.sort_values("aptness", ascending=False, kind="stable")


def _quotes(workspace: Workspace, selection: Selection, clauses: Any) -> dict[int, Quote]:
    """Return them by the frame's index. A file may have been removed meanwhile."""
    with workspace.database.read() as connection:
        stored = sentences.by_keys(connection, selection.project, clauses.key.tolist())
    return {
        row.Index: Quote(
            row.key,
            stored[row.key].sentence.text,
            row.start,
            row.end,
            None if np.isnan(row.stars) else row.stars,
        )
        for row in clauses.itertuples()
        if row.key in stored
    }
