"""For people who only want a model: how good it is, and whether more labels would help."""

from typing import Final

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotation.learning.learning_curve import LONGEST_SECONDS, Standing
from annotation.notices import taint_notice
from annotation.wording import counted
from pages.panels.progress import progress_charts
from pages.panels.progress.timing import time_for
from pages.shell import screens
from rncrf.active.calibration import TARGET_ERROR, expected_calibration_error
from rncrf.active.stopping import FEWEST_LABELLED, LITTLE_DOUBT, NEXT_LABELS, Stability

FEWEST_JUDGED_SPANS: Final = 300
"""With fewer, chance alone makes confidence look untrustworthy."""
FEWEST_TEST_SENTENCES: Final = 50
FEWEST_SUGGESTED: Final = 20


def show(now: Standing) -> None:
    st.subheader("If you only want a model", anchor=False)
    _advice(now)
    with st.expander("Learning curve, confidence and pace"):
        _learning_curve(now)
        if now.stability:
            _stability(now, now.stability)
        _calibration(now)
        _pace(now)


def _pace(now: Standing) -> None:
    pace = now.pace
    if pace.per_hour:
        st.caption(
            f"People label {pace.per_hour:,.0f} sentences an hour. A pause counts for at most "
            f"{LONGEST_SECONDS // 60} minutes."
        )
    if pace.with_suggestions >= FEWEST_SUGGESTED:
        st.caption(
            f"{pace.accepted_share:.0%} of {pace.with_suggestions:,} sentences with suggestions "
            "were saved unchanged. The queue seeks out doubt, so this understates the model."
        )


def _advice(now: Standing) -> None:
    found = now.stability
    if all(now.train.labelled[label] == now.train.sentences for label in now.collecting):
        st.write("It has all the labels that this project can give.")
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


def _stability(now: Standing, found: Stability) -> None:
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
    if more and found.labelled >= FEWEST_LABELLED:
        _forecast(figures, now, found, more)
    chart.altair_chart(progress_charts.doubt_curve(now.stabilities), width="stretch")
    chart.caption(
        f"The advice is to stop when {LITTLE_DOUBT:.0%} of the doubt is left, or sooner if new "
        "labels cease to change the predictions."
    )


def _forecast(figures: DeltaGenerator, now: Standing, found: Stability, more: int) -> None:
    share = more / NEXT_LABELS
    if now.expected_gain is None or now.test.complete < FEWEST_TEST_SENTENCES:
        gain = f"about {share * found.change:+.1f} F1"
        basis = "From the recent changes in the predictions. Test labels sharpen this."
    else:
        gain, basis = (
            f"{share * now.expected_gain:+.1f} F1",
            "From the trend of the learning curve.",
        )
    figures.metric(f"Expected from {counted(more, 'more label')}", gain, help=basis)
    figures.caption(f"They take {time_for(more, now)}.")


def _learning_curve(now: Standing) -> None:
    unlabelled = now.test.sentences - now.test.complete
    if not now.test.sentences:
        st.info("This project has no test split. Import a test file, or a file with a test share.")
        screens.link("data", "Import a file")
    elif now.curve:
        st.altair_chart(progress_charts.learning_curve(now.curve), width="stretch")
        if now.tainted:
            st.warning(taint_notice(now.tainted))
        st.caption(
            "Each model's F1 on the test sentences that were labelled when it was trained, with "
            "95% intervals."
        )
    else:
        st.info("The curve starts with the first retrain after test sentences are labelled.")
    if unlabelled:
        st.caption(
            f"{unlabelled:,} of the {now.test.sentences:,} test sentences are not fully labelled. "
            "They are mixed into the queue, without suggestions."
        )


def _calibration(now: Standing) -> None:
    judged = sum(each.spans for each in now.reliability)
    error = expected_calibration_error(now.reliability)
    if error is None or judged < FEWEST_JUDGED_SPANS:
        st.caption(
            f"The model's confidence is checked once it marks {FEWEST_JUDGED_SPANS} spans in "
            "labelled test sentences."
        )
        return
    figures, chart = st.columns([1, 2])
    figures.metric(
        "Confidence is off by",
        f"{error:.1%}",
        help="The expected calibration error: the mean gap between a span's confidence and how "
        "often such spans are right.",
    )
    verdict = "Within" if error <= TARGET_ERROR else "Above"
    figures.caption(
        f"{verdict} {TARGET_ERROR:.0%}, which is well calibrated, over {judged:,} test spans."
    )
    chart.altair_chart(progress_charts.reliability_diagram(now.reliability), width="stretch")
