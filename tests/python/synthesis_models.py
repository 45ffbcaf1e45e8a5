"""Models with a hot key, a self-link and special characters, which the documented examples do not have."""

ENTITY_SET = """{% set shop = trainset.entity_set(
    [trainset.entity('users', ref('users'), 'id', 'joined'),
     trainset.entity('orders', ref('orders'), 'id', 'placed', text='note'),
     trainset.entity('payments', ref('payments'), time='paid')],
    [trainset.link('users.referrer', 'users'), trainset.link('orders.buyer', 'users'),
     trainset.link('payments.order_id', 'orders')]) %}
    {% set arguments = {'target': 'users', 'spine': ref('samples'), 'as_of': 'cutoff', 'windows': '9d', 'top': 2} %}"""
AGGREGATES = """aggregates=[
    'count', 'max', 'mode', 'count_distinct', 'value_counts', 'pair_counts', 'word_counts', 'trend', 'latest',
    trainset.aggregator('fading', 'sum({0} * exp(-{age} / 864000))')], transforms='age'"""
DAY = "timestamp '2024-01-01' + interval 1 day *"
MODELS = {
    "users": "select n as id, n // 2 as referrer, date '2024-01-01' + cast(n as int) as joined from range(6) as t (n)",
    "orders": f"""select n as id, n % 6 as buyer, {DAY} nullif(n % 29, 3) as placed, n % 7 as fee,
        ['größe', chr(123) || '0' || chr(125), 'it''s', 'größe', chr(123) || 'input' || chr(125)][n % 5 + 1] as kind,
        ['too late again', 'on time'][n % 2 + 1] as note, cast({DAY} (n % 40) as varchar) as refunded
        from range(60) as t (n)""",
    "payments": f"select n % 60 as order_id, {DAY} (n % 31) as paid, n % 4 as amount from range(90) as t (n)",
    # User 0 is a hot key.
    "samples": f"select n, greatest(n - 260, 0) as id, {DAY} (n % 35) as cutoff from range(266) as t (n)",
    "diagram": ENTITY_SET + "{{ trainset.entity_diagram(shop, 'sql') }}",
    "plan": ENTITY_SET + "{{ trainset.synthesis_plan(shop, " + AGGREGATES + ", **arguments) }}",
    "features": ENTITY_SET + "{{ trainset.synthesize(shop, plan=ref('plan'), " + AGGREGATES + ", **arguments) }}",
}
