"""Scripts and styles, each joined with what it imports, so that a page waits for two files and not eleven."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from flask import Blueprint, Response, abort

STATIC = Path(__file__).with_name("static")
CACHED_SECONDS = 365 * 24 * 3600
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

# Joined modules share one scope, so their top-level names must differ, and an import cannot rename.
_IMPORT = re.compile(r'^(?:@import|import \{[\w\s,]*\} from) "\./([\w.]+)";$', re.MULTILINE)
_SOURCES = {path.name: path.read_text("utf-8") for path in sorted(STATIC.iterdir()) if path.suffix in MEDIA_TYPES}
# The address changes with the contents, so browsers need never ask twice.
ADDRESS = f"/workbench/{zlib.crc32(''.join(_SOURCES.values()).encode()):08x}"

blueprint = Blueprint("assets", __name__)


@blueprint.get(f"{ADDRESS}/<name>")
def joined(name: str) -> Response:
    if name not in _SOURCES:
        abort(404)
    text = "\n".join(_IMPORT.sub("", _SOURCES[part]) for part in dict.fromkeys(_parts(name)))
    headers = {"Cache-Control": f"max-age={CACHED_SECONDS}, immutable"}
    return Response(text, headers=headers, mimetype=MEDIA_TYPES[Path(name).suffix])


def _parts(name: str) -> Iterator[str]:
    for imported in _IMPORT.findall(_SOURCES[name]):
        yield from _parts(imported)
    yield name
