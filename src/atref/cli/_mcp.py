"""`atref mcp`."""

import argparse
from dataclasses import replace
from typing import Any

from atref import UsageError
from atref.cli import _options
from atref.integrations._hosts.claude_rules import ClientRules
from atref.integrations._mcp import server

add_arguments = _options.add_adapter


def run(arguments: argparse.Namespace) -> int:
    if not arguments.root:
        raise UsageError("mcp needs --root DIR: a host may start it in any folder")
    rules = ClientRules()
    with _options.workspace(arguments, policy=rules.permits) as workspace:
        # What the person allowed for their own prompts is not thereby open to a model.
        allowed: dict[str, Any] = {"allow_files": arguments.allow_file or (), "allow_hosts": arguments.allow_host or ()}
        workspace.configure(replace(workspace.settings, **allowed))
        server(workspace, rules).run()
    return 0
