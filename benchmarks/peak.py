"""Runs a command, then prints its peak memory in megabytes.

A process starts with its parent's peak as its own, so the runner, which holds the data, cannot be that parent.
"""

import resource
import subprocess
import sys

status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
