"""Draws docs/picker.png from the files that `picker.py --save` wrote."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

runs = [json.loads(Path(name).read_text()) for name in sys.argv[1:]]
figure, (panels,) = plt.subplots(1, len(runs), figsize=(4.5 * len(runs), 3), sharey=True, squeeze=False)
for panel, run in zip(panels, runs, strict=True):
    for engine, times in run["times"].items():
        panel.ecdf(times, label=engine, linewidth=2.5 if engine == "atref" else 1.2)
    panel.axhline(0.95, color="grey", linestyle=":", linewidth=1)
    panel.set(title=f"{run['files']:,} files", xscale="log", xlabel="ms per keystroke (dotted: p95)")
    panel.spines[["top", "right"]].set_visible(False)
panels[0].set_ylabel("share of keystrokes")
panels[0].legend(frameon=False, loc="lower right")
figure.savefig(Path(__file__).parent.parent / "docs/picker.png", dpi=110, bbox_inches="tight")
