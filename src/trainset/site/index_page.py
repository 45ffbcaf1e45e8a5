"""Turns the index.html of dbt's docs site into one that holds its data and shows the reviews."""

import json
import re
from importlib.resources import files
from typing import Any

from trainset.errors import TrainsetError

# Regular expressions on dbt's bundled templates and script, and their replacements.
PATCHES = {
    r'<div ng-if="!model\.description">(This \{\{ model\.resource_type \}\} is not currently documented</div>)': (
        r'<div ng-if="!model.description && !model.trainset_review">\1'
        r'<div class="model-markdown trainset-review" trainset-review="model.trainset_review"></div>'
    ),
    r'<span marked="column\.description"></span>': (
        r'<span ng-if="!column.trainset_is_plain_text" marked="column.description"></span>'
        r'<span ng-if="column.trainset_is_plain_text">{{ column.description }}</span>'
    ),
    r"(\.highlight=function\((\w+)\)\{if\(!\w+\.query\|\|!\2\)return \w+\.trustAsHtml\()\2\)": (
        r"\1trainsetHighlight(\2))"
    ),
    r"""(\w+)\.replace\((new RegExp\(\w+,"gi"\)),'<span class="search-result-match">\$&</span>'\)""": (
        r"trainsetHighlight(\1,\2)"
    ),
}


def render_index(dbt_html: str, manifest: dict[str, Any], catalog: dict[str, Any]) -> str:
    html = dbt_html
    for pattern, replacement in PATCHES.items():
        html, match_count = re.subn(pattern, replacement, html)
        if not match_count:
            raise TrainsetError("trainset does not support the docs site of this dbt version. Install dbt-core 1.12.")
    # As `dbt docs generate --static` does, but a `</script>` in the data cannot end the page's script.
    placeholders = {
        f'"{name}.JSON INLINE DATA"': json.dumps(data).replace("<", "\\u003c")
        for name, data in {"MANIFEST": manifest, "CATALOG": catalog}.items()
    }
    html = re.sub("|".join(map(re.escape, placeholders)), lambda match: placeholders[match[0]], html)
    style, script = (files("trainset.site").joinpath(name).read_text("utf-8") for name in ("review.css", "review.js"))
    return f"{html}<style>\n{style}</style>\n<script>\n{script}</script>"
