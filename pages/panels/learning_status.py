"""Where the suggestions stand, in a line."""

from annotation.learning.outlook import Outlook
from annotation.project_state import awaits_trees, has_base, labels_until_retrain, retrain_is_due
from annotation.suggestions.sources import title
from annotation.wording import counted
from rncrf.active.ranking import MINIMUM_EXAMPLES
from rncrf.text.labels import BOTH


def status_line(outlook: Outlook) -> str:
    if (audit := outlook.audit).unlabelled:
        return f"Audit: {audit.size - len(audit.unlabelled):,} of {audit.size:,} labelled."
    parts = [_how_good(outlook), _whose(outlook), *_still_needed(outlook), _what_comes(outlook)]
    return " ".join(filter(None, parts))


def is_waiting(outlook: Outlook) -> bool:
    """Return whether the line or the suggestions will change with no new label."""
    now = outlook.learning
    if awaits_trees(now.project) or outlook.training or outlook.asking:
        return True
    first_ranking = has_base(now.project) and now.project.last_parsed > 0 and not outlook.ranked
    return not outlook.failure and (first_ranking or retrain_is_due(now))


def _how_good(outlook: Outlook) -> str:
    if outlook.audit.size:
        return "The audit is labelled."
    if outlook.prospect:
        return f"Dataset if filled in now: about {min(outlook.prospect.f1, 99):.0f} F1."
    return ""


def _whose(outlook: Outlook) -> str:
    now, own = outlook.learning, None
    if outlook.ranked and outlook.base:
        own = outlook.base.name
    elif outlook.ranked and now.active and now.active.ready:
        own = f"this project's model {now.active.version}"
    if outlook.outside:
        otherwise = f", and otherwise from {own}" if own else ""
        return f"Suggestions are from {title(outlook.outside)} where it has any{otherwise}."
    if own:
        return f"Suggestions are from {own}."
    coming = has_base(now.project) and now.project.last_sentence and not outlook.failure
    return "Suggestions are on their way." if coming else ""


def _still_needed(outlook: Outlook) -> list[str]:
    now = outlook.learning
    if has_base(now.project) and (now.active is None or now.active.ready == BOTH):
        return []
    return [
        f"The model can suggest {label.lower()}s "
        f"after {counted(lacking, 'more sentence')} with one."
        for label, count in now.examples.items()
        if (lacking := MINIMUM_EXAMPLES - count)
    ]


def _what_comes(outlook: Outlook) -> str:
    now = outlook.learning
    if outlook.training or (retrain_is_due(now) and not outlook.failure):
        return "Training on the latest labels…"
    if outlook.failure:
        return "The model could not be updated: a researcher can see why under Model."
    remaining = labels_until_retrain(now)
    if remaining is None:
        return "Automatic retraining is off."
    if now.active and now.active.ready:
        return f"It retrains after {counted(remaining, 'more label')}."
    if has_base(now.project):
        return f"This project's own model is trained after {counted(remaining, 'more label')}."
    return ""
