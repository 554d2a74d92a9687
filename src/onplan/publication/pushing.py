"""One pass that brings the issue up to date. It can be cut off anywhere and simply run again."""

from __future__ import annotations

from onplan.core.errors import RefusedError
from onplan.core.facts import Published
from onplan.core.progress import Progress
from onplan.core.text import some
from onplan.github import markup
from onplan.github.board import update_item
from onplan.github.client import Client
from onplan.github.entries import write_comments
from onplan.github.errors import GitHubError
from onplan.github.rest import Json, Repository, login_of, url_of
from onplan.project.outbox import Outbox
from onplan.project.project import Project
from onplan.publication import sync
from onplan.publication.creating import create_once
from onplan.publication.local import Local, Told
from onplan.publication.memos import BOARD_ITEMS
from onplan.publication.merging import Merge
from onplan.publication.remote import Remote
from onplan.publication.sub_issues import update_sub_issues
from onplan.publication.summary import timestamp

_LABEL, _TYPE = "planning", "Plan"
_ENDINGS = {"complete": "completed", "archived": "not_planned"}


class Push:
    """The caller holds the plan's sending lock."""

    def __init__(self, project: Project, progress: Progress, client: Client, newest: int) -> None:
        """`newest` is the last event that this pass is sure to reflect."""
        self._project, self._plan, self._newest = project, progress.id, newest
        self._place = dict(progress.published or {})
        self._repository = Repository(client, self._place["repo"])
        self._outbox, self._stamp = Outbox.load(project, progress.id), sync.last_stamp(project, progress.id)
        self._local = Local(project, progress, sending_after=self._outbox.sent)
        self._told = Told.load(project, progress.id, self._place["plan"])
        self._warnings: list[str] = []

    def run(self) -> list[str]:
        """Returns what fell short."""
        self._told.catch_up(self._local)
        self._told.save(self._project, self._plan)
        number = self._place.get("number") or self._open_issue()
        issue, merge = self._update_issue(number)
        self._told.owed, self._told.owed_facts = {}, []
        if merge.is_own_text:
            self._told.agree_on(merge.version, merge.head.revision)
        elif self._local.version:
            self._warnings.append(f"The issue holds a newer text of the plan; `onplan resume {number}` fetches it.")
        with self._project.ledger:
            self._told.save(self._project, self._plan)
            sent = max(self._newest, self._outbox.sent)
            self._outbox.replace(sent=sent, stamped=self._stamp).save(self._project, self._plan)
        self._update_extras(issue, merge)
        return self._warnings

    def _merge(self, remote: Remote) -> Merge:
        # A board shows the heartbeat by itself, which spares the body.
        active = 0 if self._place.get("board") else self._stamp or remote.head.active or self._place["since"]
        return Merge(self._local, self._told, remote, after=self._outbox.sent, active=active)

    def _open_issue(self) -> int:
        merge, name = self._merge(Remote({}, (), ())), self._place["plan"]
        issue = create_once(
            self._project,
            self._repository,
            name,
            lambda issue: markup.tag_of(issue.get("body"), "begin").get("plan") == name,
            title=markup.title(merge.version.plan.title or self._plan),
            body=merge.body,
            labels=[_LABEL],
            type=_TYPE,
        )
        self._label(issue, _LABEL, wanted=True)
        self._place |= {"number": issue["number"], "url": url_of(issue)}
        with self._project.ledger:
            is_current = sync.newest_update(self._project, self._plan) <= self._newest
            event = self._project.record(self._plan, Published(**self._place))
            self._newest = event.seq if is_current else self._newest
            if markup.with_plain_line_ends(issue.get("body")) == merge.body:
                self._told.agree_on(merge.version, merge.head.revision)
                self._told.save(self._project, self._plan)
        return int(issue["number"])

    def _update_issue(self, number: int) -> tuple[Json, Merge]:
        remote = self._fetch(number)
        merge = self._merge(remote)
        if merge.entries:
            self._post(number, merge)
            merge = self._merge(remote := self._fetch(number))  # another machine may have been as busy
            self._post(number, merge)
        if merge.body.strip() != markup.with_plain_line_ends(remote.issue.get("body")).strip():
            self._repository.update(number, body=merge.body)
        if "state" in self._told.owed_facts:  # otherwise it stays as people have set it
            self._label(remote.issue, "parked", wanted=merge.head.state == "parked")
            self._repository.set_ending(remote.issue, _ENDINGS.get(merge.head.state, ""))
        return remote.issue, merge

    def _fetch(self, number: int) -> Remote:
        remote = Remote.fetch(self._repository, number, self._told.logins)
        if remote.head.plan not in ("", self._told.issue):
            raise RefusedError(f"issue {number} now holds another plan, so it is left alone")
        return remote

    def _post(self, number: int, merge: Merge) -> None:
        for comment in write_comments(merge.entries):
            login = login_of(self._repository.comment(number, comment))
            if login not in self._told.logins:
                self._told.logins.append(login)
                self._told.save(self._project, self._plan)

    def _label(self, issue: Json, label: str, *, wanted: bool) -> None:
        if not self._repository.set_label(issue, label, wanted=wanted):
            verb = "add" if wanted else "remove"
            self._warnings.append(f"GitHub would not {verb} the label `{label}`; that takes triage access.")

    def _update_extras(self, issue: Json, merge: Merge) -> None:
        extras = {"board": self._update_board, "sub_issues": self._update_sub_issues}
        failures = []
        for name in filter(self._place.get, extras):
            try:
                extras[name](issue, merge)
            except GitHubError as error:
                error.args = (f"the issue is up to date, but not its {name.replace('_', '-')}: {error}",)
                failures.append(error)
        if failures:
            raise failures[0]

    def _update_sub_issues(self, issue: Json, merge: Merge) -> None:
        update_sub_issues(self._project, self._repository, issue["number"], merge)

    def _update_board(self, issue: Json, merge: Merge) -> None:
        head = merge.head
        is_under_way = head.state == "open" and set(merge.states.values()) - {"pending"}
        values = {
            "Mode": head.mode,
            "Recipe": head.recipe,
            "Last active": timestamp(self._stamp or self._place["since"]),
            "Status": "Done" if head.state in _ENDINGS else "In Progress" if is_under_way else "Todo",
        }
        client, board = self._repository.client, self._place["board"]
        known = update_item(client, board, issue["node_id"], values, BOARD_ITEMS.get(self._project, self._plan))
        # A field that did not fit is looked up again next time, in case someone has mended it.
        BOARD_ITEMS.set(self._project, None if known["unfit"] else known, self._plan)
        if unfit := [f"{name} ({values[name]})" for name in known["unfit"]]:
            self._warnings.append(f"The board has no option for {some(unfit)}; add it there.")
