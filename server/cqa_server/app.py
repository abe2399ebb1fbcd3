"""The Flask application: the queue's pages, the extension's socket, and the guards around both."""

from flask import Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from cqa_engine.errors import CqaError, StoreError
from cqa_server import setup_page, workbench
from cqa_server.channel import MAX_MESSAGE_CHARACTERS, SOCKET_OPTIONS, decline_compression
from cqa_server.guards import guard
from cqa_server.live import protocol
from cqa_server.services import Services


def create_app(services: Services) -> Flask:
    app = Flask(__name__)
    app.extensions["cqa"] = services
    app.config.update(MAX_CONTENT_LENGTH=MAX_MESSAGE_CHARACTERS, SOCK_SERVER_OPTIONS=SOCKET_OPTIONS)
    guard(app)
    app.before_request(decline_compression)
    app.register_error_handler(HTTPException, lambda error: _explain(error.code, error.description))
    app.register_error_handler(CqaError, lambda error: _explain(400, str(error)))
    app.register_error_handler(StoreError, lambda error: _explain(503, str(error)))
    for part in (protocol, setup_page, workbench):
        app.register_blueprint(part.blueprint)
    return app


def _explain(status: int, message: str) -> Response:
    """A page for a person, and JSON for a script."""
    if "text/html" in request.headers.get("Accept", ""):
        return make_response(render_template("refusal.html", message=message), status)
    return make_response(jsonify(error=message), status)
