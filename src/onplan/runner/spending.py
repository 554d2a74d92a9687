"""What a run has cost: its agents and its reviewer."""

from __future__ import annotations

from onplan.core.proof import Reviews
from onplan.evidence.reviewer import LEAST_DOLLARS, Purse
from onplan.runner.job import Report


class Spending:
    def __init__(self, limit: float, earlier: Reviews) -> None:
        """`earlier` is what the plan's reviews had cost before this run."""
        self.purse = Purse(limit) if limit else None
        self.dollars, self.tokens, self._reviews = 0.0, 0, earlier

    def add_attempt(self, report: Report) -> None:
        self.dollars, self.tokens = self.dollars + report.cost, self.tokens + report.tokens
        if self.purse:
            self.purse.dollars -= report.cost

    def add_reviews(self, now: Reviews) -> None:
        """The reviewer has already paid from the purse."""
        self.dollars += now.dollars - self._reviews.dollars
        self.tokens += now.tokens - self._reviews.tokens
        self._reviews = now

    @property
    def is_at_limit(self) -> bool:
        return self.purse is not None and self.purse.dollars < LEAST_DOLLARS

    @property
    def text(self) -> str:
        """Nothing, where the host counts neither."""
        dollars = f"${self.dollars:.2f}" if self.dollars else ""
        tokens = f"{self.tokens:,} tokens" if self.tokens else ""
        return " and ".join(filter(None, [dollars, tokens]))
