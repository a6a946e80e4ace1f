"""A new user's first sentences, with the default settings and no parser."""

from playwright.sync_api import expect

from tests.browser.labeller import Labeller
from tests.browser.navigation import choose, go_to, open_tab, press
from tests.browser.test_screens import downloaded, upload

THINGS = ("room", "breakfast", "pool", "bed", "shower", "view", "lobby", "bar")
REVIEWS = [f"The {thing} was {word}." for thing in THINGS for word in ("great", "awful")]


def test_help_from_the_first_sentence_and_then_from_another_base(workspace, serve, open_page):
    env = {"RNCRF_START_FROM": "", "RNCRF_PARSER": "none"}
    server = serve(workspace.folder, env=env)
    researcher = open_page(server)
    upload(researcher, "hotel.txt", "\n".join(REVIEWS).encode())
    researcher.get_by_role("spinbutton").fill("0")
    researcher.keyboard.press("Enter")
    press(researcher, "Import")
    expect(researcher.get_by_role("link", name="Start labelling")).to_be_visible()

    screen = Labeller(open_page(server, name="Ada")).ready()
    expect(screen.root).to_contain_text("Suggestions are from the starter")
    expect(screen.root.locator(".suggested")).to_have_count(2)
    _, thing, _, word = screen.root.locator(".spoken").text_content().rstrip(".").split()
    assert screen.terms(".suggested") == [(thing, "ASPECT"), (word, "OPINION")]
    screen.press(*["Enter"] * 5)
    expect(screen.root).to_contain_text("Suggestions are from this project's model 1")

    go_to(researcher, "model")
    open_tab(researcher, "Versions")
    packed = downloaded(researcher, "Download the model").read_bytes()
    open_tab(researcher, "Training")
    expect(researcher.get_by_text("Starts from the starter")).to_be_visible()
    choose(researcher, "Start from", "A model file")
    upload(researcher, "broken.zip", packed[:100])
    expect(researcher.get_by_role("button", name="Start from this")).to_be_enabled()
    press(researcher, "Start from this")
    expect(researcher.get_by_role("alert")).to_contain_text("broken.zip cannot be read")
    upload(researcher, "hotels.zip", packed)
    expect(researcher.get_by_role("alert").filter(has_text="broken.zip")).to_have_count(0)
    press(researcher, "Start from this")
    expect(researcher.get_by_text("Starts from the model in hotels.zip")).to_be_visible()
    expect(researcher.get_by_text("Version 2").first).to_be_visible()
    assert "Traceback" not in server.output
