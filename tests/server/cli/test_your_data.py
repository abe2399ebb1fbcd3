import json

import pytest
from click.testing import CliRunner

from cqa_engine.records import Answer, Judgement, Verdict
from cqa_engine.store.verdicts import give_verdict, standing_verdicts
from cqa_server.cli import main
from tests.support.moderation import HOST, NOW, question, see


def cqa(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture(autouse=True)
def judged(store):
    see(store, question(1, title="Où est la fougère ?"), question(2, asker=8), Answer(3, 1, NOW))
    for id_, judgement in [(1, Judgement.SPAM), (2, Judgement.GOOD), (2, None)]:
        give_verdict(store, Verdict(HOST, id_, judgement, NOW))


def test_status_counts_the_verdicts_that_stand():
    [site] = json.loads(cqa("status", "--json").stdout)["sites"]
    assert (site["site"], site["questions"], site["answers"], site["verdicts"]) == (HOST, 2, 1, 1)
    assert cqa("status").stdout.splitlines()[-1].split()[:5] == [HOST, "2", "1", "0", "1"]


def test_export_goes_to_standard_output():
    assert "Où est la fougère ?" in cqa("export", "questions").stdout


def test_export_of_an_unknown_site_leaves_the_file_alone(tmp_path):
    (path := tmp_path / "kept.csv").write_text("kept")
    assert "Nothing is stored" in cqa("export", "questions", "--site", "none.example", "-o", path).stderr
    assert path.read_text() == "kept"


@pytest.mark.parametrize("name", ["verdicts.csv", "verdicts.jsonl"])
def test_exported_verdicts_can_be_imported_after_forgetting(store, tmp_path, name):
    cqa("export", "verdicts", "-o", tmp_path / name)
    cqa("forget", "--site", HOST, "--yes")
    assert store.hosts() == []
    assert cqa("import", tmp_path / name).exit_code == 0
    assert standing_verdicts(store, HOST) == {1: Judgement.SPAM}


@pytest.mark.parametrize("name", ["none.csv", "none.jsonl"])
def test_a_colleague_with_no_verdicts_does_not_spoil_the_pooling(store, tmp_path, name):
    cqa("export", "verdicts", "-o", tmp_path / "mine.csv")
    cqa("forget", "--site", HOST, "--yes")
    cqa("export", "verdicts", "-o", tmp_path / name)
    assert cqa("import", tmp_path / name, tmp_path / "mine.csv").exit_code == 0
    assert standing_verdicts(store, HOST) == {1: Judgement.SPAM}


def test_an_export_of_no_predictions_says_why():
    assert "cqa serve" in cqa("export", "predictions").stderr


def test_forget_asks_first(store):
    assert cqa("forget", "--site", HOST, "--user", 8, input="n\n").exit_code == 1
    assert store.rows("SELECT id FROM questions") == [(1,), (2,)]
    assert "questions: 1" in cqa("forget", "--site", HOST, "--user", 8, input="y\n").stdout
    assert store.rows("SELECT id FROM questions") == [(1,)]
