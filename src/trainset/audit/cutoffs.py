"""Chooses the sample times at which the audited set is rebuilt."""

from datetime import datetime, timedelta

from trainset.audit.plan import Step
from trainset.audit.samples import Samples
from trainset.audit.times import DAY_MICROS, TimeColumn

MAX_CUTOFF = 2**62


def choose_cutoffs(samples: Samples, steps: list[Step], count: int) -> list[int]:
    """Spread over the samples' times. A log with events exactly at a sample's time, or on its date, adds that time."""
    rows, time = samples.table.real_rows, samples.time("samples")
    query = f"select distinct {time} as moment from {rows} as samples where {time} is not null order by 1"
    sample_times = samples.warehouse.read(query)["moment"]
    chosen = {sample_times[(len(sample_times) * n - 1) // count].as_py() for n in range(1, count + 1)}
    for step in steps:
        for event_time in step.times if step.action == "cut" and not step.describes_samples else ():
            chosen |= _find_tied_cutoff(samples, step, event_time, chosen)
    return sorted(chosen)


def format_cutoff(cutoff: int) -> str:
    if cutoff == MAX_CUTOFF:
        return "the end of the log"
    return str(datetime(1970, 1, 1) + timedelta(microseconds=cutoff)).removesuffix(" 00:00:00")


def _find_tied_cutoff(samples: Samples, step: Step, event_time: TimeColumn, chosen: set[int]) -> set[int]:
    warehouse, sample_time = samples.warehouse, samples.time("samples")
    key = [column for column in samples.shared_key(step.original) if column != samples.as_of]
    key_columns = "".join(f"{warehouse.quote(column)}, " for column in key)
    same_entity = f"and {samples.match(step.original, 'events', key=key)}" if key else ""
    # The outer remainder keeps the time of day positive before 1970.
    time_of_day = warehouse.sql("mod", f"{warehouse.sql('mod', sample_time, DAY_MICROS)} + {DAY_MICROS}", DAY_MICROS)
    tied_time = f"{sample_time} - {time_of_day}" if event_time.is_date else sample_time
    found = warehouse.execute(f"""
        select _cutoff
        from (
            select {sample_time} as _cutoff
            from (
                select distinct {key_columns}{event_time.render_start(warehouse)} as _at
                from {step.original.relation} as events
            ) as events
            inner join {samples.table.real_rows} as samples on events._at = {tied_time} {same_entity}
        ) as ties
        group by _cutoff
        order by _cutoff in ({", ".join(map(str, chosen))}) desc, count(*) desc, 1
        limit 1
    """).fetchall()
    return {cutoff for (cutoff,) in found}
