"""The Progress screen: how good the model is, and whether more labels are worth it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotation.learning.learning_curve import LONGEST_SECONDS, Standing, standing
from annotation.notices import taint_notice
from annotation.wording import counted
from pages.panels.progress import progress_charts, simulation_panel
from pages.shell import screens, session
from rncrf.active.calibration import TARGET_ERROR, USUAL_TEMPERATURE, expected_calibration_error
from rncrf.active.ranking import RANDOM_EVERY
from rncrf.active.stopping import FEWEST_LABELLED, LITTLE_DOUBT, NEXT_LABELS, Stability

FEW_JUDGED_SPANS = 300


def show() -> None:
    st.title("Progress")
    workspace, project, person = session.workspace(), session.project(), session.actor()
    now = standing(workspace, project.id, person)
    here, simulated = st.tabs(["This project", "Simulations"])
    with here:
        _pace(now)
        if now.temperature is None:
            st.info("The learning curve and advice on stopping appear once a model is trained.")
            screens.link("label", "Label some sentences")
        else:
            _advice(now)
            _learning_curve(now)
            _calibration(now)
    with simulated:
        simulation_panel.show(workspace, project, person)


def _pace(now: Standing) -> None:
    labelled = min(now.train.labelled[label] for label in now.collecting)
    per_hour, accepted = now.pace.per_hour, now.pace.accepted_share
    done, speed, unchanged = st.columns(3)
    done.metric(
        "Training sentences labelled", f"{labelled:,} of {now.train.sentences:,}", border=True
    )
    speed.metric(
        "Labels per hour",
        "–" if per_hour is None else f"{per_hour:,.0f}",
        help="Sentences that one person saves in an hour at the labelling screen. A pause counts "
        f"for at most {LONGEST_SECONDS // 60} minutes.",
        border=True,
    )
    unchanged.metric(
        "Suggestions accepted",
        "–" if accepted is None else f"{accepted:.0%}",
        help=f"The share saved unchanged, of the {now.pace.with_suggestions:,} sentences shown "
        "with suggestions. The queue seeks out doubtful sentences, so this understates the model.",
        border=True,
    )


def _advice(now: Standing) -> None:
    st.subheader("Is it time to stop?")
    found = now.stability
    if all(now.train.labelled[label] == now.train.sentences for label in now.collecting):
        st.success("Every training sentence is labelled.")
    elif now.began_again:
        st.info(
            "The advice has begun again, since a file was imported or removed. It returns once "
            "the labels have grown by about a fifth."
        )
    elif found is None:
        st.info("Too early to say. The advice compares models trained some labels apart.")
    elif found.says_stop:
        reason = (
            "The model is fairly sure of the sentences that are left."
            if found.doubt_left <= LITTLE_DOUBT
            else "New labels have nearly ceased to change the predictions."
        )
        st.success(
            f"**You can probably stop.** {reason} Check that the learning curve has flattened too."
        )
    elif found.labelled < FEWEST_LABELLED:
        st.info(f"**Keep labelling.** Under {FEWEST_LABELLED} labels, it is too early to stop.")
    else:
        st.info("**Keep labelling.** The sentences that are left still have much to teach.")
    if found is None:
        return

    figures, chart = st.columns([1, 2])
    figures.metric(
        "Doubt left",
        f"{found.doubt_left:.0%}",
        help="The wrong suggestions that the model expects in the unlabelled sentences, as a share "
        "of the most that it has expected in the whole pool.",
    )
    figures.metric(
        "Stability of predictions",
        f"{found.agreement:.1f}%",
        help=f"Span F1 between the model with {found.labelled:,} labels and the one with "
        f"{found.earlier:,}, on a fixed sample of the pool. Toss-ups keep it under 100%.",
    )
    more = min(NEXT_LABELS, now.train.sentences - now.train.covering(now.collecting))
    if more:
        _forecast(figures, now, found, more)
    chart.altair_chart(progress_charts.doubt_curve(now.stabilities), width="stretch")
    chart.caption(
        f"The advice is to stop when {LITTLE_DOUBT:.0%} of the doubt is left, or sooner if new "
        "labels cease to change the predictions."
    )


def _forecast(figures: DeltaGenerator, now: Standing, found: Stability, more: int) -> None:
    share = more / NEXT_LABELS
    if now.expected_gain is None:
        gain = f"about {share * found.change:+.1f} F1"
        basis = "From the recent changes in the predictions. Test labels sharpen this."
    else:
        gain, basis = (
            f"{share * now.expected_gain:+.1f} F1",
            "From the trend of the learning curve.",
        )
    figures.metric(f"Expected from {counted(more, 'more label')}", gain, help=basis)
    if per_hour := now.pace.per_hour:
        figures.caption(f"They would take about {max(60 * more / per_hour, 1):.0f} min.")


def _learning_curve(now: Standing) -> None:
    st.subheader("Learning curve")
    unlabelled = now.test.sentences - now.test.complete
    if not now.test.sentences:
        st.info("This project has no test split. Import a test file, or a file with a test share.")
        screens.link("data", "Import a file")
    elif now.curve:
        st.altair_chart(progress_charts.learning_curve(now.curve), width="stretch")
        if now.tainted:
            st.warning(taint_notice(now.tainted))
        st.caption(
            "F1 on the test split, decoded from the text alone. The bands are 95% bootstrap "
            "intervals over the test sentences that were labelled when each model was trained."
        )
    else:
        st.info("The curve starts with the first retrain after test sentences are labelled.")
    if unlabelled:
        st.caption(
            f"{unlabelled:,} of the {now.test.sentences:,} test sentences are not fully labelled. "
            "They are mixed into the queue, without suggestions."
        )


def _calibration(now: Standing) -> None:
    st.subheader("Can confidence be trusted?")
    error = expected_calibration_error(now.reliability)
    if error is None:
        st.info("Confidence is checked against labelled test sentences, and there are none yet.")
        return
    judged = sum(each.spans for each in now.reliability)
    figures, chart = st.columns([1, 2])
    figures.metric(
        "Expected calibration error",
        f"{error:.3f}",
        help="The mean gap between a span's confidence and how often such spans are right.",
    )
    verdict = "Within" if error <= TARGET_ERROR else "Above"
    noise = " So few spans inflate it by chance." if judged < FEW_JUDGED_SPANS else ""
    figures.caption(
        f"{verdict} {TARGET_ERROR}, which counts as well calibrated, "
        f"over {judged:,} test spans.{noise}"
    )
    figures.caption(
        "Scaled by the usual amount. Fitting that to this project needs more of the sentences "
        f"that were imported or chosen at random (1 in {RANDOM_EVERY} of the queue)."
        if now.temperature == USUAL_TEMPERATURE
        else f"Scaled on development data (temperature {now.temperature:.2f})."
    )
    chart.altair_chart(progress_charts.reliability_diagram(now.reliability), width="stretch")
