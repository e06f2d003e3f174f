"""A worker that consults no model: it fills in the reply's schema, the same way every time."""

import json
from typing import Any

from accord.domain.base import Json
from accord.domain.errors import Refused
from accord.domain.workers import Call, Completion, Usage, WorkerInfo

FILLER = "Mock reply: no model was consulted."


class MockWorker:
    def __init__(self) -> None:
        self.info = WorkerInfo(
            name="mock",
            kind="mock",
            model="mock",
            access="write",
            billing="free",
            endpoint="mock",
            concurrency=256,
            toolless=True,
            spares="never",
            placeholder=True,
            seeded=True,
        )

    async def check(self) -> None:
        """It needs nothing."""

    async def complete(self, call: Call) -> Completion:
        return Completion(json.dumps(fill(call.schema)), Usage(cost_usd=0.0))

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    async def close(self) -> None:
        """It holds nothing."""


def build(spec: str) -> MockWorker:
    if spec != "mock":
        raise Refused("The mock worker takes no model: write it as `mock`.")
    return MockWorker()


def fill(schema: Json, nth: int = 0) -> Any:
    """The dullest value that the schema allows. `nth` keeps the items of a list distinct."""
    if "enum" in schema:
        return schema["enum"][nth % len(schema["enum"])]
    if schema.get("anyOf") == [{"type": "string"}, {"type": "null"}]:
        return None  # such as a quotation, which would be struck as false
    if "anyOf" in schema:
        return fill(schema["anyOf"][0], nth)
    match schema.get("type"):
        case "object":
            return {name: fill(part, nth) for name, part in schema.get("properties", {}).items()}
        case "array":
            return [fill(schema.get("items", {}), index) for index in range(schema.get("minItems", 0))]
        case "string":
            text = f"({nth + 1}) {FILLER}" if nth else FILLER
            return text.ljust(schema.get("minLength", 0), ".")[: schema.get("maxLength")]
        case "integer" | "number":
            return _number(schema)
        case "boolean":
            return False
    return None


def _number(schema: Json) -> float:
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    if schema["type"] == "number" and low is not None and high is not None:
        return float(low + high) / 2
    if low is not None:
        return int(low + ("exclusiveMinimum" in schema)) if schema["type"] == "integer" else float(low + 1)
    return 0 if high is None else min(0, int(high) - 1)
