import pytest

from annotation import jobs
from annotation.accounts import management
from annotation.accounts.roles import OPERATOR, NotAllowedError
from annotation.exporting.dataset import ExportOptions, exported_bytes
from annotation.importing import files as importing
from annotation.importing.staging import ImportOrigin
from annotation.labelling import corrections, flags
from annotation.labelling.saving import Submission
from annotation.learning import model_versions
from annotation.learning.training_options import TrainOptions, request_training
from annotation.projects import backups, catalogue, deletion
from annotation.quality import adjudication, agreement, authorship, terms
from rncrf.text.labels import ASPECT, Span
from tests.annotation.crew import PASSWORD

ON_THE_WORKSPACE = [
    (catalogue.create_project, "another"),
    (jobs.cancel, 1),
    (backups.back_up,),
    (backups.list_backups,),
    (management.members,),
    (management.add_account, "two", PASSWORD),
    (management.issue_setup_token,),
    (management.set_password, "boss", PASSWORD),
    (management.set_role, "one", "researcher"),
    (management.set_disabled, "boss", True),
    (management.sign_out_everywhere, "boss"),
    (authorship.claim, "plain", "one"),
]
ON_A_PROJECT = [
    (importing.import_sentences, [], ImportOrigin("file.jsonl"), "none"),
    (request_training, TrainOptions()),
    (exported_bytes, ExportOptions()),
    (model_versions.pin, 1, True),
    (model_versions.choose_final, None),
    (catalogue.change_settings,),
    (catalogue.rename_project, "another"),
    (deletion.delete_project,),
    (authorship.contributions,),
    (authorship.set_excluded, "boss", True),
    (agreement.agreement_report,),
    (adjudication.unsettled,),
    (adjudication.cases, [1]),
    (adjudication.settle, Submission("uid", 1, ())),
    (flags.open_flags,),
    (flags.resolve_flags, 1),
    (terms.list_terms, ASPECT),
    (terms.concordance, ASPECT, "soup"),
    (terms.set_labelled, 1, Span(0, 3, ASPECT), True),
]


def test_neither_an_annotator_nor_a_visitor_can_do_a_researchers_work(crew, staff):
    for actor in (staff[1], crew.person("plain"), None):
        for function, *arguments in ON_THE_WORKSPACE:
            with pytest.raises(NotAllowedError):
                function(crew.workspace, actor, *arguments)
        for function, *arguments in ON_A_PROJECT:
            with pytest.raises(NotAllowedError):
                function(*crew.place, actor, *arguments)


def test_a_disabled_annotator_can_do_nothing(crew, staff):
    crew.bring("Hot soup.")
    crew.label("one", "Hot [soup].")
    key = crew.key("Hot soup.")
    management.set_disabled(crew.workspace, OPERATOR, "one", True)
    for function, *arguments in [
        (flags.flag, "", "uid"),
        (corrections.history,),
        (corrections.restore, 1),
    ]:
        with pytest.raises(NotAllowedError):
            function(*crew.place, staff[1], key, *arguments)
