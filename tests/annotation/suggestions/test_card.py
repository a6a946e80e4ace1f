from annotation.exporting.provenance import provenance
from annotation.labelling import saving
from annotation.projects.catalogue import get_project
from db.predictions import suggestions
from tests.making import add, submission, unlabelled


def test_the_card_counts_the_saves_by_whose_suggestions_were_shown(workspace, project, ann, dealt):
    add(workspace, project, unlabelled(6))
    with workspace.database.write() as connection:
        base, file, llm = (
            suggestions.source_named(connection, project, kind, "same")
            for kind in ("base", "file", "llm")
        )
    shown = [(None, 1), (base, None), (file, None), (file, 1), (llm, None), (None, None)]
    for task, (source, model) in zip(dealt().values(), shown, strict=True):
        saved = submission(task, source_id=source, model_id=model, accepted=source == file)
        saving.save(workspace, project.id, ann, saved)
    with workspace.database.read() as connection:
        card = provenance(connection, get_project(workspace, project.id), {})
    assert card.suggestions == {
        "The project's own model": "at 2 saves, of which 1 left them unchanged",
        "same (base)": "at 1 save, of which 0 left them unchanged",
        "same (file)": "at 2 saves, of which 2 left them unchanged",
        "same (language model)": "at 1 save, of which 0 left them unchanged",
    }
