import re

import chromium
import pytest
from helpers import REPOSITORY
from playwright.sync_api import expect, sync_playwright

import atref
from atref._chat.store import default_path
from atref.web import create_app

AXE = REPOSITORY / "node_modules/axe-core/axe.min.js"
# Only to end a hang.
expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser(request):
    firefox = request.config.option.firefox
    if not ((firefox or chromium.executable()) and AXE.exists()):
        (pytest.fail if request.config.option.require_browser else pytest.skip)(
            "the browser tests need chromium and npm on PATH"
        )
    with sync_playwright() as playwright:
        if firefox:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        else:
            yield chromium.launch(playwright)


class Tab:
    """The page, and the parts of its composer."""

    def __init__(self, page):
        self.page, self.keys = page, page.keyboard
        self.box = page.get_by_role("textbox", name="Message").or_(page.get_by_role("textbox", name="消息"))
        self.menu = page.locator(".menu")
        self.options = page.locator(".menu [role=option]")
        self.chosen = page.locator("[aria-selected=true] .name")
        self.chips = page.locator(".bar .label")
        self.meter = page.locator(".meter")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def ask(self, text):
        """One whole turn."""
        before = self.page.locator("article").count()
        self.box.press_sequentially(text + "\n")
        expect(self.page.locator("article:not([aria-busy])")).to_have_count(before + 1)
        expect(self.page.locator(".send")).to_have_text(re.compile("Send|发送"))

    def press(self, key, times=1):
        for _ in range(times):
            self.keys.press(key)

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.keys.press("ControlOrMeta+v")

    def violations(self):
        self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run({preload: false})")["violations"]
        return [(one["id"], [node["html"] for node in one["nodes"]]) for one in found]


@pytest.fixture
def visit(browser):
    contexts, errors = [], []

    def start(url, **options):
        permissions = ["clipboard-read", "clipboard-write"] if browser.browser_type.name == "chromium" else []
        contexts.append(browser.new_context(permissions=permissions, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.goto(url)
        return Tab(page)

    yield start
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def open_page(visit, root, host, model):
    workspaces = []

    def start(context=None, **settings):
        workspace = atref.Workspace(settings=atref.Settings(**{"model": "m", "base_url": f"{model.url}/v1"} | settings))
        workspaces.append(workspace)
        workspace.find()
        server = host(create_app(workspace, token="secret", settings="saved", conversations=default_path()))
        tab = visit(f"{server.url}/?token=secret", **context or {})
        tab.server = server
        expect(tab.box).to_be_focused()
        return tab

    yield start
    for workspace in workspaces:
        workspace.close()
