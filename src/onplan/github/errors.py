"""Why a call to GitHub failed, and whether waiting can help."""

from __future__ import annotations

from onplan.core.errors import RefusedError


class GitHubError(RefusedError):
    """GitHub says no, and will until a person changes something."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class MovedError(GitHubError):
    """The issue was transferred. Its number here now means nothing, and nobody has chosen its new repository."""

    def __init__(self, repo: str, number: int) -> None:
        super().__init__(f"the issue was transferred to {repo}#{number}")
        self.repo, self.number = repo, number
        self.remedy = f"to go on there, a person runs: onplan publish --repo {repo}"


class UnavailableError(GitHubError):
    """Waiting can clear it."""


class UncertainError(UnavailableError):
    """The request may have taken effect. Look before sending it again."""


class RateLimitError(UnavailableError):
    def __init__(self, message: str, seconds: float) -> None:
        """`seconds` is how long GitHub asks us to wait, or 0 if it does not say."""
        super().__init__(message)
        self.seconds = seconds
