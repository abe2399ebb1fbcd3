"""The moderator's pages: the queue, the track record and the draft."""

import zlib
from pathlib import Path

from flask import Blueprint

from cqa_server.workbench import display, draft_page, queue_page, record_page

STATIC = Path(__file__).with_name("static")
CACHED_SECONDS = 365 * 24 * 3600


class _Workbench(Blueprint):
    def get_send_file_max_age(self, filename: str | None) -> int:
        """Browsers need never ask twice, because the files' address changes with their contents."""
        return CACHED_SECONDS


def _static_address() -> str:
    contents = b"".join(path.read_bytes() for path in sorted(STATIC.glob("*.*")))
    return f"/workbench/{zlib.crc32(contents):08x}"


blueprint = _Workbench(
    "workbench", __name__, template_folder="templates", static_folder=STATIC, static_url_path=_static_address()
)
for page in (queue_page, record_page, draft_page):
    blueprint.register_blueprint(page.blueprint)
blueprint.record_once(lambda state: display.install(state.app.jinja_env))
