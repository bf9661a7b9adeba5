"""An MCP server whose one tool has a form, and returns what was filled in."""

import json
import sys

_PLACE = {"type": "string", "enum": ["Leeds", "York"]}
_FORM = {"type": "object", "properties": {"place": _PLACE}, "required": ["place"]}


def _send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def serve() -> None:
    for message in map(json.loads, sys.stdin):
        id = message.get("id")
        match message.get("method"):
            case "initialize":
                agreed = {"protocolVersion": message["params"]["protocolVersion"]}
                about = {"name": "shop", "version": "1"}
                _send(id=id, result=agreed | {"capabilities": {"tools": {}}, "serverInfo": about})
            case "tools/list":
                tool = {"name": "ship", "description": "Ship", "inputSchema": {"type": "object"}}
                _send(id=id, result={"tools": [tool]})
            case "tools/call":  # the form's id carries the call's
                form = {"message": "Which warehouse?", "requestedSchema": _FORM}
                _send(id=json.dumps(id), method="elicitation/create", params=form)
            case None:
                said = {"type": "text", "text": str(message.get("result"))}
                _send(id=json.loads(id), result={"content": [said]})
            case _ if id is not None:
                _send(id=id, error={"code": -32601, "message": "No such method"})


if __name__ == "__main__":
    serve()
