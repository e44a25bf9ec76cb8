"""Says which setting would help when a command fails over something that the sandbox keeps from it."""

import os
import re
import socket
from collections.abc import Iterator
from pathlib import Path

from sparetime.sandbox import variables
from sparetime.sandbox.network import local_ports
from sparetime.sandbox.view import CLOSED, Access, View

_MOST = 3
_REFUSED = re.compile(r"refused|could not connect|couldn't connect|can't connect|\.s\.PGSQL\.", re.IGNORECASE)


def hints(view: View, output: str) -> list[str]:
    """`output` is what the command printed."""
    return [*_variables(view, output), *_ports(view, output), *_paths(view, output)][:_MOST]


def _variables(view: View, output: str) -> Iterator[str]:
    bounds = view.bounds
    withheld = bounds.env.keys() - variables.passed(bounds, bounds.env)
    for name in sorted(withheld.intersection(re.findall(r"\w+", output))):
        if not variables.is_never_passed(bounds, name):
            yield f"Tasks do not get {name}, as it looks secret. Add it to pass_env in config.toml."


def _ports(view: View, output: str) -> Iterator[str]:
    bounds = view.bounds
    lines = " ".join(filter(_REFUSED.search, output.splitlines()))
    named = {int(port) for port in re.findall(r"(?i)(?::|port[ =]|PGSQL\.)(\d{4,5})\b", lines)}
    for port in sorted(named - {*local_ports(bounds), *bounds.server_ports})[:_MOST]:
        if _is_taken(port):
            yield f"Tasks do not reach your port {port}. To open it, add it to local_ports in sparetime.toml."


def _is_taken(port: int) -> bool:
    """Found by trying to take it, which the service does not notice."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OverflowError:
        return False
    except OSError:
        return True
    return False


def _paths(view: View, output: str) -> Iterator[str]:
    for name in dict.fromkeys(re.findall(r"(?<![\w.:/])(?:/[\w.@+-]+){2,}", output)):
        rule = view.rule_at(path := Path(os.path.normpath(name)))
        is_closed = rule.closed and rule.reason == CLOSED and not view.leads_to_opening(path)
        if is_closed and os.path.exists(path) and not _has_own(view, path):
            yield f"Tasks do not see your {path}. To show it, add it to readable in config.toml."


def _has_own(view: View, path: Path) -> bool:
    rule = view.rule_at(path)
    return rule.access is Access.OWN and os.path.lexists(view.own_folder(rule) / path.relative_to(rule.path))
