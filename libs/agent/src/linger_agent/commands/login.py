"""login."""

import getpass
import hashlib
import re
import sys
from argparse import Namespace
from urllib.parse import urlsplit

from linger_agent import output, transport
from linger_agent.arguments import command, flag, option
from linger_agent.commands import autopilot
from linger_agent.exits import Exit, Failure, usage
from linger_agent.home import Credentials, Home
from linger_agent.session import HOLDS, Session
from linger_agent.spool import Spool


@command(
    "login https://linger.example.com < token.txt",
    "sign in, with a token from standard input",
    option("url", "the gateway's address", metavar="URL"),
    flag("--replace", "switch this folder's identity"),
)
def login(home: Home, arguments: Namespace) -> None:
    url = _clean_url(arguments.url)
    credentials = _identify(url, _read_token())
    if credentials.kind == "owner" and home.is_default:
        raise Failure(
            Exit.REFUSED,
            "OWNER_IN_DEFAULT_HOME",
            f"This is an owner's token, and an agent's model would find it in {home.path}. "
            "Choose a folder of your own with --home or LINGER_HOME.",
        )

    home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with home.lock("credentials"):
        other = _other_identity(home, credentials)
        if other and not arguments.replace:
            raise Failure(
                Exit.REFUSED,
                "ALREADY_SIGNED_IN",
                f"{home.path} is signed in as {other.id} at {other.url}. "
                "Choose another folder with --home, or switch this one with --replace.",
            )
        Spool(home.path / credentials.spool).remember(signed_out=False, **dict.fromkeys(HOLDS, 0))
        home.save(credentials)

    _promise_again(home)
    if url.startswith("http:") and not transport.is_loopback(url):
        output.warn("linger: this address is not https, so the token crosses the network as it is.")
    if other and (kept := Spool(home.path / other.spool).count("in_hand")):
        output.warn(f"linger: {other.id} has {kept} in hand, kept until it signs in here again.")
    who = {"id": credentials.id, "kind": credentials.kind, "name": credentials.name, "url": url}
    text = "Signed in as the {kind} {name} ({id}) at {url}.".format_map(who)
    output.answer(arguments, who, text)


def _promise_again(home: Home) -> None:
    """An owner's stop ends the watching, and the job that was left in place now resumes."""
    session = Session(home)
    if interval_s := session.spool.recall("interval_s"):
        try:
            autopilot.declare(session, interval_s)
        except Failure as failure:
            output.warn(f"linger: autopilot may be off. See `linger doctor`. {failure.detail}")


def _clean_url(typed: str) -> str:
    url = typed.strip()
    if "://" not in url:
        url = (
            f"http://{url}"
            if re.match(r"(localhost|127\.0\.0\.1|\[::1\])(:|/|$)", url)
            else f"https://{url}"
        )
    try:
        parts = urlsplit(url)
        plain = parts.hostname and parts.port != 0 and not re.search(r"[\s@?#]", url)
        if parts.scheme in ("http", "https") and plain and parts.path.isascii():
            # People also paste the address of the API, or of the guide.
            prefix = re.sub(r"/(v1(/.*)?|guide[^/]*\.md)$", "", parts.path).rstrip("/")
            return f"{parts.scheme}://{parts.netloc.encode('idna').decode()}{prefix}"
    except ValueError:
        pass
    raise usage("URL must be the gateway's address, such as https://linger.example.com.")


def _read_token() -> str:
    if sys.stdin is None:
        typed = ""
    elif sys.stdin.isatty():
        typed = getpass.getpass("Token: ")
    else:
        typed = sys.stdin.buffer.read(4096).decode("utf-8-sig", "replace")
    token = re.sub(r"(?i)^bearer\s+", "", typed.strip().strip("'\""))
    if not re.fullmatch(r"[A-Za-z0-9._~+/=-]+", token):
        found = "something that is not one token" if token else "nothing"
        raise usage(f"Give the token on standard input, alone. It held {found}.")
    return token


def _identify(url: str, token: str) -> Credentials:
    me = transport.request(url, token, transport.Call("GET", "/v1/me"))
    try:
        # Named for the mailbox rather than the address, so that a server can move.
        mailbox = hashlib.sha256(f"{me['id']} {me['mailbox_uid']}".encode()).hexdigest()[:16]
        spool = f"spool-{mailbox}.db"
        return Credentials(
            url, me["id"], me["kind"], me["name"], spool, token, me["token_renew_time"]
        )
    except KeyError:
        raise transport.not_linger(url, "JSON that describes no account") from None


def _other_identity(home: Home, new: Credentials) -> Credentials | None:
    try:
        current = home.credentials()
    except Failure:
        return None
    return None if current.spool == new.spool else current
