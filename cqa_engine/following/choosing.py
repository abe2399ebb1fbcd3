"""Starting, changing and stopping a follow. None of this calls the site: the server does."""

from dataclasses import replace

from cqa_engine.errors import CqaError
from cqa_engine.records import DAY
from cqa_engine.sources.platforms import PLATFORMS, locate, require_safe_for_key
from cqa_engine.store.database import Store
from cqa_engine.store.follows import Follow, follows, save_follow

# So that the queue has something in it at once.
HEAD_START = DAY


def start_following(
    store: Store,
    site: str,
    now: float,
    *,
    since: float | None = None,
    key: str | None = None,
    username: str | None = None,
    train: bool | None = None,
    api: str | None = None,
) -> str:
    """Returns the site's host. What is not given stays as it was, and an empty key removes the key."""
    if since is not None and since > now:
        raise CqaError("The date to backfill from is in the future.")
    place = locate(site, api)
    known = follows(store).get(place.host)
    if known:
        follow = known[0]
        # A bare host names the follow, and does not take a forum out of its subfolder.
        if place.address != follow.address and (api or (place.is_spelled_out and not PLATFORMS[place.platform].api)):
            follow = replace(follow, address=place.address, key=None)
    else:
        started = float(int(now - HEAD_START))
        follow = Follow(place.host, place.platform, place.address, None, None, started, started, True)
        train = PLATFORMS[place.platform].trained_on if train is None else train
    follow = replace(
        follow,
        active=True,
        since=follow.since if since is None else min(since, follow.since),
        key=follow.key if key is None else key or None,
        username=username or follow.username,
    )
    require_safe_for_key(follow.address, follow.key, follow.username)
    save_follow(store, follow, train=train)
    return follow.host


def stop_following(store: Store, site: str, *, train: bool | None = None) -> str:
    """Erases the key. What was gathered stays, and so does the position to resume from."""
    host = locate(site).host
    followed = follows(store)
    if host not in followed:
        others = ", ".join(name for name, (follow, _) in followed.items() if follow.active)
        raise CqaError(f"{host} is not followed." + (f" Followed sites: {others}." if others else ""))
    save_follow(store, replace(followed[host][0], active=False, key=None), train=train)
    return host
