"""Runs one peer function and prints its seconds."""

import importlib
import sys
import time
from pathlib import Path

module, name = sys.argv[1].split(":")
function = getattr(importlib.import_module(f"benchmarks.peers.{module}"), name)
start = time.perf_counter()
function(Path(sys.argv[2]), Path(sys.argv[3]))
print(time.perf_counter() - start)
