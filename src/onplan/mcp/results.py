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


class Outcome(_Result):
    message: str
    plan: str
    state: str
    done: int
    total: int
    next: Assignment | None = Field(description="The task to work on now")


class TaskStatus(_Result):
    id: str
    title: str
    state: str
    verified: bool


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
    warnings: list[str]
