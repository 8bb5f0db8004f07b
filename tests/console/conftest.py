"""Real headless Chromium, on the test's own platform."""

import os
import shutil

import pytest
from playwright.async_api import async_playwright

from tests.console.screens import Screens


@pytest.fixture
async def screens(platform):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None and not os.environ.get("CI"):
        pytest.skip("There is no chromium on the PATH.")
    async with async_playwright() as playwright:
        opened = Screens(platform, await playwright.chromium.launch(executable_path=path))
        yield opened
        await opened.browser.close()
    assert opened.complaints == []
