import socket
from pathlib import Path

from cqa_engine.features.encoder import VOCABULARY, WEIGHTS, encoder_folder
from cqa_engine.home import Home
from tests.support.encoder import give_encoder
from tests.support.extension import Extension
from tests.support.pages import Ask, question_page
from tests.support.server import PATIENCE, running_server


def test_badges_do_not_wait_for_the_encoder_and_improve_when_it_arrives(home, tmp_path, monkeypatch):
    downloaded = Home(tmp_path / "downloaded")
    give_encoder(downloaded)
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        silent_hub.settimeout(PATIENCE)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent_hub.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        with running_server(home, offline=False) as server, Extension(server) as extension, silent_hub.accept()[0]:
            without = extension.show(Ask().url(), question_page())[Ask().id]
            assert "similar questions" in without["basis"].partition("Made without")[2]

            for name in (VOCABULARY, Path(WEIGHTS).parent):
                (encoder_folder(downloaded) / name).rename(encoder_folder(home) / name)
            improved = extension.pushed(lambda badge: badge["model"] != without["model"])
            assert "similar questions" in improved["basis"].partition("Made without")[0]
