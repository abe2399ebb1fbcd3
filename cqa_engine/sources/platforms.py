"""The platforms that can be followed, and telling which one a site is on."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from cqa_engine.errors import BadInputError
from cqa_engine.sources.addresses import forum_base, host_of, is_loopback, is_network_host

STACK_EXCHANGE, DISCOURSE = "stackexchange", "discourse"


class Platform(NamedTuple):
    api: str | None  # Where one API serves all of its sites.
    trained_on: bool  # Unless the user says otherwise.
    attribution: str | None = None
    attribution_url: str | None = None


PLATFORMS = {
    # Its terms restrict automated gathering for training models, and require that it be named as the source.
    STACK_EXCHANGE: Platform(
        "https://api.stackexchange.com/2.3",
        trained_on=False,
        attribution="Posts from the Stack Exchange Network, licensed CC BY-SA",
        attribution_url="https://stackexchange.com/",
    ),
    DISCOURSE: Platform(None, trained_on=True),
}


class Place(NamedTuple):
    host: str
    platform: str
    address: str  # Of the API.
    is_spelled_out: bool  # The user gave more than a host.


def locate(site: str, api: str | None = None) -> Place:
    """From a host, or the address of any of the site's pages."""
    site = site.strip()
    url = site if "://" in site else f"https://{site}"
    host = host_of(url)
    if not (re.fullmatch(r"[\w-]+(\.[\w-]+)+", host) or is_loopback(url)):
        raise BadInputError(f"{site!r} is not a site's address, such as travel.stackexchange.com.")
    if api:
        host_of(api)
        api = api.rstrip("/")
    if is_network_host(host):
        return Place(host.removeprefix("www."), STACK_EXCHANGE, api or PLATFORMS[STACK_EXCHANGE].api or "", False)
    return Place(host, DISCOURSE, api or forum_base(url), site.lower() != host)


def require_safe_for_key(address: str, key: str | None, username: str | None) -> None:
    if key and not re.fullmatch(r"[!-~]{1,500}", key):
        raise BadInputError("That is not an API key: it has spaces or unusual characters.")
    if username and not re.fullmatch(r"[!-~]{1,100}", username):
        raise BadInputError("The user name must be in ASCII, without spaces.")
    if key and urlsplit(address).scheme != "https" and not is_loopback(address):
        raise BadInputError(f"A key would travel to {address} unencrypted. Follow the site's https:// address.")
