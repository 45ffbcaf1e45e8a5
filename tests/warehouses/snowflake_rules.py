"""Rules of Snowflake that fakesnow does not apply: letter case, reserved words and fixed-point division."""

from sqlglot import exp
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

RESERVED_WORDS = """
    account alter connect connection current database delete drop following gscluster increment insert issue minus of
    organization qualify regexp revoke rlike row rows sample schema start trigger update values view whenever
"""
# Of fixed-point arguments, these return a fixed-point number, rounded to as few as three decimal places.
ROUNDING_AGGREGATES = (exp.Avg, exp.Variance, exp.VariancePop, exp.Median)
FLOAT_TYPES = (exp.DType.DOUBLE, exp.DType.FLOAT)


def check_query(query, column_types):
    """Resolves `query` against `column_types`, {table: {column: type}} as stored, and returns its column names."""
    for name in query.find_all(exp.Identifier):
        assert name.quoted or name.name.lower() not in RESERVED_WORDS.split(), f"{name.name} is a reserved word"
    tables = {
        f'"{table}"': {
            f'"{column}"': "BIGINT" if data_type.startswith("NUMBER") else data_type
            for column, data_type in types.items()
        }
        for table, types in column_types.items()
    }
    schema = MappingSchema(tables, dialect="snowflake")
    query = qualify(query, dialect="snowflake", schema=schema, quote_identifiers=False)
    rounded = {node.sql("snowflake", comments=False)[:200] for node in find_rounded_quotients(query, schema)}
    assert not rounded, f"Snowflake rounds these, since no operand is a double: {sorted(rounded)}"
    return query.named_selects


def find_rounded_quotients(query, schema):
    if not query.find(exp.Div, exp.PercentileCont, *ROUNDING_AGGREGATES):
        return
    # sqlglot takes 0.5 and 1e0 for doubles, and a double plus a decimal for a decimal. In Snowflake such literals are
    # fixed-point, as integers are, and any operand that is a double makes the result one.
    for literal in list(query.find_all(exp.Literal)):
        if literal.is_number and not literal.is_int:
            literal.set("this", "1")
    # An item of an array is a variant, which arithmetic converts to a double.
    for item in list(query.find_all(exp.GetExtract)):
        item.replace(exp.cast(item, "double"))
    annotate_types(query, schema=schema, dialect="snowflake")
    for node in query.walk():
        if isinstance(node, exp.Div) and not is_exact_division(node):
            operands = [node.left, node.right]
        elif isinstance(node, ROUNDING_AGGREGATES):
            operands = [node.this]
        elif isinstance(node, exp.WithinGroup) and isinstance(node.this, exp.PercentileCont):
            operands = [node.expression.expressions[0].this]
        else:
            continue
        if not any(operand.is_type(*FLOAT_TYPES) for operand in operands):
            yield node


def is_exact_division(node):
    """Whether `node` is the dialect's `divide`, which subtracts the remainder first."""
    dividend = node.left.unnest()
    return isinstance(dividend, exp.Sub) and isinstance(dividend.right.unnest(), exp.Mod)
