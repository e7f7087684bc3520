"""Answers requests from mdbook-kernel-support, one JSON object a line each way."""

import importlib
import json
import os
import sys
import tempfile
import traceback
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

# Frameworks print as they load, from C++ too, so the replies need a channel of their own.
_replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(2, 1)

# A worker is killed when it is done, so its temporary files go where the caller removes them.
tempfile.tempdir = os.path.dirname(__file__)


def require(*modules: str) -> None:
    """Imports the modules. If they or what they need are not installed, says so and ends."""
    for module in modules:
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            _send({"missing_module": error.name or module})
            os._exit(1)


def serve(*calls: Callable[..., Any]) -> None:
    """Runs the named call for each request, until the input ends."""
    by_name = {call.__name__: call for call in calls}
    for line in sys.stdin.buffer:
        name, arguments = json.loads(line)
        try:
            reply = {"ok": by_name[name](**arguments)}
        except Exception as error:  # noqa: BLE001 - the caller reports it
            reply = {"error": describe(error)}
        _send(reply)
    # Tearing a framework down takes long and achieves nothing.
    os._exit(0)


def describe(error: BaseException) -> str:
    """The exception as Python prints it, without the stack."""
    return "".join(traceback.format_exception_only(type(error), error)).strip()


def _send(reply: Json) -> None:
    _replies.write(json.dumps(reply) + "\n")
    _replies.flush()
