import pytest
from click.testing import CliRunner

from cqa_server.cli import main
from tests.support.dumps import SITE, synthetic_tables, write_tables
from tests.support.shared import SHARED, needs_shared
from tests.support.stores import imported


def cqa_import(*arguments):
    return CliRunner().invoke(main, ["import", *map(str, arguments)])


def test_the_summary_is_the_output_and_progress_is_not(home, tmp_path):
    tables = synthetic_tables(40)
    latest = max(row.get("ClosedDate", row["CreationDate"]) for rows in tables.values() for row in rows)[:10]
    result = cqa_import(write_tables(tmp_path / SITE, tables))
    assert result.stdout == f"{SITE}: 40 questions (40 new) and {len(tables['Posts']) - 40} answers, as of {latest}.\n"
    assert "Reading" in result.stderr


def test_options_choose_the_site_the_period_and_the_tag(store, tmp_path):
    tables = synthetic_tables(40)
    cqa_import(write_tables(tmp_path / "x", tables), "--site", "b.org", "--since", "2020-06-01", "--tag", "soil")
    chosen = [p["Id"] for p in tables["Posts"] if p["CreationDate"] > "2020-06" and "<soil>" in p.get("Tags", "")]
    assert store.rows("SELECT host, questions.id FROM sites, questions") == [("b.org", post) for post in chosen]


def test_a_missing_path_is_one_line(home, tmp_path):
    result = cqa_import(tmp_path / "gone.7z")
    assert (result.exit_code, result.output) == (1, f"Error: {tmp_path / 'gone.7z'} does not exist.\n")


@needs_shared
@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("exports/2019-posts-all-columns.csv", "460 questions"),
        ("exports/2020-questions-joined-users.csv", "a score of 12 or more"),
        ("exports/2021-questions-reputation-no-body.csv", "is a selection"),
        ("exports/2022-id-tags-score-closed.csv", "lacks the columns Title and CreationDate"),
        ("exports/2025-questions-title-body-tags.csv", "lacks the column CreationDate"),
        ("history/datascience.meta.stackexchange.com.7z", "257 questions"),
        ("history/ask.cyberinfrastructure.org.tar.xz", "179 questions"),
    ],
)
def test_real_files(home, path, said):
    assert said in cqa_import(SHARED / path, "--site", "a.org").output


@needs_shared
def test_a_real_join_dates_questions_and_not_their_askers():
    questions = imported(SHARED / "exports/2020-questions-joined-users.csv", site="a.org")["questions"]
    assert {row[1]: row[2] for row in questions}[57842756] == 1567952435


@needs_shared
def test_two_real_editions_import_in_either_order():
    editions = [SHARED / "history" / name for name in ("beer-2016-12.7z", "beer.stackexchange.com.7z")]
    assert imported(*editions, site="a.org") == imported(*editions[::-1], site="a.org")
