import pytest

import onplan
from onplan import WritebackRequiredError, enforce_writeback, writeback_required
from onplan.core.facts import Done, Started
from tests.support import plan_files


@pytest.fixture
def project(app):
    app.work(1)
    with app.project() as project:
        yield project


def test_the_error_names_the_task_and_what_is_missing():
    error = WritebackRequiredError("7", ["thought_record"])
    assert isinstance(error, Exception)
    assert (error.task_id, error.missing_fields) == ("7", ["thought_record"])
    assert str(error) == "Writeback required for task 7: missing thought_record"


def test_writeback_is_required_only_of_a_done_task_without_a_record(scratch):
    scratch.write(plan_files()).edit("task_plan.md", "out/1.txt\n- **Status:** pending", "x\n- **Status:** complete")
    scratch.run("approve", "task_plan.md", "--yes")
    with scratch.project() as project:
        assert [writeback_required(project, task) for task in ("1", "2", "unknown")] == [True, False, False]
        onplan.note(project, "Done by hand.", task="1")
        onplan.note(project, "Next up.", task="2")
        assert [writeback_required(project, task) for task in ("1", "2")] == [False, False]


def test_enforcing_passes_once_there_is_a_record(project):
    with pytest.raises(WritebackRequiredError) as raised:
        enforce_writeback(project, "1")
    assert (raised.value.task_id, raised.value.missing_fields) == ("1", ["thought_record"])
    onplan.note(project, "Use a file.", type="decision")
    assert [enforce_writeback(project, "1"), enforce_writeback(project, "1")] == [None, None]


@pytest.mark.parametrize("message", ["", " \n", "\u200b"])
def test_done_without_a_record_changes_nothing(app, project, message):
    before = app.read("task_plan.md")
    with pytest.raises(WritebackRequiredError):
        onplan.done(project, "1", message)
    assert (app.states()[0], app.read("task_plan.md")) == ("pending", before)


@pytest.mark.parametrize("kind", ["plan", "analysis", "decision", "reflection"])
def test_an_earlier_note_of_any_type_will_do(app, project, kind):
    onplan.start(project, "1")  # no other change of state needs a record
    onplan.note(project, "Something learned.", type=kind)
    onplan.done(project, "1")
    assert app.states()[0] == "done"


def test_the_ledger_itself_refuses_and_rolls_back(project):
    head = project.ledger.head()
    with pytest.raises(WritebackRequiredError), project.ledger:
        project.record("task_plan", Started(holder="s1"), "1")
        project.record("task_plan", Done(), "1")
    assert project.ledger.head() == head


def test_the_command_says_so(app):
    assert "Writeback required for task 1: missing thought_record" in app.run("done", "1", status=1)
