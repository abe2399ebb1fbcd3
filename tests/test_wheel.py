"""The product as it is installed, away from the checkout."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.support.extension import Extension
from tests.support.pages import Ask, question_page
from tests.support.server import running_server

CHECKOUT = Path(__file__).parents[1]


def install_wheel(folder):
    """Into a new environment, which borrows this one's libraries but not its link to the checkout."""
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT]  # By way of the sdist.
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    venv.create(folder / "env", symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": folder / "env", "platbase": folder / "env"})
    scripts = Path(paths["scripts"])
    pip = [sys.executable, "-m", "pip", "--python", folder / "env", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", wheel], check=True, capture_output=True)
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return scripts / "cqa"


def test_serve_extension_and_score_work_from_a_wheel(home, tmp_path):
    ask, saved = Ask(), tmp_path / "question.html"
    saved.write_text(question_page(ask), encoding="utf-8")

    with running_server(home, command=[install_wheel(tmp_path / "dist")]) as server:
        with Extension(server) as extension:
            assert 0 < extension.show(ask.url(), question_page(ask))[ask.id]["quality"] < 1
        with server.client() as client:
            for path in ("/", "/extension", "/static/setup.js"):
                assert client.get(path).status_code == 200

        folder = Path(server.run("extension"))
        assert (folder / "content/main.js").read_bytes() == (CHECKOUT / "extension/content/main.js").read_bytes()
        assert server.credentials.token in (folder / "pairing.json").read_text()

        [scored] = json.loads(server.run("score", saved, "--url", ask.url(), "--json"))["questions"]
        assert (scored["title"], 0 < scored["quality"] < 1) == (ask.title, True)
