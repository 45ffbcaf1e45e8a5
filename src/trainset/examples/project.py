"""Writes documented examples as the files of a dbt project."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from trainset.examples.pages import MACRO, get_table_sql, list_examples

REF = re.compile(r"""ref\(['"](\w+)['"]\)""")
MACRO_NAME = re.compile(r"{%-? macro (\w+)")


@dataclass
class ExampleProject:
    files: dict[str, str] = field(default_factory=dict)
    # For each page, the models of its examples, without those of its input tables.
    model_names: dict[str, list[str]] = field(default_factory=dict)
    # Pages share the model of an input table whose name and SQL are the same.
    input_names: dict[tuple[str, str], str] = field(default_factory=dict)

    def add_page(self, page: str, text: str, prefix: str = "") -> None:
        """`prefix` keeps the page's names apart from those of other pages."""
        for macro_name in set(MACRO_NAME.findall(text)):
            if f"macros/{macro_name}.sql" in self.files:
                text = re.sub(rf"""(?<![\w.'"]){macro_name}\b(?!=)""", prefix + macro_name, text)
        latest_names: dict[str, str] = {}

        def resolve_refs(sql: str) -> str:
            for name in REF.findall(sql):
                if name not in latest_names:
                    table_sql = resolve_refs(get_table_sql(text, name))
                    latest_names[name] = self.input_names.setdefault((name, table_sql), prefix + name)
                    self.files[f"models/{latest_names[name]}.sql"] = table_sql
            return REF.sub(lambda match: f"ref('{latest_names[match[1]]}')", sql)

        self.model_names[page] = []
        for index, example in enumerate(list_examples(text)):
            sql = resolve_refs(example.sql)
            for macro in MACRO.findall(example.macros):
                self.files[f"macros/{MACRO_NAME.findall(macro)[0]}.sql"] = resolve_refs(macro)
            # A page may define a name twice.
            name = prefix + (f"{example.name}_{index}" if example.name in latest_names else example.name)
            self.files[f"models/{name}.sql"], latest_names[example.name] = sql, name
            self.model_names[page].append(name)


def build_example_project(pages: Mapping[str, str]) -> ExampleProject:
    project = ExampleProject()
    for index, (page, text) in enumerate(pages.items()):
        project.add_page(page, text, f"page{index}_")
    return project
