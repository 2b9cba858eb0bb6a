"""What every request passes through before the application sees it."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 8_000_000

_TOO_LARGE = f"The request is larger than {MAX_REQUEST_BYTES:,} bytes. Send it in parts."
_WRONG_HOST = "This server answers only to localhost and to IP addresses."
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def receive_limited() -> Message:
            """A chunked body declares no length, so the bytes are counted as they come."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_REQUEST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (_refusal(scope) or self.app)(scope, receive_limited, send_guarded)


def _refusal(scope: Scope) -> ASGIApp | None:
    headers = Headers(scope=scope)
    # Another site could point its own name at this machine, and so let its pages read our answers.
    if is_loopback((scope.get("server") or [""])[0]) and not _cannot_be_rebound(headers.get("host", "")):
        return JSONResponse({"detail": _WRONG_HOST}, 400)
    if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        return JSONResponse({"detail": _TOO_LARGE}, 413)
    return None


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


def _cannot_be_rebound(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ip_address(name))
    except ValueError:
        return False
