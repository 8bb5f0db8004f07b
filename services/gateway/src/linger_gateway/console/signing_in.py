"""Signing in and out."""

from litestar.params import FromPath

from linger.gate.v1.gate_pb2 import OpenSessionRequest
from linger_gateway.console.pages import Page, render, submit
from linger_gateway.console.visits import Visit
from linger_gateway.routing import Routes

ROUTES = Routes()


@ROUTES.get(["/login", "/login/{link:str}"])
async def login_page(request: Visit, link: FromPath[str] = "") -> Page:
    """A link only shows a button, so a chat's preview of it uses nothing up."""
    return render(request, "login.html", link=link)


@ROUTES.post("/login")
async def sign_in(request: Visit) -> Page:
    link = request.field("link")
    token = request.field("token").strip().strip("'\"").removeprefix("Bearer ")

    async def open_session() -> Page:
        proof = (
            OpenSessionRequest(link_secret=link, browser=request.secret)
            if link
            else OpenSessionRequest(token=token)
        )
        session = await request.linger.gate.open_session(proof)
        onward = request.redirect("")
        onward.set_cookie(request.cookie("session", session.token, days=30))
        return onward

    async def try_again() -> Page:
        if link and await request.has_session():  # The same link, opened on another day.
            return request.redirect("")
        return await login_page(
            request, link if request.mistake and request.mistake.temporary else ""
        )

    return await submit(request, open_session(), try_again)


@ROUTES.post("/logout")
async def sign_out(request: Visit) -> Page:
    await request.linger.gate.close_session(request.secret)
    return request.redirect("/login")
