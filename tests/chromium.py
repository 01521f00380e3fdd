"""Starts the system's Chromium."""

import os
import shutil

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def executable():
    return os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )


def launch(playwright):
    return playwright.chromium.launch(executable_path=executable(), args=QUIET)
