"""What the benchmarks share: timing beside a peer, and a report that fails when a target is missed."""

import compileall
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

BIN = Path(sys.executable).parent


class Report:
    def __enter__(self):
        self.missed = 0
        # Installed packages, the peers among them, come compiled.
        compileall.compile_dir(Path(__file__).parent.parent / "src", quiet=1)
        return self

    def __exit__(self, error, *_):
        if not error and self.missed:
            sys.exit(f"{self.missed} missed")

    def at_most(self, name, value, target, detail=""):
        self._row(value <= target, name, value, f"at most {target}", detail)

    def at_least(self, name, value, target, detail=""):
        self._row(value >= target, name, value, f"at least {target}", detail)

    def _row(self, met, name, value, target, detail):
        self.missed += not met
        print(f"{'ok  ' if met else 'MISS'} {name}: {value:.2f} ({target}) {detail}", flush=True)


def p95(values):
    return sorted(values)[int(0.95 * (len(values) - 1))]


def timed(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def side_by_side(*functions, rounds=15):
    """The median seconds of each. They take turns, so that a slow moment hits them all."""
    for function in functions:
        function()
    return [median(times) for times in zip(*([timed(one) for one in functions] for _ in range(rounds)), strict=True)]


def command(*words, cwd=None, stdin=b"", env=None):
    env = {**os.environ, "XDG_CONFIG_HOME": str(BIN / "no-settings"), **(env or {})}
    return lambda: subprocess.run(words, cwd=cwd, input=stdin, env=env, check=True, capture_output=True).stdout


def peak_megabytes(*words, cwd=None):
    """The peak resident memory of a command, measured from a small parent that it cannot inherit much from."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(command(sys.executable, "-c", script, *words, cwd=cwd)()) / (2**20 if sys.platform == "darwin" else 1024)
