"""The issue's item on a Projects v2 board. Ids are found by name, kept, and found again when stale."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from onplan.core.planning import MODES
from onplan.github.client import Client
from onplan.github.errors import GitHubError, UnavailableError
from onplan.github.rest import Json

# With the options of those that are single-select. `Last active` is text, since a date field has no time.
FIELDS = {"Mode": MODES, "Recipe": (), "Last active": (), "Status": ("Todo", "In Progress", "Done")}

_FIELD = "... on ProjectV2FieldCommon {id name dataType} ... on ProjectV2SingleSelectField {options {id name}}"
_PROJECT = f"""query($owner: String!, $number: Int!, $after: String) {{
  repositoryOwner(login: $owner) {{ ... on ProjectV2Owner {{ projectV2(number: $number) {{
    id fields(first: 100, after: $after) {{ pageInfo {{hasNextPage endCursor}} nodes {{ {_FIELD} }} }} }} }} }} }}"""
_CREATE_FIELD = f"""mutation($input: CreateProjectV2FieldInput!) {{
  createProjectV2Field(input: $input) {{ projectV2Field {{ {_FIELD} }} }} }}"""
_ADD_ITEM = "mutation($input: AddProjectV2ItemByIdInput!) { addProjectV2ItemById(input: $input) { item {id} } }"


def update_item(client: Client, board: str, issue_node: str, values: Mapping[str, str], known: Json | None) -> Json:
    """Sets the values that have changed. `known` is what the last call returned."""
    if known and (known["board"], known["issue"]) == (board, issue_node):
        try:
            return _write(client, known, values)
        except UnavailableError:
            raise
        except GitHubError:
            pass  # a field, an option or the item was removed; look them up again
    return _write(client, _look_up(client, board, issue_node), values)


def _look_up(client: Client, board: str, issue_node: str) -> Json:
    pages = list(_project_pages(client, board))
    project = pages[0]["id"]
    present = {each["name"].casefold(): each for page in pages for each in page["fields"]["nodes"] if each}
    fields = {name: present.get(name.casefold()) or _create_field(client, project, name) for name in FIELDS}
    added = client.graphql(_ADD_ITEM, input={"projectId": project, "contentId": issue_node})
    item = added["addProjectV2ItemById"]["item"]["id"]
    return {"board": board, "issue": issue_node, "project": project, "item": item, "fields": fields, "written": {}}


def _project_pages(client: Client, board: str) -> Iterator[Json]:
    owner, number = board.split("/")
    page = {"hasNextPage": True, "endCursor": None}
    while page["hasNextPage"]:
        found = client.graphql(_PROJECT, owner=owner, number=int(number), after=page["endCursor"])
        project = (found["repositoryOwner"] or {}).get("projectV2")
        if not project:
            raise GitHubError("it is missing, or the token has no access to it")
        yield project
        page = project["fields"]["pageInfo"]


def _create_field(client: Client, project: str, name: str) -> Json:
    options = [{"name": each, "color": "GRAY", "description": ""} for each in FIELDS[name]]
    kind = {"dataType": "SINGLE_SELECT", "singleSelectOptions": options} if options else {"dataType": "TEXT"}
    made = client.graphql(_CREATE_FIELD, input={"projectId": project, "name": name, **kind})
    field: Json = made["createProjectV2Field"]["projectV2Field"]
    return field


def _write(client: Client, known: Json, values: Mapping[str, str]) -> Json:
    """A field with no fitting option is the team's own design, so it is left alone and named in `unfit`."""
    given = {name: _value(known["fields"][name], text) for name, text in values.items()}
    target = {"projectId": known["project"], "itemId": known["item"]}
    inputs = {
        f"v{n}": {**target, "fieldId": known["fields"][name]["id"], "value": value}
        for n, (name, value) in enumerate(given.items())
        if value and known["written"].get(name) != values[name]
    }
    if inputs:
        declared = ", ".join(f"${each}: UpdateProjectV2ItemFieldValueInput!" for each in inputs)
        calls = (f"{each}: updateProjectV2ItemFieldValue(input: ${each}) {{projectV2Item {{id}}}}" for each in inputs)
        client.graphql(f"mutation({declared}) {{ {' '.join(calls)} }}", **inputs)
    written = {name: values[name] for name, value in given.items() if value}
    return {**known, "written": written, "unfit": [name for name in values if name not in written]}


def _value(field: Json, text: str) -> dict[str, str] | None:
    if field["dataType"] == "TEXT":
        return {"text": text}
    if field["dataType"] == "DATE" and text[:4].isdecimal():
        return {"date": text[:10]}
    wanted = text.casefold().replace(" ", "")
    fitting = (each for each in field.get("options", ()) if wanted in each["name"].casefold().replace(" ", ""))
    option = min(fitting, key=lambda each: len(each["name"]), default=None)
    return {"singleSelectOptionId": option["id"]} if option else None
