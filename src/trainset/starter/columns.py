"""The columns of each input, and what exports usually call them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """`aliases` are in the form of `normalize_column_name`, the likeliest first."""

    kind: str
    aliases: str = ""
    required: bool = False


USER = Column("id", "customerid accountid memberid clientid visitorid distinctid user customer account uid", True)
SEARCH = Column("id", "queryid requestid serpid search qid", True)
ITEM_ALIASES = "productid sku stockcode docid documentid articleid contentid resultid item product"
TIME = "eventtime eventtimestamp timestamp datetime ts createdat eventdate date time"

INPUTS: Mapping[str, Mapping[str, Column]] = {
    "activity": {
        "user_id": USER,
        "occurred_at": Column("timestamp", f"orderedat orderdate invoicedate transactiondate {TIME}", True),
        "event_type": Column("text", "eventname event action activity type"),
        "item_id": Column("id", ITEM_ALIASES),
        "category": Column("text", "productcategory itemcategory categoryname"),
        "amount": Column("number", "revenue totalamount totalprice total sales spend"),
        "duration_seconds": Column("number", "durations durationsec durationsecs seconds"),
        "available_at": Column("timestamp"),
        "loaded_at": Column("timestamp"),
    },
    "searches": {
        "search_id": Column("id", f"{SEARCH.aliases} id", True),
        "user_id": USER,
        "searched_at": Column("timestamp", f"searchtime querytime {TIME}", True),
        "query": Column("text", "querytext searchquery searchterm keywords q", True),
        "query_category": Column("text", "category"),
        "loaded_at": Column("timestamp"),
    },
    "impressions": {
        "search_id": SEARCH,
        "item_id": Column("id", ITEM_ALIASES, True),
        "position": Column("integer", "rank pos slot", True),
        "loaded_at": Column("timestamp"),
    },
    "clicks": {
        "search_id": SEARCH,
        "item_id": Column("id", ITEM_ALIASES, True),
        "clicked_at": Column("timestamp", f"clicktime {TIME}", True),
        "dwell_seconds": Column("number", "dwells dwellsec dwellsecs"),
        "disliked": Column("boolean", "dislike isdisliked"),
        "loaded_at": Column("timestamp"),
    },
    "items": {
        "item_id": Column("id", f"{ITEM_ALIASES} id", True),
        "title": Column("text", "name productname itemname"),
        "category": Column("text", "productcategory itemcategory categoryname"),
        "published_at": Column("timestamp", "publishdate published createdat"),
        "quality": Column("number", "qualityscore"),
        "price": Column("number", "unitprice"),
    },
    "actions": {
        "user_id": USER,
        "item_id": Column("id", ITEM_ALIASES, True),
        "acted_at": Column("timestamp", f"actiontime {TIME}", True),
        "action": Column("text", "actiontype eventtype eventname event type", True),
        "loaded_at": Column("timestamp"),
    },
    "users": {"user_id": Column("id", f"{USER.aliases} id", True)},
}


def normalize_column_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def list_spellings(name: str, column: Column) -> list[str]:
    return [normalize_column_name(name), *column.aliases.split()]


def propose_mapping(columns: Mapping[str, Column], file_columns: Sequence[str]) -> dict[str, str]:
    """From our names to the file's, by name alone. An amount may be a quantity times a price."""
    by_spelling = {normalize_column_name(name): name for name in reversed(file_columns)}

    def find_first(candidates: Sequence[str]) -> str | None:
        return next((by_spelling[spelling] for spelling in candidates if spelling in by_spelling), None)

    mapping = {name: found for name, column in columns.items() if (found := find_first(list_spellings(name, column)))}
    day, clock = find_first(["date"]), find_first(["time"])
    for name, found in mapping.items():
        if found == day and clock and columns[name].kind == "timestamp":
            mapping[name] = f"{_quote_identifier(found)} || ' ' || {_quote_identifier(clock)}"
    quantity, price = find_first(["quantity", "qty"]), find_first(["unitprice", "price"])
    if "amount" in columns and "amount" not in mapping and price:
        mapping["amount"] = f"{_quote_identifier(quantity)} * {_quote_identifier(price)}" if quantity else price
    return mapping


def _quote_identifier(name: str) -> str:
    return name if name.isidentifier() else '"' + name.replace('"', '""') + '"'
