"""Whether a summary still describes its project. Deciding that needs no torch."""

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
    return found


def tagger_of(project: Project) -> str:
    """Return what changes whenever the project's predictions would."""
    model = f"model {project.model_id}" if project.model_id else project.settings.start_from
    if final := project.settings.final_model:
        model = f"final model {final}"
    return f"{model}, trees {project.parse_revision}"
