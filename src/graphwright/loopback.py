"""Serving HTTP to this computer only."""

import asyncio
import logging
import os
import secrets
import socket
from typing import Literal

import uvicorn
from starlette.types import ASGIApp

from graphwright.errors import InputError


class Listener:
    """It takes connections from the moment that it is made, so its address can be told before it serves them."""

    def __init__(self, port: int) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another with --port."
            ) from error
        self.port: int = self._socket.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"

    def serve(self, app: ASGIApp, lifespan: Literal["on", "off"] = "off") -> None:
        # No access log, which could hold a token.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, lifespan=lifespan, ws="none", timeout_graceful_shutdown=2
        )
        logging.getLogger("uvicorn.error").addFilter(_is_a_fault)
        uvicorn.Server(config).run([self._socket])


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A request that Ctrl-C cuts off needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def new_token() -> str:
    return secrets.token_urlsafe(24)
