"""GitHub's published descriptions of its API, which the fake holds every request to."""

import json
import re
from functools import cache

import graphql
import jsonschema

from tests.rig.packages import npm_package


@cache
def graphql_schema():
    source = (npm_package("@octokit/graphql-schema") / "schema.graphql").read_text()
    return graphql.build_schema(source, assume_valid=True, no_location=True)


@cache
def _openapi():
    return json.loads((npm_package("@octokit/openapi") / "generated/api.github.com.json").read_bytes())


@cache
def _routes():
    """Those with the fewest variables first, so that a literal segment wins."""
    templates = sorted((each for each in _openapi()["paths"] if each.startswith("/repos/")), key=lambda t: t.count("{"))
    return [(re.compile(re.sub(r"\{[^}]+\}", "[^/]+", each)), _openapi()["paths"][each]) for each in templates]


def rest_faults(method, path, query, body):
    """How a request departs from the OpenAPI description."""
    found = (item.get(method.lower()) for pattern, item in _routes() if pattern.fullmatch(path))
    operation = next(filter(None, found), None)
    if not operation:
        return ["no such operation"]
    known = {each["name"]: each["schema"] for each in map(_resolved, operation.get("parameters", ()))}
    faults = [f"unknown parameter {name}" for name in query if name not in known]
    for name in query.keys() & known.keys():
        faults += _faults(int(query[name]) if query[name].isdecimal() else query[name], known[name])
    expected = operation.get("requestBody")
    if body is None:
        return faults + ["a body is required"] * bool(expected and expected.get("required"))
    if not expected:
        return [*faults, "it takes no body"]
    schema = _resolved(expected["content"]["application/json"]["schema"])
    fields = {name for each in (schema, *schema.get("oneOf", ())) for name in each.get("properties", ())}
    return faults + _faults(body, schema) + [f"unknown field {name}" for name in body if name not in fields]


def _faults(value, schema):
    validator = jsonschema.Draft4Validator({**schema, "components": _openapi()["components"]})
    return [error.message for error in validator.iter_errors(value)]


def _resolved(node):
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return _openapi()["components"][kind][name]
