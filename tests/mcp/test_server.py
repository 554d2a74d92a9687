import asyncio

from mcp import Client, StdioServerParameters

from tests.support import BIN, GOAL


def converse(app, conversation, **variables):
    async def connected():
        env = app.environment(**variables)
        server = StdioServerParameters(command=str(BIN / "onplan"), args=["mcp"], cwd=app.root, env=env)
        async with Client(server) as client:
            await conversation(client)

    asyncio.run(connected())


def test_the_sdks_client_completes_a_plan(app):
    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {"status", "next", "start", "done", "note", "pause", "resume"}
        assert all(tool.output_schema["properties"] for tool in tools)
        assert GOAL in (await client.read_resource("onplan://brief")).contents[0].text

        refusal = await client.call_tool("done", {"task": 1, "message": "Claimed."})
        assert refusal.is_error and "`sh checks/1.sh` exited 2" in refusal.content[0].text
        misnamed = await client.call_tool("done", {"task_id": "2", "message": "x"})
        assert misnamed.is_error and "no argument task_id" in misnamed.content[0].text
        while task := (await client.call_tool("next", {})).structured_content["next"]:
            await client.call_tool("start", {"task": task["id"]})
            await client.call_tool("note", {"message": "One file.", "type": "decision"})
            app.work(task["id"])
            assert not (await client.call_tool("done", {})).is_error
        assert (await client.call_tool("status", {})).structured_content["state"] == "complete"

    converse(app, conversation)
    assert {event["author"] for event in app.log("done")} == {"agent:anonymous"}


def test_a_call_that_the_hook_saw_binds_its_session_not_the_servers(app):
    async def conversation(client):
        app.before("mcp__onplan__start", "new", task="1")
        await client.call_tool("start", {"task": "1"})
        assert app.stop("new") and not app.stop("before-the-clear")
        app.before("mcp__onplan__pause", "new")
        await client.call_tool("pause", {"state": "blocked", "message": "No key."})
        assert not app.stop("new")
        app.run("park")
        assert (await client.call_tool("resume", {})).is_error

    converse(app, conversation, session="before-the-clear")


def test_a_number_that_could_mean_two_tasks_is_refused(scratch):
    scratch.write({"plan.md": "".join(f"- [ ] 1.{n} Make part {n}\n" for n in range(1, 11))}).run(
        "approve", "plan.md", "-y"
    )

    async def conversation(client):
        assert "1.1 or 1.10" in (await client.call_tool("start", {"task": 1.10})).content[0].text
        assert not (await client.call_tool("start", {"task": 1.2})).is_error

    converse(scratch, conversation)
