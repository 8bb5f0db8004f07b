from playwright.async_api import expect

PHONE = {"width": 390, "height": 844}

expect.set_options(timeout=20_000)


class Screens:
    def __init__(self, platform, browser):
        self.platform = platform
        self.browser = browser
        # Script errors, dialogs, breaches of the content policy, and requests to other hosts.
        self.complaints = []

    async def blank(self, **options):
        page = await self.browser.new_page(**{"viewport": PHONE, "locale": "en-GB"} | options)
        await page.clock.install()
        page.on("pageerror", lambda error: self._note(error, True))
        page.on("dialog", lambda dialog: self._note(dialog, True))
        page.on("console", lambda said: self._note(said.text, "Security Policy" in said.text))
        page.on("request", lambda r: self._note(r.url, not r.url.startswith(self.platform.url)))
        return page

    async def of(self, owner, **options):
        page = await self.blank(**options)
        await page.goto(await self.platform.client.gate.login_url(owner.id))
        async with page.expect_navigation():
            await page.locator("button:focus").press("Enter")
        return page

    async def refresh(self, page):
        """As ten seconds do, with no reload."""
        await self.platform.catch_up()
        async with page.expect_response(lambda answer: answer.request.resource_type == "fetch"):
            await page.clock.fast_forward(10_000)

    def _note(self, text, is_wrong):
        if is_wrong:
            self.complaints.append(text)


async def follow(page, name):
    async with page.expect_navigation():
        await page.get_by_role("link", name=name).first.click()


async def press(page, name):
    async with page.expect_navigation():
        await page.get_by_role("button", name=name).click()


async def fill(page, values):
    for label, value in values.items():
        await page.get_by_label(label, exact=True).fill(value)
