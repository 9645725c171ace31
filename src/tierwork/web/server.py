"""Serving an app on loopback until it is interrupted."""

import os
import signal
import socket
import sys
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Thread, current_thread, main_thread

import uvicorn
from starlette.types import ASGIApp

from tierwork.base.errors import UsageError

_USUAL_PORT = 8450


def serve(app: ASGIApp, *, port: int | None, browser: bool, ready: Callable[[str], None]) -> None:
    """Listen on `port`, or on the usual one or any that is free, and tell `ready` the address."""
    with _listen(port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        ready(url)
        if browser and _has_screen():
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2))
        with suppress(KeyboardInterrupt), _unwinding_when_terminated():
            server.run([listener])


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """Uvicorn passes on the signal that stopped it, and SIGTERM would then skip the caller's clearing up."""
    with ExitStack() as stack:
        if current_thread() is main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        yield


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(UsageError):
            return _listen(_USUAL_PORT)
    try:
        listener = socket.create_server(("127.0.0.1", port or 0))
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "there is no such port"
        raise UsageError(f"cannot listen on port {port}: {reason}; choose another with --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each short answer waits 40 ms.
    return listener


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in the server's own terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
