"""The arguments of a synthesis plan that a deployment compares."""

import pytest

CALL = """{{ trainset._serialize_plan_arguments(
    trainset.entity_set(
        [trainset.entity('users', 'users', key='user_id', static=true),
         trainset.entity('orders', 'orders', key='order_id', time='ordered_at', categories=[], text=[])],
        [trainset.link('orders.user_id', 'users', optional=false)]
    ),
    [],
    ['count', trainset.aggregator('middle', 'avg({0})'),
     trainset.aggregator('double', '2 * {x}', measures={'x': trainset.max('{0}')})]
) }}"""


@pytest.mark.only("duckdb")
@pytest.mark.parametrize(
    ("original", "replacement"),
    [
        ("key='user_id'", "key='account_id'"),
        ("categories=[]", "categories=['store']"),
        ("text=[]", "text=['note']"),
        ("optional=false", "optional=true"),
        ("avg({0})", "median({0})"),
        ("trainset.max", "trainset.min"),
    ],
)
def test_serialized_arguments_change_with_the_meaning_of_a_feature(db, original, replacement):
    assert db.render(CALL) == db.render(CALL) != db.render(CALL.replace(original, replacement))
