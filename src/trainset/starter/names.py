"""What table and column names suggest. A name is evidence for a proposal that is printed and checked on the data."""

import re
from collections.abc import Collection

ID_WORDS = {"id", "uuid", "guid", "key", "pk", "fk"}
# These name an identifier only where the values are unique, or lie within a key.
WEAK_ID_WORDS = {"no", "nr", "num", "number", "code", "ref", "index", "idx", "row"}
TABLE_AFFIXES = {"dim", "fact", "fct", "tbl", "table", "raw", "stg", "data", "dataset", "export"}
TIME_WORDS = {"at", "on", "date", "time", "timestamp", "datetime", "ts", "dt", "epoch"}
BIRTH_PATTERN = "dob|birth.*|born"
OUTCOME_TIME_PATTERN = "ended|(clos|cancel|churn|delet|terminat|resolv|refund).*"
# Times that are set or overwritten after their row was created.
LATER_TIME_PATTERN = f"{OUTCOME_TIME_PATTERN}|last|latest|end|until|due|(updat|modif|edit|expir).*"
# Times that each later event overwrites.
OVERWRITTEN_TIME_PATTERN = "latest|edited|(last|updat|modif).*"
# Times at which a long-lived entity began, and tables of such entities.
ORIGIN_TIME_PATTERN = (
    "since|first|(sign|join|regist|open|launch|found|hire|releas|publish|list|enrol|introduc|establish).*"
)
# Tables whose rows follow their parent's by some time.
FOLLOW_UP_PATTERN = "return|refund|review|rating|cancel.*|payment|shipment|delivery|complaint|claim|dispute|chargeback"
EVENT_WORDS = {"order", "invoice", "transaction", "purchase", "sale", "receipt", "session", "visit", "trip", "booking"}
ENTITY_WORDS = {
    "customer", "user", "account", "client", "member", "patient", "student", "employee", "subscriber", "person",
    "product", "store", "shop", "seller", "merchant", "supplier", "company", "device", "subscription", "contract",
}  # fmt: skip


def make_identifier(name: str, used_names: Collection[str] = (), prefix: str = "column") -> str:
    """`name` with only letters, digits and underscores, and different from `used_names` in any letter case."""
    base = name if re.fullmatch(r"\w+", name) else re.sub(r"\W+", "_", name).strip("_")
    base = f"{prefix}_{base}" if not base or base[0].isdigit() else base
    used = {used_name.lower() for used_name in used_names}
    candidates = [base, *(f"{base}_{number}" for number in range(2, len(used) + 2))]
    return next(candidate for candidate in candidates if candidate.lower() not in used)


def split_words(name: str) -> list[str]:
    """The words of a snake-case or camel-case name, in lower case and singular."""
    words = re.split(r"[\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower())
    return [_make_singular(word) for word in words if word]


def has_word(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in split_words(name))


def is_id_name(name: str, allow_weak: bool = False) -> bool:
    words = split_words(name)
    id_words = ID_WORDS | WEAK_ID_WORDS if allow_weak else ID_WORDS
    is_prefixed = words[:1] == ["id"] or (allow_weak and bool(re.search(r"(?i)[^\W_]{4}(id|key)$", name)))
    return is_prefixed or (bool(words) and words[-1] in id_words and words != ["key"])


def is_time_name(name: str) -> bool:
    return bool(TIME_WORDS & set(split_words(name)))


def get_subject_words(column: str) -> list[str]:
    """What a column identifies: `home_team_id` gives home and team, and `o_custkey` gives cust."""
    words = split_words(column)
    words = words[1:] if len(words) > 1 and len(words[0]) == 1 else words
    subject = [word for word in words if word not in ID_WORDS | WEAK_ID_WORDS]
    if subject and subject == words:
        subject[-1] = re.sub("(?<=...)(id|key)$", "", subject[-1])
    return subject


def score_table_reference(column: str, table: str) -> int:
    """3 if `column` is named after `table`, 2 if it is with a role before it, 1 for part of the name, and else 0."""
    subject = get_subject_words(column)
    words = [word for word in split_words(table) if word not in TABLE_AFFIXES] or split_words(table)
    if not subject or not words:
        return 0
    if "".join(subject) == "".join(words):
        return 3
    if subject[-len(words) :] == words:
        return 2
    is_abbreviation = len(subject) == 1 and len(subject[0]) >= 3 and words[-1].startswith(subject[0])
    return int(is_id_name(column, allow_weak=True) and (is_abbreviation or subject == words[-len(subject) :]))


def _make_singular(word: str) -> str:
    rules = [("^people$", "person"), ("(?<=..)ies$", "y"), ("(?<=..)ie$", "y"), ("(ss|us|x|ch|sh)es?$", r"\1")]
    for pattern, replacement in [*rules, ("(?<=..)(?<![su])s$", "")]:
        if re.search(pattern, word):
            return re.sub(pattern, replacement, word)
    return word
