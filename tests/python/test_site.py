import csv
import html
import json
import os
import re
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from xml.etree import ElementTree

import pytest
import yaml

from trainset.errors import TrainsetError
from trainset.layout import read_layout
from trainset.package import PACKAGE
from trainset.site.output import SIGNATURE, write_site
from trainset.site.review import build_review
from trainset.site.sections.columns import group_by_prefix

MARKUP_VALUES = ["<script>", "{{ 6 * 7 }}", "</script><img src=x>", "[a](b) | *c* `d` _e_ &lt;"]
ROWS = [
    {
        "id": n,
        "cutoff_at": datetime(2024, 1, 1) + timedelta(weeks=n % 2),
        "split": "train" if n < 300 else "test",
        "y": int(n % 4 == 0),
        "signal": n % 4 if n % 5 else 0,
        "moving": n / 10,
        "<i>steady</i>": n % 5 * 1e6,
        "category": MARKUP_VALUES[n % 4],
        "city": MARKUP_VALUES[n % 3],
    }
    for n in range(400)
]
MEANING = "Calendar days (UTC) with a *big* order of the type </script><img src=x>, &lt; or {{ 6 * 7 }}."
COLUMNS = f"""{{{{ trainset.describe_columns(
    ref('shop_training_set'), label='y', id=['id', 'cutoff_at'], feature='city',
    descriptions={{'signal': '{MEANING}'}}, windows={{'y': '28d'}}
) }}}}"""
DISTRIBUTION = "{{ trainset.compare_distributions(ref('shop_training_set'), ref('shop_training_set'), ['category']) }}"


def parse_rows(review):
    rows = re.findall("<tr.*?</tr>", review.html, re.DOTALL)
    return [[html.unescape(cell) for cell in re.findall("<t[dh].*?>(.*?)</t[dh]>", row, re.DOTALL)] for row in rows]


def get_row(review, first_cell, offset=0):
    rows = parse_rows(review)
    return rows[[row[0] for row in rows].index(first_cell) + offset]


def get_plot_texts(review, title):
    path = re.search(f'<img src="([^"]*)" alt="{title}"', review.html)[1]
    return [element.text for element in ElementTree.fromstring(review.plots[path]).iterfind("{*}text")]


def create_review(db, rows):
    db.load("shop_training_set", rows)
    db.build("shop_training_set_columns", COLUMNS)
    return build_review(db.warehouse, read_layout(db.warehouse, "shop_training_set"))


def test_review_shows_sizes_balance_profiles_and_plots(db, monkeypatch):
    monkeypatch.setattr("trainset.site.sections.drift.SAMPLE_ROWS", 200)
    db.load("shop_training_set", ROWS)
    db.build("shop_distribution", DISTRIBUTION)
    db.load("shop_funnel", [{"step": 1, "rule": "no_user", "description": "It has no user.", "rows": 1234}])
    db.load("shop_period_curve", [{"period_days": days, "return_rate": 1 / days} for days in range(1, 30)])
    db.load("shop_period_choice", [{"method": "elbow", "period_days": 5, "is_chosen": True, "note": ""}])
    db.load("shop_diagram", [{"line_number": 2, "line": "└─< orders"}, {"line_number": 1, "line": "customers"}])
    review = create_review(db, ROWS)
    assert "<pre>customers\n└─&lt; orders</pre>" in review.html
    assert get_row(review, "train") == ["train", "300", "75.0%", "25.0%"]
    assert get_row(review, "2024-01-08") == ["2024-01-08", "200", "100.0%", "0.0%"]
    assert get_row(review, "no_user") + get_row(review, "no_user", 1) == ["no_user", "1,234", "It has no user."]
    assert get_row(review, "signal") == ["signal", "0.0%", "4", "1.2", "0", "1", "3"]
    assert get_row(review, "signal", 1) == [MEANING]
    assert get_row(review, "city", 1)[0].startswith("Most common: <script> (134)")
    assert get_row(review, "elbow") == ["elbow", "5", "no", "yes"]
    assert {"used for the labels: 28 days", "suggested by elbow: 5 days"} <= set(get_plot_texts(review, "Return rate"))
    assert get_plot_texts(review, "Feature importance")[0] == "signal"
    assert get_plot_texts(review, "Drift")[0] == "moving" and "city" in get_plot_texts(review, "Drift")
    assert set(MARKUP_VALUES) <= set(get_plot_texts(review, "category"))
    assert "by chance" in review.html and not re.search("<script|<i>|src=x>", review.html)


def test_review_of_a_time_split_orders_grades_and_explains_drift(db):
    shares = {"0": 0.6, "10": 0.2, "2": 0.15, "1": 0.05}
    common = {"dimension": "label", "stability_index": 0.0, "training_share": 0.25}
    db.load("shop_distribution", [common | {"value": value, "log_share": share} for value, share in shares.items()])
    times = [datetime(2024, 1, 1) + timedelta(days=row["id"] // 100) for row in ROWS]
    review = create_review(
        db, [row | {"y": [0, 10, 2, 1][row["id"] % 4], "cutoff_at": times[row["id"]]} for row in ROWS]
    )
    assert get_plot_texts(review, "label")[:4] == ["0", "1", "2", "10"]
    assert get_row(review, "split")[2:] == ["y = 0", "y = 1", "y = 2", "y = 10"]
    assert "split by time" in review.html and "by chance" not in review.html


def test_label_shares_add_up_with_many_classes(db):
    review = create_review(db, [row | {"y": f"class {row['id'] % 10}"} for row in ROWS])
    assert get_row(review, "train")[2:] == ["10.0%"] * 8 + ["20.0%"]


def test_review_handles_a_numeric_label_and_an_empty_set(db):
    rows = [row | {"y": row["id"], "cutoff_at": datetime(1970, 1, 1) + timedelta(minutes=row["id"])} for row in ROWS]
    review = create_review(db, rows)
    assert get_row(review, "1970-01-01")[1:] == ["400", "200"]
    db.rewrite("shop_training_set", "select * from {} limit 0")
    assert "<b>0</b> rows" in build_review(db.warehouse, review.layout).html


def test_group_by_prefix_splits_large_families():
    counts, crosses = ([f"{stem}_{days}d" for days in range(20)] for stem in ("query_count", "query_x_item_rate"))
    names = ["age", "events_7d", *counts, "query", "query_terms", *crosses, "events_30d", "_a", "_b"]
    families = group_by_prefix(names)
    assert families["events"] == ["events_7d", "events_30d"]
    assert (families["query_count"], families["query_x_item_rate"]) == (counts, crosses)
    assert sorted(name for members in families.values() for name in members) == sorted(names)


@pytest.mark.only("duckdb")
def test_every_seed_column_is_described():
    seeds = [seed for path in PACKAGE.glob("seeds/*.yml") for seed in yaml.safe_load(path.read_text())["seeds"]]
    described = {seed["name"]: [c["name"] for c in seed["columns"] if c["description"]] for seed in seeds}
    assert described == {p.stem: next(csv.reader(p.read_text().splitlines())) for p in PACKAGE.glob("seeds/*.csv")}


def read_files(directory):
    return {
        p.relative_to(directory).as_posix(): p.read_text() for p in directory.rglob("*.*") if p.name != "index.html"
    }


@pytest.mark.only("duckdb")
def test_write_site_replaces_only_its_own_files(tmp_path):
    (tmp_path / "plots").mkdir()
    (tmp_path / "plots" / "mine_1.svg").write_text("mine")
    (tmp_path / "logo.svg").write_text("logo")
    write_site(tmp_path, "", {"plots/a_1.svg": "1", "plots/a_2.svg": "2"}, {"logo.svg": b"logo", "a b.txt": b"a"})
    write_site(tmp_path, "", {"plots/a_1.svg": "3"}, {})
    expected = {"plots/mine_1.svg": "mine", "logo.svg": "logo", "plots/a_1.svg": "3"}
    assert read_files(tmp_path) == expected
    for plots, assets in [({"plots/mine_1.svg": "4"}, {}), ({}, {"logo.svg": b"4"})]:
        with pytest.raises(TrainsetError, match="not from `trainset docs`"):
            write_site(tmp_path, "", plots, assets)
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(TrainsetError, match=r"index\.html exists"):
        write_site(tmp_path, "", {}, {})
    assert read_files(tmp_path) == expected and (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.only("duckdb")
def test_write_site_replaces_a_site_of_version_0_1_0(tmp_path):
    (tmp_path / "plots").mkdir()
    for name in ("a_1", "a_2", "mine_1"):
        (tmp_path / "plots" / f"{name}.svg").write_text("old")
    (tmp_path / "index.html").write_text(f"![A](plots/a_1.svg) ![B](plots/a_2.svg)<style>\n</style>\n{SIGNATURE}\n")
    write_site(tmp_path, "", {"plots/a_1.svg": "new"}, {})
    assert read_files(tmp_path) == {"plots/a_1.svg": "new", "plots/mine_1.svg": "old"}


@pytest.fixture(scope="module")
def site(new_project):
    """The site of a user's own project, after `trainset baseline`."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    models = {
        "shop_training_set": "select * from {{ target.schema }}.raw_shop",
        "shop_training_set_columns": COLUMNS,
        "shop_scoring_set": "select * from {{ target.schema }}.raw_shop where id < 10",
        "shop_distribution": DISTRIBUTION,
    }
    files = {f"models/{name}.sql": sql for name, sql in models.items()}
    documented = {"name": "shop_training_set", "columns": [{"name": "moving", "description": "From **YAML**."}]}
    project = new_project(files=files | {"models/_shop.yml": yaml.safe_dump({"models": [documented]})})
    project.load("raw_shop", ROWS)
    project.dbt("run")
    for arguments in (["baseline", "shop_training_set"], ["docs"]):
        output = subprocess.check_output([sys.executable, "-m", "trainset", *arguments], cwd=project.path, text=True)
    index = project.path / "target" / "site" / "index.html"
    assert re.search(r"shop_training_set +400 rows +4 features +300 train, 100 test", output)
    assert index.as_uri() in output
    return index


def evaluate_in_browser(index, route, expression, action="", width=1280):
    """Opens the site in Chromium, runs the script `action`, and returns the value of `expression`."""
    page = index.with_name("under_test.html")
    page.write_text(f"""{index.read_text()}<script>
        const selectAll = (selector) => [...document.querySelectorAll(selector)];
        setTimeout(() => {{ {action} }}, 1500);
        setTimeout(() => {{ document.body.dataset.result = JSON.stringify({expression}); }}, 3000);
    </script>""")
    disabled = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", *(f"--disable-{name}" for name in disabled), "--virtual-time-budget=4000"]
    flags += [f"--user-data-dir={index.parent / 'browser'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = ["chromium", *flags, f"--window-size={width},900", "--dump-dom", f"{page.as_uri()}#!/{route}"]
    dom = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL, timeout=180)
    return json.loads(html.unescape(re.search('<body[^>]* data-result="([^"]*)"', dom)[1]))


@pytest.mark.slow
@pytest.mark.parametrize("width", [1024, 1280])
def test_review_page_is_readable_and_shows_data_as_text(site, width):
    expression = """{
        text: document.body.innerText,
        plotWidths: selectAll('img').filter(image => image.closest('.app-content')).map(image => image.naturalWidth),
        meaningWidths: selectAll('.features .note td').map(cell => cell.offsetWidth),
        overflows: selectAll('.scrollable').map(box => box.scrollWidth - box.clientWidth),
        rightEdge: document.querySelector('.trainset-review').getBoundingClientRect().right,
    }"""
    page = evaluate_in_browser(site, "model/model.scratch.shop_training_set", expression, width=width)
    text = page["text"]
    assert page["plotWidths"] == [720] * 4
    assert min(page["meaningWidths"]) > 550 and not any(page["overflows"]) and page["rightEdge"] <= width
    assert text.count(MEANING) == 2 and "&#" not in text  # in the review, and in a collapsed row of dbt's columns
    assert all(f"{value} (100)" in text for value in sorted(MARKUP_VALUES)[:3]) and "<i>steady</i>" in text
    assert "last trainset baseline" in text and "log loss" in text
    assert "not currently documented" not in text and "trainset_" not in text


@pytest.mark.slow
def test_load_uses_the_given_categories(site):
    script = """if True:
        import trainset
        rows = trainset.load("shop_scoring_set", like="shop_training_set", categories={"city": ["x", "<script>"]})
        print(rows["all"].features["city"].to_pylist()[:4])
    """
    output = subprocess.check_output([sys.executable, "-c", script], cwd=site.parents[2], text=True)
    assert output.strip() == "[1, None, None, 1]"


@pytest.mark.slow
def test_scoring_set_has_the_descriptions_of_its_training_set(site):
    expand_columns = "selectAll('tr.column-row').forEach(row => row.click())"
    expression = "[document.body.innerText, selectAll('.app-content img').length]"
    text, image_count = evaluate_in_browser(site, "model/model.scratch.shop_scoring_set", expression, expand_columns)
    assert f"Description\n{MEANING}" in text and "The rows to score" in text and not image_count


@pytest.mark.slow
def test_search_finds_no_private_macro_and_shows_data_as_text(site):
    def search(query):
        action = f"""const [box] = selectAll('#search'); box.value = '{query}';
            ['focus', 'input'].forEach(type => box.dispatchEvent(new Event(type)));"""
        expression = "selectAll('.search-result').map(result => result.innerText)"
        return evaluate_in_browser(site, "overview", expression, action)

    assert any("shop_training_set" in result and "<i>steady</i>" in result for result in search("steady"))
    names = [result.split()[0] for result in search("describe")]
    assert "trainset.describe_columns" in names and not any(re.search(r"^_|\._|__", name) for name in names)
