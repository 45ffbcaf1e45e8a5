"""Renumbers the input columns and category codes of a LightGBM model. Its API cannot, so this edits its text."""

import itertools
import re
from collections.abc import Mapping, Sequence

import lightgbm

BITS_PER_WORD = 32
CATEGORICAL_SPLIT_FLAG = 1  # in a node's decision_type

CodeMap = Mapping[int, int]


def reindex_booster(
    booster: lightgbm.Booster, column_count: int, column_map: CodeMap, code_maps: Mapping[int, CodeMap]
) -> lightgbm.Booster:
    """The same trees, on an input of `column_count` columns.

    `column_map` gives the new index of each column that the trees split on. `code_maps` gives, by a categorical
    column's old index, the new code of each category. A category that it lacks is treated as missing.
    """
    body, separator, footer = booster.model_to_string().partition("end of trees")
    header, *trees = re.split(r"(?m)^(?=Tree=)", body)
    value_ranges = ["none"] * column_count
    for old, new in column_map.items():
        codes = ":".join(map(str, [-1, *code_maps[old].values()])) if old in code_maps else None
        value_ranges[new] = codes or _get_field(header, "feature_infos")[old]
    trees = [_reindex_tree(tree, column_map, code_maps) for tree in trees]
    header = _set_fields(
        header,
        max_feature_idx=[column_count - 1],
        feature_names=[f"Column_{index}" for index in range(column_count)],
        feature_infos=value_ranges,
        tree_sizes=[len(tree) for tree in trees],
    )
    categorical_columns = ",".join(str(column_map[old]) for old in code_maps)
    footer = re.sub(r"(?m)^\[categorical_feature: .*", f"[categorical_feature: {categorical_columns}]", footer)
    return lightgbm.Booster(model_str="".join([header, *trees, separator, footer]))


def _reindex_tree(tree: str, column_map: CodeMap, code_maps: Mapping[int, CodeMap]) -> str:
    columns = list(map(int, _get_field(tree, "split_feature")))
    tree = _set_fields(tree, split_feature=[column_map[column] for column in columns])
    if _get_field(tree, "num_cat") == ["0"]:
        return tree
    # The threshold of a categorical split is the index of a bitset, which holds the codes that go left.
    boundaries, words = (list(map(int, _get_field(tree, name))) for name in ("cat_boundaries", "cat_threshold"))
    bitsets = [words[start:end] for start, end in itertools.pairwise(boundaries)]
    nodes = zip(columns, _get_field(tree, "decision_type"), _get_field(tree, "threshold"), strict=True)
    for column, decision_type, threshold in nodes:
        if int(decision_type) & CATEGORICAL_SPLIT_FLAG:
            bitsets[int(threshold)] = _recode_bitset(bitsets[int(threshold)], code_maps[column])
    return _set_fields(
        tree,
        cat_boundaries=list(itertools.accumulate(map(len, bitsets), initial=0)),
        cat_threshold=[word for bitset in bitsets for word in bitset],
    )


def _recode_bitset(words: Sequence[int], code_map: CodeMap) -> list[int]:
    old_codes = (
        index * BITS_PER_WORD + bit
        for index, word in enumerate(words)
        if word
        for bit in range(BITS_PER_WORD)
        if word >> bit & 1
    )
    codes = [code_map[code] for code in old_codes if code in code_map]
    recoded = [0] * (max(codes, default=0) // BITS_PER_WORD + 1)
    for code in codes:
        recoded[code // BITS_PER_WORD] |= 1 << code % BITS_PER_WORD
    return recoded


def _get_field(section: str, name: str) -> list[str]:
    return section.partition(f"\n{name}=")[2].partition("\n")[0].split()


def _set_fields(section: str, **fields: Sequence[object]) -> str:
    for name, values in fields.items():
        section = re.sub(f"(?m)^{name}=.*", f"{name}={' '.join(map(str, values))}", section)
    return section
