"""How long a saved conversation of 200 turns takes to open, in a server that has just started and in the terminal."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measure import BIN, Report
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import chromium
from screen import ENTER, Terminal

import atref
from atref._chat.journal import Journal
from atref._chat.store import Store, StoreFile, default_path
from atref._chat.turn import Step, Turn

TURNS = 200
ROUNDS = 3
ROOT = Path(__file__).parent.parent / "src/atref"
NAME = "long-conversation"


def reply(number, code):
    points = "".join(f"- Point **{point}** is about `name_{point}`, and takes a line.\n" for point in range(6))
    return f"## Answer\n\n{points}\n```python\n{code}\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nEnd of reply {number}."


async def save_conversation():
    """Each turn mentions two of this project's files, and each reply has a list, 20 lines of code and a table."""
    workspace = atref.Workspace(ROOT)
    journal = Journal(Store(StoreFile(default_path()), workspace), NAME)
    paths = workspace.glob("**/*.py")
    for number in range(TURNS):
        turn = Turn(workspace.expand(f"How does @{paths[number]} use @{paths[number + 1]}?"))
        text = reply(number + 1, "\n".join((ROOT / paths[number]).read_text().splitlines()[:20]))
        with journal.writing(turn, None, {}):
            turn.steps.append(Step(text))
            turn.show("delta", text)
            turn.state = "done"


def in_browser(browser):
    """From the click in the list until the last reply is drawn as Markdown."""
    with subprocess.Popen([BIN / "atref", "web", "--no-open", "--root", ROOT], stdout=subprocess.PIPE) as server:
        try:
            page = browser.new_page()
            page.goto(server.stdout.readline().decode().strip())
            page.get_by_role("button", name="Chats").click()
            row = page.get_by_role("button", name="How does").first
            row.wait_for()
            start = time.perf_counter()
            row.click()
            page.get_by_text(f"End of reply {TURNS}.", exact=True).wait_for()
            took = time.perf_counter() - start
            page.get_by_role("button", name="New chat").click()
            page.close()
            return took
        finally:
            server.terminate()


def in_terminal():
    terminal = Terminal(str(BIN / "atref"), "chat", "--root", str(ROOT), cwd=ROOT)
    try:
        terminal.wait("32,000")
        start = time.perf_counter()
        terminal.type("/resume" + ENTER, f"End of reply {TURNS}.")
        return time.perf_counter() - start
    finally:
        terminal.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Report() as report:
        os.environ.update(XDG_DATA_HOME=home, XDG_CACHE_HOME=home, ATREF_CONFIG=f"{home}/config.toml")
        asyncio.run(save_conversation())
        with sync_playwright() as playwright:
            browser = chromium.launch(playwright)
            report.at_most("200 turns open in the page, s", median(in_browser(browser) for _ in range(ROUNDS)), 1)
        report.at_most("200 turns open in the terminal, s", median(in_terminal() for _ in range(ROUNDS)), 1)
