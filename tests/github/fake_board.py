"""One Projects v2 board, `acme/1`, served by executing requests on GitHub's published schema."""

import itertools

import graphql

from tests.github.contract import graphql_schema


class FakeBoard:
    def __init__(self):
        self._ids = itertools.count(1)
        self.id, self.fields, self.items, self.has_scope = "PVT_1", [], {}, True
        self.add_field("Title", "TITLE")
        self.add_field("Status", "SINGLE_SELECT", ["Todo", "In Progress", "Done"])

    def add_field(self, name, kind, options=()):
        self.fields.append(
            {
                "__typename": "ProjectV2SingleSelectField" if options else "ProjectV2Field",
                "id": f"F_{next(self._ids)}",
                "name": name,
                "dataType": kind,
                "options": [{"id": f"O_{next(self._ids)}", "name": each} for each in options],
            }
        )
        return self.fields[-1]

    def remove_field(self, name):
        self.fields = [each for each in self.fields if each["name"] != name]

    def values(self, issue=1):
        item = self.items[f"I_{issue}"]
        return {each["name"]: item[each["id"]] for each in self.fields if each["id"] in item}

    def execute(self, body, violations):
        if not self.has_scope:
            return {"errors": [{"type": "INSUFFICIENT_SCOPES", "message": "Your token lacks scopes."}]}
        root = {
            "repositoryOwner": self._owner,
            "createProjectV2Field": self._create_field,
            "addProjectV2ItemById": self._add_item,
            "updateProjectV2ItemFieldValue": self._update,
        }
        result = graphql.graphql_sync(graphql_schema(), body["query"], root, variable_values=body["variables"])
        errors = result.errors or ()
        violations += [each.message for each in errors if not isinstance(each.original_error, LookupError)]
        listed = [{"type": "NOT_FOUND", "message": each.message} for each in errors]
        return {"data": result.data, **({"errors": listed} if listed else {})}

    def _owner(self, _, login):
        return {"__typename": "Organization", "projectV2": self._project} if login == "acme" else None

    def _project(self, _, number):
        if number != 1:
            raise LookupError(f"Could not resolve to a ProjectV2 with the number {number}.")
        return {"id": self.id, "fields": self._fields}

    def _fields(self, _, first, after=None, **_others):
        assert 1 <= first <= 100
        end = int(after or 0) + first
        page = {"hasNextPage": end < len(self.fields), "endCursor": str(end)}
        return {"nodes": self.fields[int(after or 0) : end], "pageInfo": page}

    def _create_field(self, _, input):
        options = [each["name"] for each in input.get("singleSelectOptions") or ()]
        assert bool(options) == (input["dataType"] == "SINGLE_SELECT")
        assert input["name"].lower() not in [each["name"].lower() for each in self.fields]
        return {"projectV2Field": self.add_field(input["name"], input["dataType"], options)}

    def _add_item(self, _, input):
        _only([vars(self)], input["projectId"])
        return {"item": self.items.setdefault(input["contentId"], {"id": f"PVTI_{next(self._ids)}"})}

    def _update(self, _, input):
        item, field = _only(self.items.values(), input["itemId"]), _only(self.fields, input["fieldId"])
        value = input["value"]
        item[field["id"]] = (
            _only(field["options"], value["singleSelectOptionId"])["name"] if field["options"] else value["text"]
        )
        return {"projectV2Item": item}


def _only(nodes, node_id):
    for node in nodes:
        if node["id"] == node_id:
            return node
    raise LookupError(f"Could not resolve to a node with the global id of '{node_id}'.")
