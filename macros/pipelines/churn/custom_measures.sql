{#- The setting `measures`: the user's own aggregates of the events, over the pipeline's windows. -#}

{#- {measure: description}. In a description, {0} is the column. -#}
{% macro _get_custom_measure_descriptions() %}
    {{ return({
        'count': 'Events',
        'share': 'Share of events',
        'count_distinct': 'Different values of {0}',
        'sum': 'Total {0}',
        'mean': 'Mean {0}',
        'min': 'Lowest {0}',
        'max': 'Highest {0}',
        'stddev': 'Standard deviation of {0}',
        'last': 'Latest {0}',
        'seconds_since_last': 'Seconds since the latest event',
        'seconds_since_first': 'Seconds since the first event',
    }) }}
{% endmacro %}


{#- The checked `settings.measures` as [{name, measure, column, where, windows, description}], sorted by name. -#}
{% macro _parse_custom_measures(settings) %}
    {% set example = '{invoices: {measure: count_distinct, column: invoice}}' %}
    {% if settings.measures and settings.measures is not mapping %}
        {% do trainset._raise_error('churn', 'measures is ' ~ trainset._format_value(settings.measures) ~ '. Write a dict, such as ' ~ example ~ '.') %}
    {% endif %}
    {% set measures = [] %}
    {% for name, entry in (settings.measures or {}).items() %}
        {% set path = 'measures.' ~ name %}
        {% if entry is not mapping or name is not string or not modules.re.match('[^\\W\\d_]\\w*$', name) %}
            {% do trainset._raise_error(
                'churn', 'measures has ' ~ trainset._format_value({name: entry})
                ~ '. Write a name of letters, digits and underscores with a dict, such as ' ~ example ~ '.'
            ) %}
        {% endif %}
        {% set measure = {'name': name | lower} %}
        {% set keys = ['measure', 'column', 'where', 'windows', 'description'] %}
        {% for key in entry %}
            {% do trainset._check_choice('churn', path, key, keys) %}
        {% endfor %}
        {% for key in keys %}
            {% do measure.update({key: entry.get(key)}) %}
        {% endfor %}
        {% do trainset._check_custom_measure(path, measure) %}
        {% do measures.append(measure) %}
    {% endfor %}
    {{ return(measures | sort(attribute='name')) }}
{% endmacro %}


{% macro _check_custom_measure(path, measure) %}
    {% set descriptions = trainset._get_custom_measure_descriptions() %}
    {% do trainset._check_choice('churn', path ~ '.measure', measure.measure, descriptions) %}
    {% for key in ['column', 'where', 'description'] if measure[key] is not none and measure[key] is not string %}
        {% do trainset._raise_error('churn', path ~ '.' ~ key ~ ' is ' ~ trainset._format_value(measure[key]) ~ '. Write text, in quotes.') %}
    {% endfor %}
    {% set required_key = 'where' if measure.measure == 'share' else 'column' if '{0}' in descriptions[measure.measure] else none %}
    {% if required_key and not measure[required_key] %}
        {% do trainset._raise_error('churn', path ~ ' has no ' ~ required_key ~ ', which the measure ' ~ measure.measure ~ ' needs.') %}
    {% endif %}
    {% for window in trainset._as_list(measure.windows) %}
        {% do trainset._parse_window('churn', path ~ '.windows', window) %}
    {% endfor %}
{% endmacro %}


{#- Raises an error where a measure names a column that is not in `columns`, or one of a kind that it cannot aggregate.
    The kinds are checked only if `columns` have them. -#}
{% macro _check_custom_measure_columns(settings, columns, fix) %}
    {% for measure in trainset._parse_custom_measures(settings) %}
        {% set path = 'measures.' ~ measure.name %}
        {% do trainset._check_condition('churn', path ~ '.where', trainset._normalize_sql(measure.where), columns, fix) if measure.where %}
        {% set column = trainset._find_column(columns, measure.column) if measure.column else none %}
        {% set numbers = ['integer', 'float', 'boolean'] %}
        {% set kinds = numbers if measure.measure in ['sum', 'mean', 'stddev'] else numbers + ['text'] if measure.measure in ['min', 'max', 'last'] else none %}
        {% if measure.column and not column and trainset._is_column_name(measure.column) %}
            {% do trainset._raise_error(
                'churn', path ~ " names the column '" ~ measure.column ~ "', which the input lacks. " ~ fix ~ trainset._format_column_choices(columns)
            ) %}
        {% elif kinds and column and column.get('kind') and column.kind not in kinds %}
            {% do trainset._raise_error(
                'churn', path ~ ' takes the ' ~ measure.measure ~ " of '" ~ column.name ~ "', of type " ~ column.type ~ ', and needs one of: '
                ~ kinds | join(', ') ~ '. Correct its values, or declare its kind in trainset_activity_extra_columns.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- Returns
        features  a list of {name, sql, description, window}
        daily     {name: measure} that the tiles hold
        groups    a list of {source, windows, measures} to compute together. `source` is 'days', 'events', or 'distinct'
                  for distinct counts of the events
    In the last two the measures have names of their own, which cannot collide with a working column. -#}
{% macro _plan_custom_measures(plan, suffix) %}
    {% set descriptions = trainset._get_custom_measure_descriptions() %}
    {% set features, daily, groups = [], {}, {} %}
    {% for measure in trainset._parse_custom_measures(plan) %}
        {% set windows = trainset._as_list(measure.windows or plan.windows) | unique | list %}
        {% set parts = trainset._decompose_custom_measure(
            'custom_' ~ loop.index, trainset._build_custom_measure(measure, plan.column_kinds), windows, plan.grain
        ) %}
        {% set group = groups.setdefault(([parts.source] + windows) | join(' '), {'source': parts.source, 'windows': windows, 'measures': {}}) %}
        {% do group.measures.update(parts.measures) %}
        {% do daily.update(parts.daily) %}

        {% set template = descriptions[measure.measure] %}
        {% set words = trainset._format(template, measure.column)
            ~ (' with a value in ' ~ measure.column if measure.column and '{0}' not in template else '')
            ~ (' where ' ~ measure.where | trim if measure.where else '') %}
        {% for window in windows %}
            {% do features.append({
                'name': trainset._shorten_name(measure.name ~ '_' ~ window),
                'sql': trainset._format(parts.sql, window),
                'description': (measure.description or words).rstrip('. \n') ~ ' ' ~ trainset._describe_window(window) ~ suffix,
                'window': window,
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return({'features': features, 'daily': daily, 'groups': groups.values() | list}) }}
{% endmacro %}


{#- How the `window_features` measure `name` is computed: its `source`, the `daily` measures that it needs in the tiles, the
    `measures` of that source, and `sql` over their columns, with {0} for the window. It comes from the tiles if it can be
    merged from them, and none of `windows` starts inside one. -#}
{% macro _decompose_custom_measure(name, measure, windows, grain) %}
    {% set kind, column = measure.measure, name ~ '_{0}' %}
    {% set lengths = trainset._parse_windows('churn', windows) | map(attribute='length') | select | list %}
    {% set grain_length = trainset._parse_duration('churn', 'grain', grain) if grain else 1 %}
    {% if kind not in ['count', 'sum', 'mean', 'min', 'max'] or trainset._compute_gcd(lengths) % grain_length %}
        {{ return({'source': 'distinct' if kind == 'count_distinct' else 'events', 'daily': {}, 'measures': {name: measure}, 'sql': column}) }}
    {% elif kind == 'mean' %}
        {% set count_name = name ~ '_count' %}
        {% set has_value = ['(' ~ measure.columns[0] ~ ') is not null', measure.where] | select | join(' and ') %}
        {{ return({
            'source': 'days',
            'daily': {name: dict(measure, measure='sum'), count_name: trainset.count(has_value)},
            'measures': {name: trainset.sum(name), count_name: trainset.sum(count_name)},
            'sql': column ~ ' / nullif(' ~ count_name ~ '_{0}, 0)',
        }) }}
    {% endif %}
    {{ return({
        'source': 'days',
        'daily': {name: measure},
        'measures': {name: trainset._build_measure('sum' if kind == 'count' else kind, name, none)},
        'sql': trainset._sql('bigint', column) if kind == 'count' else column,
    }) }}
{% endmacro %}


{#- One of `_parse_custom_measures` as a measure of `window_features`. A boolean column counts as 1 or 0. A measure that
    takes no column skips the events where it is null, like SQL's count(column). -#}
{% macro _build_custom_measure(measure, column_kinds) %}
    {% set name = (measure.column or '') | lower %}
    {% set value = trainset._render_expression(name if name in column_kinds else measure.column) if name else none %}
    {% set where = '(' ~ trainset._normalize_sql(measure.where) ~ ')' if measure.where else none %}
    {% if '{0}' in trainset._get_custom_measure_descriptions()[measure.measure] %}
        {% set flag = 'case when ' ~ value ~ ' then 1 when not ' ~ value ~ ' then 0 end' %}
        {{ return(trainset._build_measure(measure.measure, flag if column_kinds.get(name) == 'boolean' else value, where)) }}
    {% endif %}
    {% set has_value = value ~ ' is not null' if value else none %}
    {% if measure.measure == 'share' %}
        {{ return(trainset.mean('case when ' ~ where ~ ' then 1 else 0 end', has_value)) }}
    {% endif %}
    {{ return(dict(trainset.count([has_value, where] | select | join(' and ') or none), measure=measure.measure)) }}
{% endmacro %}
