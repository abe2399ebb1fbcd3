"""The command only records choices: no server runs here, so no site is called."""

import json
import stat

import pytest
from click.testing import CliRunner

from cqa_engine.store.follows import follows
from cqa_server.cli import main


def follow(*arguments, typed=None):
    return CliRunner().invoke(main, ["follow", *arguments], input=typed)


def listed():
    return {each["host"]: each for each in json.loads(follow("--json").stdout)["follows"]}


def test_following_listing_and_stopping(home):
    assert "No site is followed" in follow().stdout
    assert "Following travel.stackexchange.com" in follow("https://Travel.StackExchange.com/questions/1/x").stdout
    follow("example.org/forum/t/a-topic/12", "--since", "2020-01-31")
    assert "example.org: Not checked yet. Backfilling from 2020-01-31. No key. Trained on." in follow().stdout
    assert "Stack Exchange" in listed()["travel.stackexchange.com"]["attribution"]
    follow("example.org", "--stop")
    assert list(listed()) == ["travel.stackexchange.com"]


def test_stack_exchange_is_trained_on_only_by_choice_and_the_choice_stays(home):
    def trained(*arguments):
        follow("superuser.com", *arguments)
        return listed()["superuser.com"]["trained_on"]

    assert [trained(), trained("--train"), trained(), trained("--no-train")] == [False, True, True, False]


def test_a_key_is_kept_private_and_never_follows_a_change_of_address(store):
    result = follow("example.org/forum", "--key", "--json", typed="s3cret\n")
    assert "s3cret" not in result.output + repr(follows(store))
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o600
    follow("example.org", "--no-train")
    kept, _ = follows(store)["example.org"]
    assert (kept.address, kept.key) == ("https://example.org/forum", "s3cret")
    follow("example.org/other")
    assert not listed()["example.org"]["has_key"]


@pytest.mark.parametrize(
    ("arguments", "typed", "message"),
    [
        (["stackoverflow"], None, "not a site's address"),
        (["ftp://example.org"], None, "not a web address"),
        (["example.org:port"], None, "not a web address"),
        (["example.org", "--stop"], None, "not followed"),
        (["example.org", "--since", "2999-01-01"], None, "in the future"),
        (["http://example.org", "--key"], "s3cret\n", "unencrypted"),
        (["example.org", "--key"], "s3cret é\n", "not an API key"),
        (["example.org", "--key"], "", "No key was given"),
        (["--train"], None, "Name the SITE"),
    ],
)
def test_a_bad_choice_is_explained_and_changes_nothing(store, arguments, typed, message):
    result = follow(*arguments, typed=typed)
    assert result.exit_code != 0
    assert message in result.stderr
    assert "s3cret" not in result.output
    assert store.hosts() == []
