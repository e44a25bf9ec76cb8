"""The start of a fake `claude`. A test appends what it should do, using these names."""

import json
import os
import sys
import time

HOME = os.environ["HOME"]
RESUMED = "--resume" in sys.argv
PROBING = "--no-session-persistence" in sys.argv

with open(f"{HOME}/starts", "a+") as log:
    log.write(json.dumps({"at": time.time(), "argv": sys.argv[1:]}) + "\n")
    log.seek(0)
    START = len(log.readlines())  # 1 for the first start


def emit(type, **fields):
    print(json.dumps({"type": type, "session_id": "stub", "uuid": os.urandom(8).hex(), **fields}), flush=True)


def prompt(**replies):
    """Answers control requests, with `replies` by their subtype, until a prompt comes. Exits if none does."""
    for line in sys.stdin:
        frame = json.loads(line)
        if frame["type"] == "user":
            return frame["message"]["content"]
        if frame["type"] == "control_request":
            reply = replies.get(frame["request"]["subtype"], {})
            reply = (
                {"subtype": "error", "error": reply}
                if isinstance(reply, str)
                else {"subtype": "success", "response": reply}
            )
            emit("control_response", response={"request_id": frame["request_id"], **reply})
    sys.exit(0)


def init(**fields):
    emit("system", subtype="init", **{"model": "claude-sonnet", "apiKeySource": "none", **fields})


def reply(text="working", **fields):
    emit("assistant", message={"model": "stub", "content": [{"type": "text", "text": text}]}, **fields)


def limits(**info):
    emit("rate_limit_event", rate_limit_info=info)


def result(text="finished", **fields):
    usual = {"subtype": "success", "is_error": False, "duration_ms": 1, "duration_api_ms": 1, "num_turns": 1}
    emit("result", result=text, **(usual | fields))


def succeed(text="finished"):
    prompt()
    init()
    reply(text)
    result(text)


def hang():
    time.sleep(600)
