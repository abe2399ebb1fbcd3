"""The moderator's pages: the queue, the track record and the draft."""

from flask import Blueprint

from cqa_server.workbench import display, draft_page, queue_page, record_page

blueprint = Blueprint(
    "workbench", __name__, template_folder="templates", static_folder="static", static_url_path="/workbench"
)
for page in (queue_page, record_page, draft_page):
    blueprint.register_blueprint(page.blueprint)
blueprint.record_once(lambda state: display.install(state.app.jinja_env))
