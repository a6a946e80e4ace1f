"""Seconds from a click to the first suggestion on screen, in a new workspace each time.

    python -m benchmarks.first_suggestion DATA

It needs Chromium, `rncrf setup`, and the folder that `rncrf fetch` filled. RNCRF_PARSER
chooses the parser; tests/rncrf/parsers/stanza_stand_ins.py makes models of Stanza's size.
"""

import re
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from playwright.sync_api import Browser, Locator, Page, sync_playwright

from benchmarks.workloads import gold_sentences
from tests.browser.server import Server

CHOOSING_MS = 8000
"""A person takes at least this long over the first screen, while the worker warms up."""


def time_start(browser: Browser, prepare: Callable[[Page], Locator]) -> float:
    with TemporaryDirectory() as folder:
        server = Server(Path(folder, "workspace")).start()
        try:
            page = browser.new_context().new_page()
            named = {"name": f"rncrf-name-{server.uid}", "value": "Benchmark", "url": server.url}
            page.context.add_cookies([named])  # type: ignore[list-item]
            page.goto(server.url)
            button = prepare(page)
            page.wait_for_timeout(CHOOSING_MS)
            started = time.perf_counter()
            button.click()
            page.wait_for_url(re.compile("/(data|label)"))
            if "/data" in page.url:
                page.get_by_test_id("stSidebarNav").locator("a[href$='/label']").click()
            page.locator(".labeller .suggested").first.wait_for(timeout=120_000)
            return time.perf_counter() - started
        finally:
            page.context.close()
            server.stop()


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=3, show_default=True)
def main(data: Path, runs: int) -> None:
    texts = "\n".join(sentence.text for sentence in gold_sentences(data)[:3000]).encode()

    def upload(page: Page) -> Locator:
        page.locator("input[type=file]").first.set_input_files(
            {"name": "reviews.txt", "mimeType": "text/plain", "buffer": texts}
        )
        return page.get_by_role("button", name="Import")

    def sample(page: Page) -> Locator:
        return page.get_by_role("button", name="Start with the sample")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, prepare in (("3,000 sentences", upload), ("The sample", sample)):
            laps = [time_start(browser, prepare) for _ in range(runs)]
            click.echo(f"{name}: median {statistics.median(laps):.1f} s, at most {max(laps):.1f} s")


if __name__ == "__main__":
    main()
