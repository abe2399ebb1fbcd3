"""Queries about a list of ids. It goes in as one parameter, since SQLite limits how many a query may have."""

import json
from collections.abc import Iterable
from typing import Any

from cqa_engine.store.database import Store

LISTED = "(SELECT value FROM json_each(:ids))"


def rows_for(store: Store, sql: str, site: int | None, ids: Iterable[Any]) -> list[Any]:
    """Run a query in which :site is the site and LISTED is the ids."""
    return store.rows(sql, {"site": site, "ids": json.dumps(list(ids))})
