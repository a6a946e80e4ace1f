import pytest

from annotation.accounts import management
from annotation.accounts.roles import OPERATOR
from annotation.labelling import flags
from annotation.projects.catalogue import get_project
from annotation.quality import authorship
from annotation.quality.agreement import agreement_report
from rncrf.errors import RncrfError
from tests.annotation.crew import PASSWORD


@pytest.fixture
def crew(crew):
    crew.bring("Hot soup.", "Cold tea.")
    crew.label("a", "{Hot} [soup].")
    crew.label("b", "Hot [soup].")
    crew.label("b", "{Cold} [tea].")
    return crew


def work(crew):
    return {
        one.person.name: (one.sentences, one.excluded)
        for one in authorship.contributions(*crew.place, OPERATOR)
    }


def test_excluding_someone_removes_their_labels_and_disputes_reversibly(crew):
    before = crew.labels("Hot soup."), crew.labels("Cold tea.")
    assert authorship.set_excluded(*crew.place, OPERATOR, "b", True) == 2
    assert crew.current("Hot soup.") == "{Hot} [soup]."
    assert not crew.labels("Cold tea.").covers
    assert agreement_report(*crew.place, OPERATOR).shared == 0
    assert work(crew) == {"a": (1, False), "b": (2, True)}

    authorship.set_excluded(*crew.place, OPERATOR, "b", False)
    assert (crew.labels("Hot soup."), crew.labels("Cold tea.")) == before


def test_no_model_from_before_an_exclusion_may_be_continued(crew):
    learnt = get_project(*crew.place).label_revision
    authorship.set_excluded(*crew.place, OPERATOR, "b", True)
    project = get_project(*crew.place)
    assert learnt < project.reset_revision <= project.label_revision


def test_an_account_takes_over_the_labels_of_its_name(crew):
    management.add_account(crew.workspace, OPERATOR, "B", PASSWORD)
    listed = [(one.standing, one.sentences) for one in management.members(crew.workspace, OPERATOR)]
    assert listed == [("no account", 1), ("researcher", 2)]


def test_claiming_two_names_makes_them_one_person_whose_latest_labels_count(crew):
    flags.flag(*crew.place, crew.person("a"), crew.key("Hot soup."), "", "flag")
    management.add_account(crew.workspace, OPERATOR, "b", PASSWORD)
    assert authorship.claim(crew.workspace, OPERATOR, "a", "b") == 1
    assert work(crew) == {"b": (2, False)}
    assert (crew.current("Hot soup."), crew.labels("Hot soup.").disputed) == ("Hot [soup].", ())
    assert [flag.author for flag in flags.open_flags(*crew.place, OPERATOR)] == ["b"]


def test_an_accounts_labels_cannot_be_claimed(crew, staff):
    with pytest.raises(RncrfError, match="is an account"):
        authorship.claim(crew.workspace, OPERATOR, "one", "boss")


def test_a_claim_does_not_slip_excluded_work_back_in(crew, staff):
    authorship.set_excluded(*crew.place, OPERATOR, "b", True)
    with pytest.raises(RncrfError, match="excluded"):
        authorship.claim(crew.workspace, OPERATOR, "b", "one")
    assert work(crew)["b"] == (2, True)
