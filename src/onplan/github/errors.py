"""Why a call to GitHub failed, and whether waiting can help."""

from __future__ import annotations

from onplan.core.errors import RefusedError


class GitHubError(RefusedError):
    """GitHub says no, and will until a person changes something."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class UnavailableError(GitHubError):
    """Waiting can clear it."""


class UncertainError(UnavailableError):
    """The request may have taken effect. Look before sending it again."""


class RateLimitError(UnavailableError):
    def __init__(self, message: str, seconds: float) -> None:
        """`seconds` is how long GitHub asks us to wait, or 0 if it does not say."""
        super().__init__(message)
        self.seconds = seconds
