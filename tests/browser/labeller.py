"""The labelling component, as a person sees and uses it."""

from playwright.sync_api import Locator, Page, expect


class Labeller:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.root = page.locator(".labeller:not([data-mode=resender])")
        self.status = self.root.locator(".status")

    def ready(self) -> "Labeller":
        expect(self.root.locator(".word").first).to_be_visible()
        return self

    @property
    def key(self) -> int:
        return int(self.ready().root.get_attribute("data-key") or "")

    def word(self, text: str) -> Locator:
        return self.root.locator(".word").and_(self.page.get_by_text(text, exact=True)).first

    def drag(self, first: str, last: str) -> None:
        self.word(first).hover()
        self.page.mouse.down()
        self.word(last).hover()
        self.page.mouse.up()

    def press(self, *keys: str) -> None:
        for key in keys:
            if key.endswith("Enter"):  # It does nothing just after suggestions have arrived.
                expect(self.page.locator(".labeller[data-changed]")).to_have_count(0)
            self.page.keyboard.press(key)

    def terms(self, selector: str = ".span") -> list[tuple[str, str]]:
        found = self.root.locator(selector).evaluate_all(
            "spans => spans.map(span => [span.dataset.term, span.dataset.label])"
        )
        return [(term, label) for term, label in found]

    @property
    def rows(self) -> list[str]:
        return self.root.locator(".quad").evaluate_all("rows => rows.map(row => row.ariaLabel)")

    def lit(self, role: str) -> list[str]:
        return self.root.locator(f".word[data-lit={role}]").all_text_contents()

    def wait_until_saved(self) -> None:
        expect(self.status).to_have_attribute("data-state", "saved")
