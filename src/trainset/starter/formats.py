"""Finds the format settings under which `read_input` reads a file's text columns as numbers or times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trainset.starter.inputs import FORMAT_CHOICES
from trainset.starter.questions import ask_question
from trainset.warehouse import Warehouse

PLACEHOLDERS = ("?", "-", "--", ".", "missing", "unknown", "inf", "-inf", "infinity")
PLACEHOLDERS_OF_SPREADSHEETS = ("#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!")
MAX_STRAY_VALUES, MIN_PARSED_VALUES = 3, 20
DEFAULT_NULLS = ("NA", "NULL", "\\N")
UNITS = "$€£¥₹%"
# The values that each setting could affect. They only save trials: `read_input` decides what parses.
AFFECTED_PATTERNS = {"date_order": r"^ *\d\d?[-/. ]\w+[-/. ]\d", "decimal_mark": r"^[^:/]*\d[,. '’\xa0]\d[^:/]*$"}


@dataclass
class FormatDetector:
    """`relation` holds the unconverted rows of the file `path`. The detector adds to `format` and `notes`."""

    warehouse: Warehouse
    path: str
    relation: str
    format: dict[str, Any]
    notes: list[str]

    def detect_kinds(self, columns: Sequence[str], null_words: Sequence[str], is_csv: bool) -> dict[str, str]:
        kinds = self._fetch_kinds(columns, {})
        surveys = {name: self._fetch_survey(name) for name in columns if kinds[name] == "category"}
        missing = {name: [word for word in survey["words"] if word in null_words] for name, survey in surveys.items()}
        if "nulls" not in self.format and any(missing.values()):
            listed = ", ".join(f"{words[0]} in {name}" for name, words in missing.items() if words)
            self.notes.append(f"read as missing: {listed}. To keep such words, pass --format nulls=")

        default_nulls = [*DEFAULT_NULLS, *(word for words in missing.values() for word in words)]
        numeric = {name: survey for name, survey in surveys.items() if survey["digit_share"] >= 0.5}
        for name, survey in numeric.items():
            placeholders = [
                word
                for word in survey["words"]
                if is_csv and word.strip().lower() in PLACEHOLDERS + PLACEHOLDERS_OF_SPREADSHEETS
            ]
            nulls = ([] if "nulls" in self.format else default_nulls) + placeholders if placeholders else []
            settings = {
                key: list(dict.fromkeys([*self.format.get(key, []), *values]))
                for key, values in {"nulls": nulls, "units": survey["units"]}.items()
                if values
            }
            variants = [{}, *({key: choice} for key in survey["settings"] for choice in FORMAT_CHOICES[key])]
            if settings and any(self._fetch_kinds([name], settings | other)[name] != "category" for other in variants):
                self.format |= settings
                kinds |= self._fetch_kinds([name], {})

        for key in (key for key in FORMAT_CHOICES if key not in self.format):
            unparsed = [name for name in numeric if key in numeric[name]["settings"] and kinds[name] == "category"]
            parsed = [name for name in columns if key == "decimal_mark" and kinds[name] == "number"]
            kinds |= self._choose_setting(key, unparsed, parsed) if unparsed else {}
        return kinds

    def find_stray_values(self, column: str, null_words: Sequence[str]) -> list[str]:
        """The few values that keep a column of categories from being numbers or times, if there are such."""
        nulls = ", ".join(map(self.warehouse.literal, ["", *null_words, *self.format.get("nulls", [])]))
        (row,) = self.warehouse.rows(f"""
            select
                count(parsed) as parsed_count,
                (list(value order by value) filter (parsed is null))[:{MAX_STRAY_VALUES + 1}] as strays
            from (
                select value, coalesce(try_cast(value as double), epoch(try_cast(value as date))) as parsed
                from (select distinct cast({self.warehouse.quote(column)} as varchar) as value from {self.relation})
            )
            where trim(value) not in ({nulls})
        """)
        strays = list(row["strays"] or [])
        return strays if row["parsed_count"] >= MIN_PARSED_VALUES and len(strays) <= MAX_STRAY_VALUES else []

    def _fetch_kinds(self, columns: Sequence[str], settings: Mapping[str, Any]) -> dict[str, str]:
        warehouse, format = self.warehouse, self.format | dict(settings)
        warehouse.context["var"] = {"table_format": format}.get
        nulls = ", ".join(map(warehouse.literal, ["", *format.get("nulls", [])]))
        values = [
            f"case when cast({name} as varchar) not in ({nulls}) then cast({name} as varchar) end as {name}"
            for name in map(warehouse.quote, columns)
        ]
        rows = f"select {', '.join(values)} from {self.relation}"
        return dict(warehouse.macros.companion_fetch_text_kinds("table", rows, list(columns)))

    def _fetch_survey(self, column: str) -> dict[str, Any]:
        """Of the distinct values: the share that start as a number, the short words, units and relevant settings."""
        warehouse = self.warehouse
        settings = ", ".join(
            f"case when bool_or(regexp_matches(value, {warehouse.literal(pattern)})) then '{key}' end"
            for key, pattern in AFFECTED_PATTERNS.items()
        )
        (survey,) = warehouse.rows(f"""
            select
                coalesce(avg(regexp_matches(value, '^[-+({UNITS} .]*[0-9]')::int), 0) as digit_share,
                list(value order by value) filter (regexp_full_match(value, '#.{{1,7}}|[^0-9]{{1,8}}')) as words,
                list_sort(list(distinct regexp_extract(value, '[{UNITS}]'))) as units,
                [{settings}] as settings
            from (select distinct cast({warehouse.quote(column)} as varchar) as value from {self.relation})
            where trim(value) <> ''
        """)
        return survey | {key: list(filter(None, survey[key] or [])) for key in ("words", "units", "settings")}

    def _choose_setting(self, key: str, unparsed: list[str], parsed: list[str]) -> dict[str, str]:
        """Sets the choice that reads the most `unparsed` columns and still reads the `parsed`. Returns their kinds."""
        gains: dict[str, dict[str, str]] = {}
        for choice in FORMAT_CHOICES[key]:
            kinds = self._fetch_kinds(unparsed, {key: choice})
            gain = {name: kind for name, kind in kinds.items() if kind != "category"}
            if gain and "category" not in self._fetch_kinds(parsed, {key: choice}).values():
                gains[choice] = gain
        best = [choice for choice, gain in gains.items() if len(gain) == max(map(len, gains.values()))]
        if len(best) > 1:
            name = next(iter(gains[best[0]]))
            value = self.warehouse.quote(name)
            (row,) = self.warehouse.rows(f"select max({value}) as example from {self.relation} where {value} < ':'")
            question = f"{self.path} has '{row['example']}' in {name}, which is ambiguous. What is its {key}?"
            best = [ask_question(question, {choice: f"--format {key}={choice}" for choice in best})]
        self.format |= {key: best[0]} if best else {}
        return gains[best[0]] if best else {}
