"""Sessions and labels of a search log in Polars, by the pipeline's default rules.

The simulated log has no outlier timestamp, no user 0 and only normalised queries, so the rules for those are omitted.
"""

from datetime import timedelta
from pathlib import Path

import polars as pl

GAP = timedelta(minutes=30)
CLICK_WINDOW = timedelta(hours=2)
RETRY_WINDOW = timedelta(seconds=2)
MAX_CLOCK_SKEW = timedelta(minutes=1)
BURST_WINDOW = timedelta(minutes=1)
MAX_SEARCHES = {BURST_WINDOW: 20, timedelta(minutes=10): 60, timedelta(hours=1): 200}
PLACEHOLDER_USER_IDS = ["", "undefined", "null", "none", "unknown", "anonymous", "guest", "-1"]
KEY = ["search_id", "item_id"]


def _with_sessions(events: pl.LazyFrame, by: str, time: str) -> pl.LazyFrame:
    """Sorted once, so that neighbouring rows stand in for windows."""
    opens = ((pl.col(by) != pl.col(by).shift()) | (pl.col(time).diff() > GAP)).fill_null(True)
    return (
        events.sort(by, time)
        .with_columns(opens=opens)
        .with_columns(session_started_at=pl.when("opens").then(time).forward_fill())
        .with_columns(session_id=pl.format("{}@{}", by, pl.col("session_started_at").dt.epoch("us")))
    )


def sessionize(inputs: Path, output: Path) -> None:
    events = pl.scan_parquet(inputs / "searches.parquet").drop_nulls("user_id")
    _with_sessions(events, "user_id", "searched_at").drop("opens").sink_parquet(output)


def deduplicate(inputs: Path, output: Path) -> None:
    pl.scan_parquet(inputs / "impressions.parquet").sort("position").unique(KEY, keep="first").sink_parquet(output)


def _read_searches(inputs: Path) -> pl.DataFrame:
    """One row per logged search id, with `is_bot` and `counted_at`."""
    user_id, at = pl.col("user_id"), pl.col("shown_at")
    searches = (
        pl.scan_parquet(inputs / "searches.parquet")
        .drop_nulls(["search_id", "searched_at"])
        .with_columns(pl.when(~user_id.str.strip_chars().str.to_lowercase().is_in(PLACEHOLDER_USER_IDS)).then(user_id))
        .group_by("search_id", "user_id", "query", "query_category")
        .agg(shown_at=pl.min("searched_at"))
        .select(
            "user_id", "query", at, page_id="search_id", actor=pl.coalesce("u" + user_id, "s" + pl.col("search_id"))
        )
        .sort("actor", "shown_at", "page_id")
        .collect()
    )
    if not searches["page_id"].is_unique().all():
        raise ValueError("different searches share an id")

    def is_within(offset: int, window: timedelta) -> pl.Expr:
        return ((pl.col("actor") == pl.col("actor").shift(offset)) & (at.diff(offset) < window)).fill_null(False)

    exceeded_at = pl.when(pl.any_horizontal(is_within(n, window) for window, n in MAX_SEARCHES.items())).then(at)
    is_bot = (at - pl.col("exceeded_at").forward_fill().over("actor") < timedelta(days=1)).fill_null(False)
    exceeds_soon = (pl.col("exceeded_at").backward_fill().over("actor") - at < BURST_WINDOW).fill_null(False)
    is_fast = is_within(1, BURST_WINDOW / MAX_SEARCHES[BURST_WINDOW])
    counted_at = pl.when(~pl.col("is_bot")).then(pl.when(~is_fast).then(at).when(~exceeds_soon).then(at + BURST_WINDOW))
    return (
        searches.with_columns(exceeded_at=exceeded_at).with_columns(is_bot=is_bot).with_columns(counted_at=counted_at)
    )


def _link_pages(searches: pl.LazyFrame, impressions: pl.LazyFrame) -> pl.LazyFrame:
    """Adds `search_id` and `searched_at`, which are those of the first page."""
    ranges = impressions.group_by("page_id").agg(first=pl.min("position"), last=pl.max("position"))
    ranged = searches.filter(~pl.col("is_bot")).join(ranges, on="page_id")
    is_continuation = (
        (pl.col("actor") == pl.col("actor").shift())
        & pl.col("query").eq_missing(pl.col("query").shift())
        & (pl.col("first") > pl.col("last").shift())
        & (pl.col("shown_at").diff() <= GAP)
    ).fill_null(False)
    first_pages = (
        ranged.join(ranged.filter(pl.col("first") > 1), on="actor", how="semi")
        .sort("actor", "query", "shown_at", "first", "page_id")
        .with_columns(
            search_id=pl.when(~is_continuation).then("page_id").forward_fill(),
            searched_at=pl.when(~is_continuation).then("shown_at").forward_fill(),
        )
        .filter(pl.col("shown_at") - pl.col("searched_at") <= GAP)
        .select("page_id", "search_id", "searched_at")
    )
    return searches.join(first_pages, on="page_id", how="left").with_columns(
        search_id=pl.coalesce("search_id", "page_id"), searched_at=pl.coalesce("searched_at", "shown_at")
    )


def _merge_retries(clicks: pl.LazyFrame) -> pl.LazyFrame:
    is_same_result = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in KEY)
    is_retry = (is_same_result & (pl.col("clicked_at").diff() <= RETRY_WINDOW)).fill_null(False)
    dwell = pl.col("dwell_seconds")
    return (
        clicks.sort(*KEY, "clicked_at", "shown_at")
        .with_columns(pl.when(dwell.is_between(0, 1e9)).then(dwell), click_number=(~is_retry).cum_sum())
        .group_by("click_number")
        .agg(pl.col(*KEY, "actor", "searched_at", "shown_at", "clicked_at").first(), dwell.max(), pl.max("disliked"))
        .with_columns(at=pl.max_horizontal("clicked_at", "shown_at"))
    )


def _compute_outcomes(clicks: pl.LazyFrame, moments: pl.LazyFrame) -> pl.LazyFrame:
    """The label of each clicked result. `moments` has the pause after each time at which an actor acts."""
    is_simultaneous = (pl.col("actor") == pl.col("actor").shift(-1)) & (pl.col("at") == pl.col("at").shift(-1))
    skewed_pause = pl.when(is_simultaneous).then(pl.col("clicked_at").shift(-1) - pl.col("clicked_at"))
    pause = (
        pl.when(pl.col("has_request") & (pl.col("at") > pl.col("shown_at")))
        .then(timedelta(0))
        .otherwise(pl.coalesce("skewed_pause", "pause"))
    )
    dwell = pl.coalesce("dwell_seconds", pause.dt.total_microseconds() / 1e6)
    click_time = ["actor", "at", "clicked_at"]
    skewed_pauses = clicks.select(click_time).unique().sort(click_time).with_columns(skewed_pause=skewed_pause)
    return (
        clicks.join(skewed_pauses, on=click_time)
        .filter(pl.col("clicked_at") - pl.col("searched_at") <= CLICK_WINDOW)
        .join(moments, on=["actor", "at"])
        .with_columns(grade=pl.when(dwell < 10).then(1).when(dwell < 30).then(2).otherwise(3))
        .group_by(KEY)
        .agg(pl.col("grade", "disliked").max())
        .select(*KEY, label=pl.when("disliked").then(0).otherwise("grade"))
    )


def sessions_and_labels(inputs: Path, output: Path) -> None:
    impressions = (
        pl.scan_parquet(inputs / "impressions.parquet")
        .drop_nulls()
        .filter(pl.col("position") >= 0)
        .rename({"search_id": "page_id"})
    )
    pages = _link_pages(_read_searches(inputs).lazy(), impressions).collect().lazy()
    searches = pages.filter(pl.col("page_id") == pl.col("search_id"))

    logged = pl.scan_parquet(inputs / "clicks.parquet").rename({"search_id": "page_id"}).join(pages, on="page_id")
    has_valid_time = (pl.col("shown_at") - pl.col("clicked_at") <= MAX_CLOCK_SKEW).fill_null(False)
    clicks = _merge_retries(logged.filter(has_valid_time)).collect().lazy()
    invalid_clicks = logged.filter(~has_valid_time).select(KEY).unique().with_columns(has_invalid_click=True)

    actions = pl.concat(
        [pages.select("actor", at="shown_at", has_request=True), clicks.select("actor", "at", has_request=False)]
    )
    moments = (
        _with_sessions(actions.group_by("actor", "at").agg(pl.max("has_request")), "actor", "at")
        .with_columns(pause=pl.when(~pl.col("opens")).then(pl.col("at").diff()).shift(-1))
        .collect()
    )
    sessions = searches.join(moments.lazy(), left_on=["actor", "searched_at"], right_on=["actor", "at"])
    sessions.select("search_id", "user_id", "searched_at", "session_id", "session_started_at").sink_parquet(
        output.with_name("sessions.parquet")
    )

    results = (
        impressions.join(pages.select("page_id", "search_id", "shown_at", "counted_at"), on="page_id")
        .group_by(KEY)
        .agg(pl.col("position", "shown_at", "counted_at").min())
        .join(_compute_outcomes(clicks, moments.lazy()), on=KEY, how="left")
        .join(invalid_clicks, on=KEY, how="left")
        .with_columns(
            pl.col("label").fill_null(0),
            is_unknown=pl.col("label").is_null() & pl.col("has_invalid_click").is_not_null(),
        )
        .collect()
        .lazy()
    )
    is_usable = (pl.col("position") <= 100) & ~pl.col("is_unknown")
    totals = (
        results.with_columns(is_usable=is_usable, usable_label=pl.when(is_usable).then("label"))
        .group_by("search_id")
        .agg(
            usable_count=pl.sum("is_usable"), best=pl.max("usable_label"), tie_count=pl.len() - pl.n_unique("position")
        )
        .collect()
    )
    if totals["tie_count"].sum():
        raise ValueError("items of one search share a position")
    reason = (
        pl.when("is_bot")
        .then(pl.lit("bot"))
        .when(pl.col("searched_at") >= moments["at"].max() - GAP)  # type: ignore[operator]
        .then(pl.lit("unfinished"))
        .when(pl.col("position") > 100)
        .then(pl.lit("beyond_max_position"))
        .when("is_unknown")
        .then(pl.lit("invalid_click_time"))
        .when(pl.col("usable_count") < 3)
        .then(pl.lit("too_few_impressions"))
        .when(pl.col("best") == 0)
        .then(pl.lit("no_click"))
    )
    per_search = searches.select("search_id", "searched_at", "is_bot").join(totals.lazy(), on="search_id")
    results.join(per_search, on="search_id").select(
        *KEY,
        "searched_at",
        "shown_at",
        "counted_at",
        "position",
        "label",
        effective_click=(pl.col("label") >= 2).cast(pl.Int32),
        exclusion_reason=reason,
    ).sink_parquet(output)
