"""`!command`: runs what the person typed, and shows its output as it comes."""

import re
import subprocess
import sys
from subprocess import DEVNULL, PIPE, STDOUT
from typing import NamedTuple

from atref._text import decode, harmless

# A command that never stops printing is ended here.
MAX_OUTPUT_BYTES = 20 << 20
_LONGEST_LINE = 1 << 16


class CommandResult(NamedTuple):
    """`status` is None if it did not run to its end."""

    output: bytes
    status: int | None


def run(command: str) -> CommandResult:
    output, status = bytearray(), None
    with subprocess.Popen(command, shell=True, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT) as process:
        assert process.stdout
        try:
            while len(output) < MAX_OUTPUT_BYTES and (line := process.stdout.readline(_LONGEST_LINE)):
                output += line
                sys.stdout.write(_as_it_would_look(decode(line).text))
                sys.stdout.flush()
            if len(output) < MAX_OUTPUT_BYTES:
                status = process.wait()
        except KeyboardInterrupt:
            # The terminal has sent it to the command too. What it printed so far is still wanted.
            pass
        finally:
            process.kill()
    if not output.endswith(b"\n") and output:
        print()
    return CommandResult(bytes(output), status)


def _as_it_would_look(line: str) -> str:
    """Without its colours, and with a progress bar in its last state. Any other control is made visible."""
    last_state = line.rstrip("\r\n").rpartition("\r")[2]
    return harmless(re.sub(r"\x1b\[[0-9;]*[mK]", "", last_state)) + ("\n" if line.endswith("\n") else "")


def transcript(command: str, output: bytes, ending: str) -> bytes:
    """The model is told what was run and how that ended."""
    lines = [f"$ {command}", *filter(None, [decode(output).text.rstrip("\r\n")]), f"[{ending}]"]
    return "\n".join(lines).encode(errors="replace")
