"""Running the application on loopback."""

import errno
import logging
import socket

from werkzeug.serving import BaseWSGIServer, make_server

from cqa_engine.errors import CqaError
from cqa_server.app import create_app
from cqa_server.services import Services

LOOPBACK = "127.0.0.1"


def listen(services: Services, port: int) -> BaseWSGIServer:
    """Werkzeug's threaded server: of those that hand over the raw socket, it alone suits CPU work on any system."""
    # Its log of requests would print the sign-in key.
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        # Bound here because Werkzeug exits the process when it cannot bind.
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CqaError(
                f"Port {port} is in use, perhaps by another `cqa serve`. Stop that, or choose a port with --port."
            ) from error
        raise CqaError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
    with listener:
        return make_server(LOOPBACK, port, create_app(services), threaded=True, fd=listener.fileno())
