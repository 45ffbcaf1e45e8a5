"""Halves the start-up time of each dbt command that the tests run, by caching its Jinja and JSON schemas on disk.

Python imports this module at start-up in every process that has its directory on PYTHONPATH. A cache key is the whole
source text, so an edited macro is never read from the cache. PYTEST_DONT_REWRITE
"""

import gc
import hashlib
import marshal
import os
import pickle
import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import jinja2
import mashumaro.jsonschema

VERSIONS = "-".join(version(name) for name in ("dbt-core", "dbt-common", "dbt-adapters", "jinja2"))
CACHE_DIRECTORY = Path(sys.prefix, "cache", f"{sys.implementation.cache_tag}-{VERSIONS}")

compile_template, parse_template = jinja2.Environment.compile, jinja2.Environment.parse
build_json_schema = mashumaro.jsonschema.build_json_schema


def read_or_compute(key, compute_bytes):
    file = CACHE_DIRECTORY / hashlib.sha256(repr(key).encode()).hexdigest()
    if file.exists():
        return file.read_bytes()
    content = compute_bytes()
    temporary_file = file.with_suffix(f".{os.urandom(8).hex()}")
    temporary_file.write_bytes(content)
    temporary_file.replace(file)
    return content


def is_cached(environment, source):
    """sqlfluff has Jinja environments of its own, whose settings are not in the key."""
    return isinstance(source, str) and type(environment).__module__ == "dbt_common.clients.jinja"


def compile_with_cache(environment, source, *arguments, **options):
    if arguments or options or not is_cached(environment, source):
        return compile_template(environment, source, *arguments, **options)
    key = "compile", type(environment).__name__, environment.undefined.__name__, source
    return marshal.loads(read_or_compute(key, lambda: marshal.dumps(compile_template(environment, source))))


def parse_with_cache(environment, source, *arguments, **options):
    if arguments or options or not is_cached(environment, source):
        return parse_template(environment, source, *arguments, **options)
    content = read_or_compute(
        ("parse", source), lambda: pickle.dumps(parse_template(environment, source).set_environment(None))
    )
    return pickle.loads(content)


def build_json_schema_with_cache(cls):
    key = "schema", cls.__module__, cls.__qualname__
    content = read_or_compute(key, lambda: pickle.dumps(build_json_schema(cls).to_dict()))
    return SimpleNamespace(to_dict=lambda: pickle.loads(content))


CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
jinja2.Environment.compile, jinja2.Environment.parse = compile_with_cache, parse_with_cache
mashumaro.jsonschema.build_json_schema = build_json_schema_with_cache
gc.set_threshold(200_000)
