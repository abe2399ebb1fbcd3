"""The moderator's pages: the queue, the track record and the draft."""

from flask import Blueprint

blueprint = Blueprint(
    "workbench", __name__, template_folder="templates", static_folder="static", static_url_path="/workbench"
)
