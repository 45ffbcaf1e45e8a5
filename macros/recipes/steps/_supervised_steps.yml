macros:
  - name: bin_tree
    description: |
      A recipe step. Bins that a decision tree cuts to separate the target: by information value for a 0/1 target,
      and by explained variance for any other number. Bins are numbered from 0 and hold their lower edge.
    arguments:
      - &columns {name: columns, type: any, description: "A column, a list of columns, or a selector."}
      - {name: max_bins, type: int, description: "From 2 to 100. The default is 8."}
      - &min_share {name: min_share, type: float, description: The smallest share of the training weight in a bin. The default is 0.05.}
      - {name: monotonic, type: any, description: "`'increasing'` or `'decreasing'` makes the target's mean move one way from bin to bin. `true` picks the better way."}
      - &by {name: by, type: any, description: "A column or columns within whose groups to fit, for up to 1,000 groups. An unseen group, or one with under 100 rows and under 5% of all, gets the fit of all rows."}
      - &suffix {name: suffix, type: str, description: "Keep the column, and add the result under its name with this ending."}

  - name: bin_chimerge
    description: |
      A recipe step. Starts with a bin for each value, and merges the neighbours whose classes are most alike.
      The target may have up to 100 classes. With neither limit given, `threshold` is 4.6 and `max_bins` is 10.
    arguments:
      - *columns
      - {name: threshold, type: float, description: Neighbours whose chi-square is below this are merged.}
      - {name: max_bins, type: int, description: Merging goes on until there are at most this many bins.}
      - *by
      - *suffix

  - name: group_by_target
    description: |
      A recipe step. Puts categories with a like mean of the target into one group, by a decision tree. Groups are
      numbered from 0, from the lowest mean up. An unseen category joins the group that holds the overall mean.
      A training row gets its group from the other folds.
    arguments:
      - *columns
      - {name: max_groups, type: int, description: "From 2 to 100. The default is 8."}
      - *min_share
      - {name: smoothing, type: any, description: How many rows the overall mean counts for in a category's mean. The default is 20.}
      - *suffix

  - name: drop_sparse
    description: A recipe step. Drops the columns that are missing on too many training rows. NaN and infinity count as missing.
    arguments:
      - &any_columns {name: columns, type: any, description: "A column, a list or a selector. By default, every column but the recipe's target, split, fold, weight and `id`."}
      - {name: threshold, type: float, description: A column goes if its missing share is above this. The default is 0.95.}

  - name: drop_constant
    description: A recipe step. Drops the columns that have one value on all training rows. Null is a value of its own.
    arguments:
      - *any_columns

  - name: drop_correlated
    description: |
      A recipe step. Drops each column whose correlation with an earlier column that stays reaches the threshold, in
      either sign. Duplicates are such columns. A missing value counts as the column's mean.
    arguments:
      - {name: columns, type: any, description: "A list, in order of preference, or a selector. By default, numbers and booleans."}
      - {name: threshold, type: float, description: "Above 0 and at most 1. The default is 0.95; 1 drops only copies and rescaled copies."}

  - name: drop_drifting
    description: |
      A recipe step. Drops the columns whose distribution differs between the earlier and the later half of the
      training rows, by the population stability index. A difference that chance could explain is not drift.
    arguments:
      - {name: columns, type: any, description: "A column, a list or a selector. By default, numbers, booleans and text."}
      - {name: time, type: str, description: A date or timestamp column. Rows to score need not have it.}
      - {name: threshold, type: float, description: A column goes if its index is above this. The default is 0.25.}

  - name: keep_top
    description: A recipe step. Keeps the `k` columns that say most about the target, and drops the others that it looked at.
    arguments:
      - {name: columns, type: any, description: "A list or a selector. By default, numbers and booleans, and for information value text too."}
      - {name: k, type: int, description: How many columns to keep.}
      - {name: method, type: str, description: "`'correlation'` (the default; in either sign), `'correlation_ratio'` (for a target of classes, which may be text) or `'information_value'` (for a 0/1 target; sees curved relations too)."}
