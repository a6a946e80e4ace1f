"""Getting from screen to screen."""

from urllib.parse import urljoin

from playwright.sync_api import Page, expect
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

from annotation.accounts.teamwork import Teamwork
from pages.shell.screens import SCREENS

ALONE = Teamwork(has_people=False, is_shared=False, has_cases=False)


def go_to(page: Page, name: str) -> None:
    """Follow the sidebar's link, or else the address, and wait for a screen with no fault."""
    menu = page.get_by_test_id("stSidebarNav")
    link = menu.locator(f"a[href$='/{name}']")
    expect(menu).to_be_visible()
    if SCREENS[name].is_useful(ALONE) or link.count():
        link.click()
    else:
        page.goto(urljoin(page.url, name))
    expect(page.get_by_role("heading", name=SCREENS[name].title, level=1)).to_be_visible()
    settle(page)


def settle(page: Page) -> None:
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert page.get_by_test_id("stException").count() == 0, page.url


def open_tab(page: Page, name: str) -> None:
    tab = page.get_by_role("tab", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-selected", "true")
    settle(page)


def press(page: Page, button: str) -> None:
    page.get_by_test_id("stMain").get_by_role("button", name=button).first.click()


def choose(page: Page, box: str, choice: str, tries: int = 6) -> None:
    """A list closes if the page moves under it, as while an expander opens. Then open it again."""
    found = page.get_by_role("combobox", name=box).first
    found.click()
    found.fill("")
    found.fill(choice)
    try:
        page.get_by_role("option", name=choice).first.click(timeout=10_000)
    except PlaywrightTimeoutError:
        if tries == 1:
            raise
        choose(page, box, choice, tries - 1)
    settle(page)
