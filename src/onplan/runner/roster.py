"""Which workers are alive. DBOS does not notice a dead one, so each keeps a heartbeat in the shared database."""

from __future__ import annotations

import time
from contextlib import suppress

import sqlalchemy as sa

from onplan.core.errors import InputError
from onplan.core.text import line
from onplan.runner.job import PROTOCOL
from onplan.runner.member import Member
from onplan.runner.repository import Repository

_LEASE_SECONDS = 10
_PATIENCE = {"connect_timeout": 10}
_CREATE = """CREATE TABLE IF NOT EXISTS onplan_workers
    (executor TEXT PRIMARY KEY, queue TEXT, jobs INTEGER, repository TEXT, seen TIMESTAMPTZ)"""
_BEAT = """INSERT INTO onplan_workers VALUES (:executor, :queue, :jobs, :repository, now())
    ON CONFLICT (executor) DO UPDATE SET seen = now()"""
_LIVING = f"""SELECT executor, queue, jobs FROM onplan_workers
    WHERE repository = :repository AND seen > now() - interval '{_LEASE_SECONDS} seconds' ORDER BY executor"""
_LEAVE = "DELETE FROM onplan_workers WHERE executor = :executor OR seen < now() - interval '1 day'"


class Roster:
    def __init__(self, url: str, repository: Repository) -> None:
        address = _address(url)
        self.url = address.render_as_string(hide_password=False)
        self.repository = f"{_first_commit(repository)}-{PROTOCOL}"  # workers of another release are not ours
        self._database = sa.create_engine(address, pool_pre_ping=True, connect_args=_PATIENCE)
        self._last_known: list[Member] = []
        self._doubt_until = 0.0
        try:
            self._ensure_database(address)
            with self._database.begin() as connection:
                connection.execute(sa.text("SELECT pg_advisory_xact_lock(hashtext('onplan_workers'))"))
                connection.execute(sa.text(_CREATE))
        except sa.exc.DBAPIError as error:
            place = f"{address.host or 'localhost'}/{address.database or ''}"
            raise InputError(f"the database {line(place)} cannot be used: {line(str(error.orig), 300)}") from None

    def _ensure_database(self, address: sa.URL) -> None:
        """Makes it if it is missing and we may. Any other trouble shows at the next connection."""
        try:
            self._database.connect().close()
        except sa.exc.OperationalError:
            server = sa.create_engine(
                address.set(database="postgres"),
                isolation_level="AUTOCOMMIT",
                poolclass=sa.NullPool,
                connect_args=_PATIENCE,
            )
            with suppress(sa.exc.DBAPIError), server.connect() as connection:
                name = server.dialect.identifier_preparer.quote_identifier(address.database or "")
                connection.exec_driver_sql(f"CREATE DATABASE {name}")

    def beat(self, me: Member) -> None:
        self._run(_BEAT, **me._asdict())

    def leave(self, me: Member) -> None:
        self._run(_LEAVE, executor=me.executor)

    def living(self) -> list[Member]:
        """After an outage of the database, the workers get a whole lease to report again."""
        rows = self._run(_LIVING)
        if time.monotonic() >= self._doubt_until:
            self._last_known = rows
        return list(dict.fromkeys([*self._last_known, *rows]))

    def _run(self, statement: str, **values: object) -> list[Member]:
        try:
            with self._database.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                result = connection.execute(sa.text(statement), {"repository": self.repository, **values})
                return [Member(*row) for row in result] if result.returns_rows else []
        except sa.exc.OperationalError:
            self._doubt_until = time.monotonic() + _LEASE_SECONDS
            return []


def _address(url: str) -> sa.URL:
    refusal = InputError("--database-url must look like postgresql://USER@HOST:PORT/DATABASE")
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise refusal from None
    if address.get_backend_name() not in ("postgres", "postgresql") or not address.database:
        raise refusal
    return address.set(drivername="postgresql+psycopg")


def _first_commit(repository: Repository) -> str:
    """The same in every clone, and different for another project on the same database."""
    if repository.git("rev-parse", "--is-shallow-repository") == "true":
        raise InputError("a shallow clone cannot share a run; first run: git fetch --unshallow")
    for start in ("HEAD", "--remotes"):
        if roots := repository.ask("rev-list", "--first-parent", "--max-parents=0", start):
            return roots.split()[-1][:16]
    raise InputError("this repository has no commit yet, so it cannot share a run; commit or pull one")
