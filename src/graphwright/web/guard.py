"""Letting in only the person who started the server."""

import secrets

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 1 << 20
_HEADERS = {
    # Cytoscape.js adds a style element of its own.
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Guard:
    """Another site can make a browser call this port, or rebind its own name to it, but cannot know the token."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {name + f":{port}" * (port != 80) for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [
                    *message["headers"],
                    *((name.encode(), value.encode()) for name, value in _HEADERS.items()),
                ]
            await send(message)

        refusal = self._refusal(Request(scope))
        await (JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        host, length = request.headers.get("host"), request.headers.get("content-length", "")
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "This server answers only its own page."
        token = request.headers.get("x-token") or request.query_params.get("token", "")
        if not request.url.path.startswith("/static/") and not secrets.compare_digest(
            token.encode(errors="replace"), self._token
        ):
            return 403, "Open the address that `graphwright serve` printed, with its token."
        if request.method == "POST" and not (length.isdecimal() and int(length) <= MOST_BYTES):
            return 413, f"A request must state its size, of at most {MOST_BYTES:,} bytes."
        return None
