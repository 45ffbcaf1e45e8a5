"""Runs a `trainset` command in a project's directory and prints its seconds. As for models, dbt's start-up is left out.

`load MODEL` stands for `trainset.load`, which has no command.
"""

import os
import sys
import time
from contextlib import contextmanager

from trainset import loading, warehouse
from trainset.cli import main

connect, starting = warehouse.connect, []


@contextmanager
def timed_connect(*arguments):
    began = time.perf_counter()
    with connect(*arguments) as connection:
        starting.append(time.perf_counter() - began)
        yield connection


warehouse.connect = timed_connect
directory, *arguments = sys.argv[1:]
os.chdir(directory)
began = time.perf_counter()
if arguments[0] == "load":
    loading.load(arguments[1])
else:
    main(arguments, standalone_mode=False)
print(time.perf_counter() - began - sum(starting))
