macros:
  - name: standardize
    description: A recipe step. Subtracts the mean and divides by the population deviation. A constant column gives 0.
    arguments:
      - &columns {name: columns, type: any, description: "A column, a list of columns, or a selector such as `trainset.numeric_columns()`."}
      - &by {name: by, type: any, description: "A column or columns within whose groups to fit. An unseen group gets the fit of all rows."}
      - &suffix {name: suffix, type: str, description: "Keep the column, and add the result under its name with this ending."}

  - name: impute
    description: A recipe step. Fills nulls, and in float columns NaN and infinity too.
    arguments:
      - *columns
      - {name: strategy, type: str, description: "`mean` (the default), `median`, `mode` (of tied values, the smallest) or `constant`."}
      - {name: value, type: any, description: The constant.}
      - *by
      - *suffix

  - name: bin_quantile
    description: |
      A recipe step. Bins that hold equal numbers of training rows, numbered from 0. A bin holds its lower edge.
      Tied values stay together, and one that spans several quantiles gets a bin of its own. There may be fewer bins than asked for.
    arguments:
      - *columns
      - &bins {name: bins, type: int, description: "How many bins, from 2 to 1,000. The default is 10."}
      - *by
      - *suffix

  - name: one_hot
    description: |
      A recipe step. Replaces a column by a 0/1 column `<column>_<category>` for each category of the training rows,
      null included. An unseen category gives all zeros.
    arguments:
      - *columns
      - {name: max_categories, type: int, description: "A column with more is rejected. The default is 1,000."}
      - *suffix

  - name: target_encode
    description: |
      A recipe step. The target's mean in the row's category, as (sum + smoothing × prior) / (count + smoothing).
      Training rows get it from the other folds, prior included. An unseen category gets the prior.
    arguments:
      - *columns
      - {name: smoothing, type: any, description: How many rows the prior counts for. The default is 20.}
      - {name: toward, type: any, description: "A coarser column, such as a city's country. Its own smoothed mean is then the prior."}
      - {name: multiclass, type: bool, description: "Give a column `<column>_<class>` with the share of each of the target's classes, up to 200."}
      - *suffix

  - name: min_max
    description: A recipe step. Maps the training rows' range onto 0 to 1. Later values may fall outside. A constant column gives 0.
    arguments: [*columns, *by, *suffix]

  - name: robust_scale
    description: A recipe step. Subtracts the median and divides by the interquartile range, or by 1 where that is 0.
    arguments: [*columns, *by, *suffix]

  - name: log1p
    description: A recipe step. ln(1 + x). A negative value stops the run.
    arguments:
      - *columns
      - {name: signed, type: bool, description: "Take negative values too, as sign(x) × ln(1 + |x|)."}
      - *suffix

  - name: gauss_rank
    description: A recipe step. Maps a value's rank among the training rows onto the normal distribution, within ±5.199338.
    arguments:
      - *columns
      - {name: quantiles, type: int, description: "How many quantiles to keep, up to the default of 1,000."}
      - *by
      - *suffix

  - name: clip
    description: |
      A recipe step. Moves a value outside the limits to the nearer one. One of `quantiles`, `deviations`, `iqr` and
      `limits` sets them. The default is `quantiles=[0.01, 0.99]`.
    arguments:
      - *columns
      - &quantiles {name: quantiles, type: any, description: "The lower and the upper quantile. Either may be `none`."}
      - &deviations {name: deviations, type: any, description: This many population deviations from the mean.}
      - &iqr {name: iqr, type: any, description: "This many interquartile ranges beyond the quartiles, such as 1.5."}
      - &limits {name: limits, type: any, description: "The lower and the upper limit, as numbers. Either may be `none`."}
      - *by
      - *suffix

  - name: flag_outliers
    description: A recipe step. Adds `<column>_is_outlier`, which is 1 where `clip` would change the value, else 0.
    arguments: [*columns, *quantiles, *deviations, *iqr, *limits, *by, *suffix]

  - name: drop_outliers
    description: A recipe step. Drops the training rows in which `clip` would change a value, and counts them in the state. Other rows stay.
    arguments: [*columns, *quantiles, *deviations, *iqr, *limits, *by]

  - name: bin_width
    description: A recipe step. Bins of equal width over the training rows' range, numbered from 0. Values beyond it go to the end bins.
    arguments: [*columns, *bins, *by, *suffix]

  - name: bin_log
    description: A recipe step. Bin 0 holds values under 1, and bin k those from base^(k − 1) to under base^k. A negative value stops the run.
    arguments:
      - *columns
      - {name: base, type: any, description: A number above 1. The default is 2.}
      - *suffix

  - name: bin_edges
    description: A recipe step. Bins between given edges. Bin 0 is below the first edge, and every other bin holds its lower edge.
    arguments:
      - *columns
      - {name: edges, type: any, description: A list of rising numbers.}
      - {name: names, type: any, description: "Text for each bin instead of its number: one more name than edges."}
      - *suffix

  - name: map_values
    description: |
      A recipe step. Replaces values by rule, such as a city by its region. A value with no rule stays as it is,
      or becomes null where the rules turn text into numbers.
    arguments:
      - *columns
      - name: rules
        type: any
        description: "A dict, or the `ref()` of a table of two columns: a value and the text that it becomes. `fit` copies the table into the state."
      - {name: default, type: any, description: What a value with no rule becomes instead.}
      - *suffix

  - name: group_rare
    description: A recipe step. Replaces categories that are rare in the training rows, or unseen, by `other`. The result is text.
    arguments:
      - *columns
      - {name: min_count, type: int, description: "The fewest rows of a category that stays. The default is 10, unless `min_share` is given."}
      - {name: min_share, type: any, description: "The same as a share of the rows, such as 0.01."}
      - {name: other, type: str, description: What the rest become.}
      - {name: to, type: any, description: "A coarser column to back off to. A rare city in France becomes `other:FR`, or `other` if France is rare too."}
      - *suffix

  - name: cross
    description: A recipe step. Adds the text column `<a>_x_<b>`, which differs for every combination of the columns' categories.
    arguments:
      - *columns
      - &order {name: order, type: int, description: "2 combines every pair of the columns, 3 every triple. By default they make one combination."}
      - &name {name: name, type: str, description: The new column's name.}

  - name: product
    description: A recipe step. Adds `<a>_times_<b>`, the product of the columns.
    arguments: [*columns, *order, *name]

  - name: quotient
    description: A recipe step. Adds `<numerator>_per_<denominator>`, which is null where the denominator is 0.
    arguments:
      - {name: numerator, type: str, description: A column.}
      - {name: denominator, type: str, description: A column.}
      - *name

  - name: ordinal_encode
    description: A recipe step. Numbers the categories from 0, in sorted order with null last. An unseen category gets −1.
    arguments:
      - *columns
      - {name: order, type: any, description: "The categories, lowest first, instead of the sorted ones."}
      - *suffix

  - name: binary_encode
    description: |
      A recipe step. Numbers the sorted categories from 1, and replaces the column by that number's binary digits,
      `<column>_0` first. An unseen category gives all zeros.
    arguments: [*columns, *suffix]

  - name: hash_encode
    description: A recipe step. Hashes each category into a bucket, and replaces the column by a 0/1 column `<column>_<bucket>` for each.
    arguments:
      - *columns
      - {name: buckets, type: int, description: "The default is 32. As columns, at most 1,024."}
      - {name: as_columns, type: bool, description: "`false` gives one column with the bucket's number."}
      - {name: seed, type: int, description: Chooses the hash.}
      - *suffix

  - name: count_encode
    description: A recipe step. How many training rows have the row's category. An unseen category gets 0.
    arguments:
      - *columns
      - {name: share, type: bool, description: Divide by the number of training rows.}
      - *suffix

  - name: woe_encode
    description: |
      A recipe step. The weight of evidence for a 0/1 target, out of fold: ln[((p + 1) / (P + 2)) / ((q + 1) / (Q + 2))],
      where p and q are the category's positives and negatives, and P and Q the totals. An unseen category gets 0.
      The state holds each column's `information_value`.
    arguments: [*columns, *suffix]

  - name: odds_ratio_encode
    description: |
      A recipe step. The odds of a 0/1 target in the category over its odds in the rest, out of fold, with 0.5 added to
      each of the four counts. An unseen category gets 1.
    arguments: [*columns, *suffix]

  - name: flag_missing
    description: A recipe step. Adds `<column>_is_missing`, which is 1 for null, NaN and infinity, else 0.
    arguments: [*columns, *suffix]

  - name: drop
    description: A recipe step. Leaves columns out. Data to score need not have them.
    arguments: [*columns]
