"""Which sites are followed, and how far each has got."""

from dataclasses import astuple, dataclass, field, fields

from cqa_engine.following.budget import Budget
from cqa_engine.store.database import Store


@dataclass(frozen=True)
class Follow:
    """What the user chose."""

    host: str
    platform: str
    address: str  # Of the API.
    key: str | None = field(repr=False)
    username: str | None
    started: float  # New posts are gathered from here on.
    since: float  # Backfill reaches back to here.
    active: bool

    @property
    def api(self) -> str:
        """Requests with a key have a quota of their own."""
        return f"{self.address} with a key" if self.key else self.address


@dataclass(frozen=True)
class Standing:
    """How a follow is going."""

    position: str | None = None  # JSON, which only the site's feed reads.
    backfilled: float | None = None  # Backfill has finished back to here.
    checked_at: float | None = None
    failures: int = 0  # In a row.
    retry_at: float = 0
    problem: str | None = None


_SETTINGS = [each.name for each in fields(Follow)][1:]
_STANDING = [each.name for each in fields(Standing)]
_SITE = "(SELECT id FROM sites WHERE host = ?)"


def follows(store: Store) -> dict[str, tuple[Follow, Standing]]:
    """By host, stopped ones too."""
    columns = ", ".join(["host", *_SETTINGS, *_STANDING])
    rows = store.rows(f"SELECT {columns} FROM follows JOIN sites ON sites.id = site ORDER BY host")
    split = 1 + len(_SETTINGS)
    return {row[0]: (Follow(*row[:split]), Standing(*row[split:])) for row in rows}


def save_follow(store: Store, follow: Follow, *, train: bool | None) -> None:
    """A train of None leaves the site's switch as it is. A follow that was failing is tried again at once."""
    if follow.key:
        for path in store.path.parent.glob(f"{store.path.name}*"):
            path.chmod(0o600)
    store.db.execute("PRAGMA secure_delete = ON")  # A removed key must not linger in the file.
    with store.writing() as connection:
        connection.execute("INSERT OR IGNORE INTO sites (host) VALUES (?)", [follow.host])
        connection.execute(
            f"""INSERT INTO follows (site, {", ".join(_SETTINGS)}) VALUES ({_SITE}{", ?" * len(_SETTINGS)})
                ON CONFLICT DO UPDATE SET failures = 0, retry_at = 0, problem = NULL,
                {", ".join(f"{name} = excluded.{name}" for name in _SETTINGS)}""",
            astuple(follow),
        )
        if train is not None:
            connection.execute("UPDATE sites SET train_on_followed = ? WHERE host = ?", [train, follow.host])


def save_standing(store: Store, host: str, standing: Standing) -> None:
    with store.writing() as connection:
        changes = ", ".join(f"{name} = ?" for name in _STANDING)
        connection.execute(f"UPDATE follows SET {changes} WHERE site = {_SITE}", [*astuple(standing), host])


def load_budget(store: Store, api: str) -> Budget:
    rows = store.rows("SELECT ready_at, remaining, maximum FROM follow_budgets WHERE api = ?", [api])
    return Budget(*rows[0]) if rows else Budget()


def save_budget(store: Store, api: str, budget: Budget) -> None:
    with store.writing() as connection:
        connection.execute("INSERT OR REPLACE INTO follow_budgets VALUES (?, ?, ?, ?)", [api, *astuple(budget)])


def drop_shorter_coverage(store: Store, site: int, since: float, until: float) -> None:
    """Each poll lengthens one period, which would otherwise leave a row a minute."""
    with store.writing() as connection:
        connection.execute("DELETE FROM coverage WHERE site = ? AND since = ? AND until < ?", [site, since, until])
