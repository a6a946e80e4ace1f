"""Whether a summary still describes its project. Deciding that needs no torch."""

from annotation.summary.encoder import is_at_hand
from annotation.summary.selection import Selection
from annotation.wording import counted
from db.records import Project


def what_is_behind(selection: Selection) -> list[str]:
    """Return what an update would change, if anything."""
    found = []
    if selection.facts.tagger != tagger_of(selection.project):
        found.append(f"It was made with {selection.facts.name}. The model has changed since.")
    if selection.uncounted:
        found.append(f"It lacks {counted(selection.uncounted, 'new or changed sentence')}.")
    if waiting := int(selection.sentences.is_waiting.sum()):
        found.append(f"It lacks the polarities of {counted(waiting, 'newly labelled sentence')}.")
    if is_unaware_of_its_check(selection):
        found.append("It is not yet corrected by the sentences that people have checked.")
    if not selection.facts.by_meaning and is_at_hand(selection.project):
        found.append("It lacks the common complaints, which can be found now.")
    return found


def is_unaware_of_its_check(selection: Selection) -> bool:
    return selection.sample not in (None, selection.facts.sample)


def tagger_of(project: Project) -> str:
    """Return what changes whenever the project's predictions would."""
    model = f"model {project.model_id}" if project.model_id else project.settings.start_from
    if final := project.settings.final_model:
        model = f"final model {final}"
    return f"{model}, trees {project.parse_revision}"
