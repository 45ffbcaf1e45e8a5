{#- The guards of splits and sampling. core/guards.sql says how a guard behaves. -#}

{#- `_render_label_guard` for one label on the training rows of `data`. -#}
{% macro _render_training_label_guard(caller_name, data, label) %}
    {% set fix = 'Pass data whose training rows have both negatives and positives: check the label, or split with stratify.' %}
    {{ return(trainset._render_label_guard(caller_name, data, label, fix, "split = 'train'")) }}
{% endmacro %}


{#- Fails if one of `splits`, or one of `folds` folds, has no row in `source`, which has the columns `split` and `fold`.
    Where `source` is cut off at `row_limit` rows, reaching that limit passes. -#}
{% macro _render_split_guard(caller_name, source, splits, folds, fix, row_limit=none) %}
    {% set guard %}
        select
            case
                when count(*) = 0{{ ' or count(*) >= ' ~ row_limit if row_limit }} then 0
                {% for name in splits %}
                when count(case when split = '{{ name }}' then 1 end) = 0 then {{ trainset._render_error(caller_name, [
                    "the split '" ~ name ~ "' is empty, with ", 'count(*)', ' rows, groups or times to assign. ' ~ fix
                ]) }}
                {% endfor %}
                when count(distinct fold) < {{ folds }} then {{ trainset._render_error(caller_name, [
                    'the training rows fill ', 'count(distinct fold)', ' of ' ~ folds ~ ' folds, and the rest are empty. ' ~ fix
                ]) }}
                else 0
            end
        from {{ source }}
    {% endset %}
    {{ return(trainset._render_guard_predicate('No split or fold is empty.', guard)) }}
{% endmacro %}


{#- The same for folds that are `hash` modulo `folds`, where `source` has the training rows. It hashes a bounded number of
    rows: at 40 rows or groups per fold, the probability of an empty fold is under 1e-15. -#}
{% macro _render_fold_guard(caller_name, source, groups, hash, folds, fix) %}
    {% set row_limit = 40 * folds %}
    {% set assigned = '(select ' ~ trainset._render_hash_fold('_hash', folds) ~ ' as fold from '
        ~ trainset._render_hash_sample(source, groups, hash, row_limit) ~ ') as assigned' %}
    {{ return(trainset._render_split_guard(caller_name, assigned, [], folds, fix, row_limit)) }}
{% endmacro %}


{#- A subquery of `_hash` for at most `row_limit` distinct `groups` (SQL), or rows if there are no groups. -#}
{% macro _render_hash_sample(source, groups, hash, row_limit) %}
    {% set grouping = ' group by ' ~ groups | join(', ') if groups else '' %}
    {{ return('(select ' ~ hash ~ ' as _hash from ' ~ source ~ grouping ~ ' limit ' ~ row_limit ~ ') as hashed') }}
{% endmacro %}
