{% macro target_encode(columns, smoothing=20, toward=none, multiclass=false, suffix=none) %}
    {% do trainset._check_number('target_encode', 'smoothing', smoothing, least=0) %}
    {% set lookups = [trainset.lookup(trainset._render_target_means, trainset._list_target_mean_names, key=toward, out_of_fold=true)] %}
    {% if toward %}
        {% do lookups.append(trainset.lookup(trainset._render_target_sums, trainset._list_target_sum_names, out_of_fold=true)) %}
    {% endif %}
    {{ return(trainset.step(
        'target_encode', columns, version=1, suffix=suffix, reads='category', returns='float',
        uses_target='classes' if multiclass else true,
        options={'smoothing': smoothing, 'toward': toward, 'multiclass': multiclass},
        statistics=none if multiclass else trainset._build_target_priors, learn=trainset._fit_target_classes if multiclass else none,
        required_statistics=(['classes', 'encoding_1'] if multiclass else ['encoding']) + (['n'] if toward else []),
        lookups=lookups, expression=trainset._render_target_encode
    )) }}
{% endmacro %}


{#- What is averaged, by the ending that its statistics' names get: the target, or for each class 0 or 1. -#}
{% macro _build_target_outcomes(step) %}
    {% set outcomes = {} if step.multiclass else {'': step.target} %}
    {% for class in step.learnt.classes %}
        {% do outcomes.update({'_' ~ loop.index: 'case when ' ~ step.label ~ ' = ' ~ trainset._render_literal(class)
            ~ ' then 1 else 0 end'}) %}
    {% endfor %}
    {{ return(outcomes) }}
{% endmacro %}


{% macro _build_target_priors(column, step) %}
    {% set priors = {} %}
    {% for ending, outcome in trainset._build_target_outcomes(step).items() %}
        {% do priors.update({'prior' ~ ending: 'sum(' ~ step.weight ~ ' * ' ~ outcome ~ ') / sum(' ~ step.weight ~ ')'}) %}
    {% endfor %}
    {{ return(priors) }}
{% endmacro %}


{% macro _fit_target_classes(column, step) %}
    {% set classes = trainset._fetch_categories(step.label, step, 200, 'the target',
        'For a numeric target, leave out multiclass=true.') %}
    {% set priors = trainset._build_target_priors(column, dict(step, learnt={'classes': classes})) %}
    {{ return(dict(zip(priors, trainset._fetch_aggregates(step.rows, priors.values() | list)), classes=classes)) }}
{% endmacro %}


{% macro _list_target_mean_names(step) %}
    {% set names = [] %}
    {% for ending in trainset._build_target_outcomes(step) %}
        {% do names.append('encoding' ~ ending) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{% macro _list_target_sum_names(step) %}
    {{ return(trainset._build_target_sums(step) | list) }}
{% endmacro %}


{% macro _build_target_sums(step) %}
    {% set sums = {'n': 1} %}
    {% for ending, outcome in trainset._build_target_outcomes(step).items() %}
        {% do sums.update({'total' ~ ending: outcome}) %}
    {% endfor %}
    {{ return(sums) }}
{% endmacro %}


{% macro _render_target_means(key, step) %}
    {% set means = {} %}
    {% for ending in trainset._build_target_outcomes(step) %}
        {% set prior = 'all_total' ~ ending ~ ' / all_n' %}
        {% do means.update({'encoding' ~ ending: trainset._render_smoothed_rate('total' ~ ending, 'n', prior, step.smoothing)}) %}
    {% endfor %}
    {{ return(trainset._render_out_of_fold_lookup(key, step, trainset._build_target_sums(step), means)) }}
{% endmacro %}


{% macro _render_target_sums(key, step) %}
    {% set sums = trainset._build_target_sums(step) %}
    {{ return(trainset._render_out_of_fold_lookup(key, step, sums, dict(zip(sums, sums)))) }}
{% endmacro %}


{#- With `toward`, the encoding that is looked up is the group's, and serves as the category's prior. -#}
{% macro _render_target_encode(column, stats, step) %}
    {% set names = trainset._build_category_names(step.output, step.learnt.classes) if step.multiclass else [step.output] %}
    {% set outputs = {step.output: none} if step.multiclass else {} %}
    {% for name, ending in zip(names, trainset._build_target_outcomes(step)) %}
        {% set mean = 'coalesce(' ~ stats['encoding' ~ ending] ~ ', ' ~ stats['prior' ~ ending] ~ ')' %}
        {% do outputs.update({name: mean if not step.toward else trainset._render_smoothed_rate(
            'coalesce(' ~ stats['total' ~ ending] ~ ', 0)', 'coalesce(' ~ stats.n ~ ', 0)', mean, step.smoothing
        )}) %}
    {% endfor %}
    {{ return(outputs) }}
{% endmacro %}
