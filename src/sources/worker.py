"""Answers requests from mdbook-kernel-support, one JSON object a line each way."""

import importlib
import itertools
import json
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

MAX_REASON = 200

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


class UnbuiltError(Exception):
    """A probe's call cannot be made with some dtypes, which says nothing about the kernel."""


def failure(error: BaseException | str) -> Json:
    """The result of a probe that raised `error`. Its text is only ever shown, never judged."""
    return {"failed": str(error).strip().partition("\n")[0][:MAX_REASON]}


def serve(*calls: Callable[..., Any]) -> None:
    """Runs the named call for each request, until the input ends."""
    if sys.platform == "linux":
        _go_on_in_children()
    by_name = {call.__name__: call for call in calls}
    # What was meant for a child that has died may still be waiting.
    for line in itertools.dropwhile(
        lambda line: not line.startswith(b'["start"'), sys.stdin.buffer
    ):
        name, arguments = json.loads(line)
        try:
            reply = {"ok": by_name[name](**arguments)}
        except Exception as error:  # noqa: BLE001 - the caller reports it
            reply = {"error": describe(error)}
        _send(reply)
    # Tearing a framework down takes long and achieves nothing.
    os._exit(0)


def _go_on_in_children() -> None:
    """Returns in a child, and in a new one after each crash, which spares importing again."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code == 0:
            os._exit(0)
        _send({"ended": signal.strsignal(-code) if code < 0 else f"exit status: {code}"})


def describe(error: BaseException) -> str:
    """The exception as Python prints it, without the stack."""
    return "".join(traceback.format_exception_only(type(error), error)).strip()


def _send(reply: Json) -> None:
    _replies.write(json.dumps(reply) + "\n")
    _replies.flush()
