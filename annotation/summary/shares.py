"""The share of mentions with a sign, and its 95% interval. Reviews are the units.

Where people have checked a random sample, the model's share is corrected by its mean error there.
That is prediction-powered inference (Angelopoulos et al. 2023). One aspect has too few checked
mentions to stand alone, so its error is drawn towards the whole project's, as in small-area
estimation, and its interval allows for the two to differ.

Every frame has a row for each mention, with its `review`, its `sign` and the fields to group by.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from scipy.special import stdtrit

Z: Final = 1.959964
ERROR_SPREAD: Final = 0.1
"""The standard deviation allowed between the model's error in one cell and its error overall.

A model that is far off overall is more uneven too, so its overall error is added in quadrature.
"""


@dataclass(frozen=True, slots=True)
class Bias:
    """How far the model's share of one sign is off, over a whole project."""

    error: float
    """What to add to the share."""
    variance: float
    """Of the error in one checked mention."""
    checked: int
    mentions: int
    reach: float
    """Student's t for the checked reviews, as that variance is itself from few."""


def plain_shares(mentions: Any, fields: Sequence[str], sign: int) -> Any:
    """Return `share`, `low` and `high` for each cell, taking the signs as true.

    The interval is Wilson's, for as many mentions as the reviews are worth: ten complaints in one
    review tell less than one in each of ten.
    """
    reviews = _by_review(mentions.assign(size=1, hits=mentions.sign == sign), fields)
    cells = _sums(reviews, fields)
    share = cells.hits / cells["size"]
    scatter = cells.hits_2 - 2 * share * cells.cross + share**2 * cells.size_2
    fewest = cells["size"] ** 2 / cells.size_2
    worth = (share * (1 - share) * cells["size"] ** 2 / scatter.where(scatter > 1e-9)).fillna(
        fewest
    )
    worth = worth.clip(fewest, cells["size"])
    centre, scale = share + Z**2 / (2 * worth), 1 + Z**2 / worth
    reach = Z * np.sqrt(share * (1 - share) / worth + Z**2 / (4 * worth**2))
    low, high = ((centre - reach) / scale).clip(lower=0), ((centre + reach) / scale).clip(upper=1)
    return cells[[]].assign(share=share, low=low, high=high)


def bias_of(reading: Any, errors: Any, sign: int) -> Bias:
    """`errors` has the checked sentences' mentions twice.

    People's have a `weight` of 1, and those that the model found unaided have -1.
    """
    residual = errors.weight * ((errors.sign == sign) - (reading.sign == sign).mean())
    reviews = errors.assign(residual=residual, size=errors.weight > 0).groupby("review")
    sums = reviews[["residual", "size"]].sum()
    checked = int(sums["size"].sum())
    error = sums.residual.sum() / checked
    # One mistake more than was seen, as a sample with none does not show a model with none.
    scatter = ((sums.residual - error * sums["size"]) ** 2).sum() + 1
    freedom = max(len(sums) - 1, 1)
    variance = scatter / checked * len(sums) / freedom
    return Bias(float(error), float(variance), checked, len(reading), stdtrit(freedom, 0.975))


def corrected_shares(
    reading: Any, errors: Any, fields: Sequence[str], sign: int, bias: Bias
) -> Any:
    """Return `plain_shares` of `reading`, corrected for its mentions that are `unchecked`."""
    plain = plain_shares(reading, fields, sign)
    cells = reading.groupby(list(fields), observed=True).unchecked.agg(["size", "mean"])
    signed = errors.assign(hits=errors.weight * (errors.sign == sign), checked=errors.weight > 0)
    seen = signed.groupby(list(fields), observed=True)[["hits", "weight", "checked"]].sum()
    seen = seen.reindex(plain.index, fill_value=0)
    own_error = (seen.hits - plain.share * seen.weight) / seen.checked.clip(lower=1)

    # A cell that is most of the project cannot differ much from it.
    spread = (ERROR_SPREAD**2 + bias.error**2) * (1 - cells["size"] / bias.mentions)
    trust = spread * seen.checked / (spread * seen.checked + bias.variance)
    error = trust * own_error + (1 - trust) * bias.error
    variance = (1 - trust) * spread + (1 - trust**2) * bias.variance / bias.checked

    share = (plain.share + cells["mean"] * error).clip(0, 1)
    doubt = bias.reach * cells["mean"] * np.sqrt(variance)
    return plain.assign(
        share=share,
        low=(share - np.hypot(plain.share - plain.low, doubt)).clip(lower=0),
        high=(share + np.hypot(plain.high - plain.share, doubt)).clip(upper=1),
    )


def _by_review(mentions: Any, fields: Sequence[str]) -> Any:
    return mentions.groupby([*fields, "review"], observed=True)[["size", "hits"]].sum()


def _sums(reviews: Any, fields: Sequence[str]) -> Any:
    size, hits = reviews["size"], reviews.hits
    products = reviews.assign(size_2=size**2, hits_2=hits**2, cross=size * hits)
    return products.groupby(level=list(fields), observed=True).sum()
