"""Every request gets an answer, however it is made."""

import json
import subprocess

from .driver import HOSTLINT

INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS = -32600, -32601, -32602
DOCUMENT = {"textDocument": {"uri": "file:///not/open.py"}}
START = {"line": 0, "character": 0}
REQUESTS = [
    ({"method": "initialize", "params": {"capabilities": 3}}, INVALID_PARAMS),
    ({"method": "initialize", "params": {"capabilities": {}}}, None),
    ({"method": "textDocument/hover"}, INVALID_PARAMS),
    ({"method": "textDocument/hover", "params": None}, INVALID_PARAMS),
    ({"method": "textDocument/hover", "params": DOCUMENT}, INVALID_PARAMS),
    (
        {"method": "textDocument/hover", "params": DOCUMENT | {"position": START | {"line": -1}}},
        INVALID_PARAMS,
    ),
    ({"method": "textDocument/codeAction", "params": [1]}, INVALID_PARAMS),
    ({"method": "textDocument/diagnostic", "params": {"textDocument": "a.py"}}, INVALID_PARAMS),
    ({"method": "no/such"}, NO_SUCH_METHOD),
    ({"method": ["textDocument/hover"]}, INVALID_REQUEST),
    ({}, INVALID_REQUEST),
    ({"method": "shutdown", "jsonrpc": "1.0"}, INVALID_REQUEST),
    (
        {"method": "textDocument/hover", "params": DOCUMENT | {"position": START, "jsonrpc": "2.0", "id": 1}},
        None,
    ),
    ({"method": "shutdown"}, None),
    ({"method": "textDocument/hover", "params": DOCUMENT | {"position": START}}, INVALID_REQUEST),
]


def send(server, body):
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def next_answer(server):
    while True:
        headers = dict(line.split(b": ") for line in iter(server.stdout.readline, b"\r\n"))
        message = json.loads(server.stdout.read(int(headers[b"Content-Length"])))
        if "method" not in message:
            return message


def test_each_request_is_answered_and_the_server_goes_on(project):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*HOSTLINT, "server"], cwd=project, **pipes) as server:
        for number, (request, code) in enumerate(REQUESTS):
            send(server, json.dumps({"jsonrpc": "2.0", "id": number} | request).encode())
            if code:  # what follows shows a missing answer at once, where waiting for it would hang
                send(server, b'{"jsonrpc": "2.0", "id": "next", "method": "no/such", "params": {}}')
            answer = next_answer(server)
            assert (answer["id"], answer.get("error", {}).get("code")) == (number, code)
            if code:
                assert next_answer(server)["id"] == "next"
            send(server, b'{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": 1}')
            send(server, b"not JSON")
        send(server, b'{"jsonrpc": "2.0", "method": "exit"}')
        assert server.wait() == 0
