"""How long some sentences will take, in words."""

from typing import Final

from annotation.learning.learning_curve import Standing
from annotation.wording import counted

ASSUMED_SECONDS: Final = 10
FEWEST_TIMED: Final = 5


def time_for(sentences: int, now: Standing) -> str:
    """Go by the person's own pace, or else by the team's."""
    per_hour, whose = 3600 / ASSUMED_SECONDS, f"{ASSUMED_SECONDS} seconds a sentence"
    for pace, name in ((now.pace, "the team's pace"), (now.own_pace, "your pace")):
        if pace and pace.timed >= FEWEST_TIMED and pace.per_hour:
            per_hour, whose = pace.per_hour, name
    minutes = max(round(60 * sentences / per_hour), 1)
    time = counted(minutes, "minute") if minutes < 120 else f"{minutes / 60:,.1f} hours"
    return f"about {time} at {whose}"
