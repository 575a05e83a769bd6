"""Runs every benchmark, each in a process of its own: `python -m benchmarks [NAME...]`."""

import subprocess
import sys

NAMES = [
    *("bots", "accuracy", "service", "interfaces", "operations"),
    *("slots", "values", "intents", "suggest", "doubt"),
    *("readings", "meetings", "phoenix", "solver"),
]

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
