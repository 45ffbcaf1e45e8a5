"""The search pipeline's rules as slow, obvious loops, with the default settings."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from datetime import timedelta

GAP = timedelta(minutes=30)
CLICK_WINDOW = timedelta(hours=2)
RETRY_WINDOW = timedelta(seconds=2)
MAX_CLOCK_SKEW = timedelta(minutes=1)
BURST_WINDOW = timedelta(minutes=1)
MAX_SEARCHES = {BURST_WINDOW: 20, timedelta(minutes=10): 60, timedelta(hours=1): 200}
BOT_DURATION = timedelta(days=1)
PLACEHOLDER_USER_IDS = {"", "undefined", "anonymous", "null", "guest", "-1"}


class Log:
    """`pages` has each logged search by its id, and `searches` the first pages among them."""

    def __init__(self, searches, impressions, clicks, **_):
        self.pages = self.merge_copies(searches)
        self.flag_bots()
        shown = [
            row
            for row in impressions
            if row["search_id"] in self.pages and row["item_id"] and row["position"] is not None
        ]
        self.link_pages(shown)
        self.searches = {page_id: page for page_id, page in self.pages.items() if page["first_page"] is page}

        self.positions, self.result_pages = {}, defaultdict(list)
        for row in shown:
            page = self.pages[row["search_id"]]
            key = (page["first_page"]["search_id"], row["item_id"])
            self.positions[key] = min(row["position"], self.positions.get(key, math.inf))
            self.result_pages[key].append(page)

        self.invalid_results = set()
        self.session_clicks = self.merge_retries(clicks)
        self.clicks, self.actions = defaultdict(list), defaultdict(set)
        for page in self.pages.values():
            self.actions[self.actor(page)].add(page["searched_at"])
        for click in self.session_clicks:
            self.actions[click["actor"]].add(click["clicked_at"])
            delay = click["clicked_at"] - self.searches[click["key"][0]]["searched_at"]
            if click["key"] in self.positions and delay <= CLICK_WINDOW:
                self.clicks[click["key"]].append(click)
        self.outcomes = {key: self.outcome(key) for key in self.positions}

    @staticmethod
    def merge_copies(searches):
        pages = {}
        complete = [row for row in searches if row["search_id"] and row["searched_at"]]
        for row in sorted(complete, key=lambda row: (row["searched_at"], row["search_id"])):
            is_anonymous = (row["user_id"] or "").strip().lower() in PLACEHOLDER_USER_IDS
            pages.setdefault(row["search_id"], row | {"user_id": None if is_anonymous else row["user_id"]})
        return pages

    def flag_bots(self):
        """Sets `is_bot`, and the times `counted_at` and `retracted_at` between which features count the page."""
        pages_by_actor = defaultdict(list)
        for page in self.pages.values():
            pages_by_actor[self.actor(page)].append(page)
        for pages in pages_by_actor.values():
            times = [page["searched_at"] for page in pages]
            exceeded = [
                any(sum(at - t < window for t in times[: index + 1]) > limit for window, limit in MAX_SEARCHES.items())
                for index, at in enumerate(times)
            ]
            for index, (page, at) in enumerate(zip(pages, times, strict=True)):
                page["is_bot"] = any(exceeded[n] and at - times[n] < BOT_DURATION for n in range(index + 1))
                is_fast = index > 0 and at - times[index - 1] < BURST_WINDOW / MAX_SEARCHES[BURST_WINDOW]
                exceeds_soon = any(exceeded[n] and times[n] - at < BURST_WINDOW for n in range(index, len(times)))
                is_dropped = page["is_bot"] or (is_fast and exceeds_soon)
                page["counted_at"] = None if is_dropped else at + BURST_WINDOW if is_fast else at
                later = [times[n] for n in range(index, len(times)) if exceeded[n]]
                page["retracted_at"] = later[0] if later and later[0] - at < max(MAX_SEARCHES) else None

    def link_pages(self, impressions):
        """Sets `first_page`."""
        positions = defaultdict(list)
        for row in impressions:
            positions[row["search_id"]].append(row["position"])
        sequences = {}
        for page in sorted(
            self.pages.values(), key=lambda page: (page["searched_at"], min(positions[page["search_id"]], default=0))
        ):
            page["first_page"], own_positions = page, positions[page["search_id"]]
            if page["is_bot"] or not own_positions:
                continue
            sequence = sequences.setdefault((self.actor(page), *tokenize(page["query"])), [])
            if sequence and (
                min(own_positions) <= max(positions[sequence[-1]["search_id"]])
                or page["searched_at"] - sequence[-1]["searched_at"] > GAP
            ):
                sequence.clear()
            sequence.append(page)
            if page["searched_at"] - sequence[0]["searched_at"] <= GAP:
                page["first_page"] = sequence[0]

    def merge_retries(self, clicks):
        """The clicks that are part of a session. Fills `invalid_results` from those with no usable time."""
        merged = defaultdict(list)
        joined = [click for click in clicks if click["search_id"] in self.pages]
        for click in sorted(joined, key=lambda click: str(click["clicked_at"])):
            page, at = self.pages[click["search_id"]], click["clicked_at"]
            key = (page["first_page"]["search_id"], click["item_id"])
            if not at or page["searched_at"] - at > MAX_CLOCK_SKEW:
                self.invalid_results.add(key)
                continue
            if not merged[key] or at - merged[key][-1]["copies"][-1]["clicked_at"] > RETRY_WINDOW:
                times = {"logged_at": at, "clicked_at": max(at, page["searched_at"]), "shown_at": page["searched_at"]}
                merged[key].append(times | {"key": key, "actor": self.actor(page), "copies": []})
            merged[key][-1]["copies"].append(click)
        return [click for result_clicks in merged.values() for click in result_clicks]

    @staticmethod
    def actor(search):
        return search["user_id"] or ("anonymous", search["search_id"])

    def session(self, search):
        start = search["searched_at"]
        for time in sorted(self.actions[self.actor(search)], reverse=True):
            if start - GAP <= time < start:
                start = time
        return self.actor(search), start

    def infer_dwell(self, click):
        at, actor = click["clicked_at"], click["actor"]
        request_times = {page["searched_at"] for page in self.pages.values() if self.actor(page) == actor}
        if at in request_times and at > click["shown_at"]:
            return 0
        simultaneous = [c for c in self.session_clicks if c["actor"] == actor and c["clicked_at"] == at]
        pauses = [c["logged_at"] - click["logged_at"] for c in simultaneous if c["logged_at"] > click["logged_at"]]
        return min(pauses or [GAP, *(time - at for time in self.actions[actor] if time > at)]).total_seconds()

    def outcome(self, key):
        """The label, and the times from which the click and the long click are known."""
        grades, long_ends, clicks = [0], [], self.clicks[key]
        for click in clicks:
            inferred = self.infer_dwell(click)
            dwells = [copy.get("dwell_seconds") for copy in click["copies"]]
            dwell = max((dwell for dwell in dwells if dwell is not None and dwell >= 0), default=inferred)
            grades.append(1 if dwell < 10 else 2 if dwell < 30 else 3)
            if dwell >= 30:
                long_ends += [click["clicked_at"] + timedelta(seconds=end) for end in (dwell, inferred) if end >= 30]
        is_disliked = any(copy.get("disliked") for click in clicks for copy in click["copies"])
        return {
            "label": 0 if is_disliked else max(grades),
            "click": min((click["clicked_at"] for click in clicks), default=None),
            "long_click": min(long_ends, default=None),
        }

    def labels(self, max_position=100, observed_until=None):
        end = observed_until or max(map(max, self.actions.values()))
        unknown = {key for key in self.invalid_results if not self.clicks[key]}
        truncated = defaultdict(list)
        for key, position in self.positions.items():
            if position <= max_position and key not in unknown:
                truncated[key[0]].append(self.outcomes[key]["label"])
        for (search_id, item_id), position in self.positions.items():
            reasons = {
                "bot": self.searches[search_id]["is_bot"],
                "unfinished": end - self.searches[search_id]["searched_at"] <= GAP,
                "beyond_max_position": position > max_position,
                "invalid_click_time": (search_id, item_id) in unknown,
                "too_few_impressions": len(truncated[search_id]) < 3,
                "no_click": not any(truncated[search_id]),
            }
            label = self.outcomes[search_id, item_id]["label"]
            yield {
                "search_id": search_id,
                "item_id": item_id,
                "position": position,
                "label": label,
                "effective_click": int(label >= 2),
                "exclusion_reason": next((reason for reason, applies in reasons.items() if applies), None),
            }


def tokenize(text):
    return re.findall(r"[^\W_]+(?:[+#]+(?!\w))?", unicodedata.normalize("NFKC", text or "").lower())


def floor_to_hour(time):
    return time.replace(minute=0, second=0, microsecond=0)


class Features(Log):
    def __init__(self, items, users, **logs):
        super().__init__(**logs)
        self.items = defaultdict(lambda: defaultdict(lambda: None), {item["item_id"]: item for item in items})
        countries = {user["user_id"]: user["country"] for user in users}
        self.shown = {}
        for (search_id, item_id), position in self.positions.items():
            search, pages = self.searches[search_id], self.result_pages[search_id, item_id]
            if search["is_bot"]:
                continue
            self.shown[search_id, item_id] = self.outcomes[search_id, item_id] | {
                "at": search["searched_at"],
                "shown_at": min(page["searched_at"] for page in pages),
                "counted_at": min((page["counted_at"] for page in pages if page["counted_at"]), default=None),
                "retracted_at": search["retracted_at"],
                "position": position,
                "item_id": item_id,
                "user_id": search["user_id"],
                "query": " ".join(tokenize(search["query"])) or None,
                "category": self.items[item_id]["category"],
                "user_country": countries.get(search["user_id"]),
            }
        for row in self.shown.values():
            row["expected"] = self.compute_rate(
                row, ["position"], "click", floor_to_hour(row["at"]), None, retract=True
            )[2]

    def of(self, search_id, item_id):
        row, search = self.shown[search_id, item_id], self.searches[search_id]
        key = {"search_id": search_id, "item_id": item_id}
        return key | self.counts(row) | self.text(row) | self.item(row) | self.compute_session_features(search)

    def find_earlier_rows(self, row, parts, as_of, time="counted_at", retract=False):
        earlier = [other for other in self.shown.values() if other[time] and other[time] < as_of]
        if retract:
            earlier = [other for other in earlier if (other["retracted_at"] or as_of) >= as_of]
        return [other for other in earlier if all(row[p] is not None and other[p] == row[p] for p in parts)]

    @staticmethod
    def count_positives(rows, target, as_of):
        return sum(row[target] is not None and row[target] < as_of for row in rows)

    def compute_rate(self, row, parts, target, as_of, window, retract=False):
        everything = self.find_earlier_rows(row, [], as_of, retract=retract)
        rows = self.find_earlier_rows(row, parts, as_of, retract=retract)
        rows = [other for other in rows if not window or other["counted_at"] >= as_of - window]
        if not everything:
            return 0, 0, None
        positives, prior = self.count_positives(rows, target, as_of), self.count_positives(everything, target, as_of)
        return len(rows), positives, (positives + 20 * prior / len(everything)) / (len(rows) + 20)

    def counts(self, row):
        found = {}
        for name in [
            "item_id",
            "query",
            "user_id",
            "category",
            "user_country",
            "query_x_item_id",
            "user_id_x_category",
        ]:
            for target in ("click", "long_click"):
                names = [f"{name}_count_1d", f"{name}_{target}_positives_1d", f"{name}_{target}_rate_1d"]
                values = self.compute_rate(row, name.split("_x_"), target, row["at"], timedelta(days=1))
                found |= zip(names, values, strict=True)
        for name in ["item_id", "query_x_item_id"]:
            rows = self.find_earlier_rows(row, name.split("_x_"), row["at"], retract=True)
            rows = [other for other in rows if other["expected"] is not None]
            expected = sum(other["expected"] for other in rows)
            found[f"{name}_clicks_over_expected"] = (self.count_positives(rows, "click", row["at"]) + 1) / (
                expected + 1
            )
        return found

    def text(self, row):
        query, title = tokenize(row["query"]), tokenize(self.items[row["item_id"]]["title"])
        known = {other["item_id"] for other in self.find_earlier_rows(row, [], floor_to_hour(row["at"]), "shown_at")}
        corpus = [terms for item_id in known if (terms := tokenize(self.items[item_id]["title"]))]
        relative_length = len(title) * len(corpus) / sum(map(len, corpus)) if corpus else 1
        matched = Counter(term for term in title if term in query)
        bm25 = 0.0
        for term, count in matched.items():
            document_frequency = sum(term in terms for terms in corpus)
            idf = math.log(1 + (len(corpus) - document_frequency + 0.5) / (document_frequency + 0.5))
            bm25 += idf * count * (1.2 + 1) / (count + 1.2 * (1 - 0.75 + 0.75 * relative_length))
        return {
            "bm25": bm25,
            "title_length": len(title),
            "query_terms": len(set(query)),
            "matched_terms": len(matched),
            "query_coverage": len(matched) / len(set(query)) if query else None,
            "title_coverage": matched.total() / len(title) if query and title else None,
            "exact_match": int(bool(query) and title == query),
            "prefix_match": int(bool(query) and " ".join(title).startswith(row["query"])),
            "phrase_match": int(bool(query) and any(title[n : n + len(query)] == query for n in range(len(title)))),
        }

    def item(self, row):
        item, day = self.items[row["item_id"]], timedelta(days=1)
        published = item["published_at"]
        first = min(
            (other["shown_at"] for other in self.find_earlier_rows(row, ["item_id"], row["at"], "shown_at")),
            default=None,
        )
        return {
            "quality": item["quality"],
            "item_age_days": (row["at"] - published) / day if published and published <= row["at"] else None,
            "days_since_first_shown": first and (row["at"] - first) / day,
        }

    def compute_session_features(self, search):
        (actor, start), now = self.session(search), search["searched_at"]
        own = [other for other in self.searches.values() if self.actor(other) == actor]
        earlier = [other for other in own if start <= other["searched_at"] < now]
        clicks = [c for c in self.session_clicks if c["actor"] == actor and start <= c["clicked_at"] < now]
        last = max((other["searched_at"] for other in earlier), default=None)
        queries = {tuple(tokenize(other["query"])) for other in earlier if other["searched_at"] == last} - {()}
        old, new = queries.pop() if len(queries) == 1 else None, tuple(tokenize(search["query"]))
        return {
            "session_searches": len(earlier),
            "session_clicks": len(clicks),
            "session_seconds": (now - start).total_seconds(),
            "seconds_since_last_search": last and (now - last).total_seconds(),
            "query_repeated": int(old == new) if old and new else None,
            "query_terms_kept": old and len(set(old) & set(new)),
            "query_terms_added": old and len(set(new) - set(old)),
            "query_terms_removed": old and len(set(old) - set(new)),
        }
