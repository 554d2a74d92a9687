"""The schemas of the tools' results."""

from pydantic import BaseModel, ConfigDict, Field


class _Result(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Assignment(_Result):
    id: str
    title: str
    state: str
    text: str
    checks: list[str] = Field(description="Commands that `done` will run")
    limits: str
    reopened: str = Field(description="Why the task was reopened, if it was")
    optional: bool


class Outcome(_Result):
    message: str
    plan: str
    state: str
    done: int
    total: int
    next: Assignment | None = Field(description="The task to work on now")
    limit: str = Field(description="How the person has limited the work; it comes first")
    awaits_review: bool = Field(description="End your turn: a second reader then reviews the work")
    last_word: list[str] = Field(description="How the plan ended, once it is complete")


class Flag(_Result):
    kind: str
    text: str
    explanation: str


class Owed(_Result):
    check: str
    test: str


class TaskStatus(_Result):
    id: str
    title: str
    state: str
    evidence: str | None = Field(description="verified, checked or unverified, once it is done")
    verified: bool
    flags: list[Flag]
    review: str | None


class Need(_Result):
    kind: str
    task: str
    text: str
    command: str


class Status(_Result):
    plan: str
    path: str
    state: str
    approved: bool
    next: str | None
    tasks: list[TaskStatus]
    needs: list[Need] = Field(description="What waits for a person")
    owed: list[Owed] = Field(description="Failures that keep the plan from completing")
    warnings: list[str]
