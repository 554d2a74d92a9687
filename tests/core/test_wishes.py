"""What a person's message means for the plan, and which background jobs are waited for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onplan.core.waiting import will_end
from onplan.core.wishes import read_wish

LIMITS = """
Stop after this task. Do not start task 2.
Do task 1 only, then stop so that I can read it.
only task 1
Just do the first two tasks
just the next one please
stop
STOP!
Please stop after this one
ok stop here
Can you stop after phase 2?
Cancel the plan, we keep things as they are.
forget the plan
never mind
Let's pause here
Finish this task and stop
finish this one, then wait for me
Do task 3
now implement phase 2
Work on T014
do the next task
Do tasks 1-3
Go up to step 4
Carry out the plan until task 3
Carry out the plan with onplan, but only phase 1.
Carry out the plan but don't do task 4
Don't continue.
don't go any further
Do not start the next task
don’t touch the remaining tasks
Leave the rest for tomorrow
Skip the rest
That's enough for today
We're done for today, thanks
we can do the rest tomorrow
Check in with me after each task
Let me review before you continue
Do one task at a time and ask me
Hold off on the plan
Wait for my review
The plan is cancelled
Nothing else after this task
No more tasks after this one
This task is the last one for today
Make this the last task
Don't do anything after task 2
I only want task 1 done
I don't want you to continue
You don't need to do task 3
Task 2 is not needed yet
End your turn after this task
Once task 1 is finished, stop.
When you're done with this task, stop.
Stop when you're done with this task
Stop when task 2 is done, even if the tests fail
Only do task 1 and tell me if it works
Stop after this one if that's ok
Cancel the plan, I'll tell you if I need it
Stop once you're done with this
Stop until I say everything is fine
Only task 1, ok?
Only do `task 1`
I will do the rest myself
We can do the rest next week
Do task 2 and I'll do the rest
Continue with task 2
halt all work on the plan
quit working on the plan
let's do phase 1 first and see how it looks before we do the others
only the backend tasks please
Please limit yourself to section 1.
let's shelve this for now
Don't touch any code yet
do 1.1 and 1.2
just 1.3
do US-004
finish the rest of this task
do the rest except the release
continue but not the deploy
Go ahead with task 4 but nothing after it.
please don't do the deployment step
tasks 7 and 8 are out of scope now
Let's put this on hold
Nur Aufgabe 1, bitte
Hör nach dieser Aufgabe auf
Haz solo la tarea 1
Arrête après cette tâche
Сделай только задачу 1
Остановись после этой задачи
只做任务1
做完这个就停止
タスク1だけやって
""".strip().splitlines()

NO_LIMITS = """
Carry out the plan with onplan.
Carry on with the plan, and keep the changes small.
Implement the plan. Don't stop until every task is done.
Do not stop after each task
Never pause to ask me
Only stop when the whole plan is finished
Stop only if you are blocked
Stop when you're done
Stop if the tests fail
Only use the standard library
Just use tabs
Stop the dev server
stop using print for logging
Wait, use tabs
Start with task 1
Start at phase 2 and do the rest
Do task 1 and then keep going
Do task 3 first
Do all the tasks
Continue from task 3
Don't skip any task
Don't do task 1 only, do them all
Add a cancel button
The timer should pause when the tab is hidden
What does task 2 do?
Why did you stop after task 1?
Return the pairs, oldest first.
Work through it step by step
Go through task 1 to the end
Fix this one failing test
Take this into account
Run this command: `docker stop db`
Run tests after each task
Read-only mode is part of task 2
If the tests fail, stop
Stop and ask if you are unsure
not just task 1, all of them
do phases 1 through 6, the whole thing
there's only one task left, go for it
Use Python 3.11 only
We only support 2.1 and later
Just use version 1.2
Continue, but don't use regexes
Hör nicht auf
不要停止，继续
""".strip().splitlines()


@pytest.mark.parametrize("message", LIMITS)
def test_a_limit_is_heard(message):
    wish = read_wish(message)
    assert wish.limit and not wish.goes_on


@pytest.mark.parametrize("message", NO_LIMITS)
def test_other_words_are_no_limit(message):
    assert read_wish(message).limit == ""


@pytest.mark.parametrize(
    "message, goes_on",
    [
        ("continue", True),
        ("Looks good, carry on", True),
        ("Thanks. Now do the rest.", True),
        ("finish the remaining tasks", True),
        ("Carry out the plan with onplan.", True),
        ("Fix the typo in the footer.", False),
        ("Fix the plan, it has a typo", False),
        ("don't stop until everything is done", True),
        ("ok continue but use tabs", True),
        ("when I say so, continue", False),
        ("let me test it first, then you can continue", False),
        ("Should we continue?", False),
        ("Continue, but only with task 2", False),
    ],
)
def test_only_plain_words_lift_a_limit(message, goes_on):
    assert read_wish(message).goes_on == goes_on


def test_pasted_text_is_not_the_persons_word():
    assert not read_wish("It printed:\n```\nStop.\n```\n> stop here\nPlease mend that.").limit
    assert read_wish("x " * 100_000 + ". Stop after this task.").limit == "Stop after this task."


@given(st.text(max_size=300))
def test_any_message_is_read_and_a_limit_is_one_short_line(message):
    wish = read_wish(message)
    assert len(wish.limit.encode()) <= 300 and "\n" not in wish.limit
    assert not (wish.limit and wish.goes_on)


@pytest.mark.parametrize(
    "command, ends",
    [
        ("pytest tests/slow", True),
        ("cd api && npm test 2>&1 | tee test.log", True),
        ("timeout 900 cargo build --release > build.log 2>&1", True),
        ("make test; echo $?", True),
        ("git push && sleep 20 && gh pr checks 7 --watch", True),
        ("onplan done 1 -m 'a & b; c'", True),
        ("CI=1 uv run onplan done 1", True),
        ("./scripts/test.sh | tail -20 test-file.log", True),
        ("npm install", True),
        ("./scripts/serve.sh", False),
        ("npm run dev", False),
        ("npx jest --watch", False),
        ("npm run build && npm start", False),
        ("python train.py", False),
        ("onplan board", False),
        ("sleep 300", False),
        ("pytest; sleep 99999", False),
        ("pytest; tail -f app.log", False),
        ("pytest &", False),
    ],
)
def test_only_a_job_that_ends_is_waited_for(command, ends):
    assert will_end(command) == ends
