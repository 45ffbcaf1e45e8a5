"""Simulated account takeovers, where the order of events says more than their counts."""

import re

import numpy as np
import pyarrow as pa

KINDS = np.array(["reset", "address", "purchase", "verify", "browse"])
CUTOFF = np.datetime64("2024-03-01", "us")
ENTITY_SET = """trainset.entity_set(
    [
        trainset.entity('accounts', ref('accounts'), key='account_id'),
        trainset.entity('events', ref('events'), key='event_id', time='happened_at'),
    ],
    [trainset.link('events.account_id', 'accounts')]
)"""


def simulate(accounts: int = 4000, seed: int = 0) -> dict[str, pa.Table]:
    """An account is at risk after a reset, a new address and a purchase, in that order, with no verify between.

    95% of those are taken over, and 5% of the others. Events before the cutoff decide; two more come after it.
    """
    rng = np.random.default_rng(seed)
    account = np.repeat(np.arange(accounts), rng.integers(8, 17, accounts))
    kind = rng.choice(KINDS, len(account), p=[0.24, 0.24, 0.24, 0.14, 0.14])
    before = rng.integers(1, 30 * 86_400, len(account))
    histories = [""] * accounts
    for event in np.argsort(-before, kind="stable"):
        histories[account[event]] += kind[event][0]
    at_risk = np.array([re.search("r[^v]*a[^v]*p", history) is not None for history in histories])
    taken_over = rng.random(accounts) < np.where(at_risk, 0.95, 0.05)
    later = np.repeat(np.arange(accounts), 2)
    return {
        "accounts": pa.table({"account_id": np.arange(accounts), "plan": rng.choice(["free", "paid"], accounts)}),
        "events": pa.table(
            {
                "event_id": rng.permutation(len(account) + len(later)),
                "account_id": np.r_[account, later],
                "kind": np.r_[kind, np.where(taken_over[later], "reset", "browse")],
                "happened_at": CUTOFF - np.r_[before, np.tile([0, -60], accounts)].astype("timedelta64[s]"),
            }
        ),
        "samples": pa.table(
            {
                "account_id": np.arange(accounts),
                "cutoff_at": np.full(accounts, CUTOFF),
                "taken_over": taken_over.astype(np.int64),
                "split": rng.choice(["train", "validation", "test"], accounts, p=[0.6, 0.2, 0.2]),
            }
        ),
    }
