{#- The input `trainset_customers`: each sample's profile columns, as they were at its cutoff if the input has versions. -#}

{#- For the staged `customers`:
        valid_from, valid_to  its columns that bound a version, or none. A dbt snapshot has its own names for them
        columns               its profile columns, as in `_fetch_columns`, sorted by name
        outputs               [{name, sql, description}], over columns with the prefix `_profile_` and `cutoff_at` -#}
{% macro _plan_churn_profiles(settings, customers) %}
    {% set all_columns = trainset._fetch_columns(customers) or [] %}
    {% set plan = {'columns': [], 'outputs': []} %}
    {% for name in ['valid_from', 'valid_to'] %}
        {% set column = trainset._find_column(all_columns, name) or trainset._find_column(all_columns, 'dbt_' ~ name) %}
        {% do plan.update({name: column.name if column else none}) %}
    {% endfor %}
    {% if plan.valid_to and not plan.valid_from %}
        {% do trainset._raise_error('churn', 'trainset_customers has valid_to but no valid_from. Map it in trainset_customers_columns.') %}
    {% endif %}

    {% set excluded = [
        'user_id', 'valid_from', 'valid_to', 'loaded_at', 'dbt_valid_from', 'dbt_valid_to', 'dbt_scd_id', 'dbt_updated_at', 'dbt_is_deleted',
    ] %}
    {% set immutable_names = trainset._normalize_column_names(trainset._as_list(settings.immutable_times)) %}
    {% set time_names = [] %}
    {% for column in all_columns | sort(attribute='name') if column.name | lower not in excluded %}
        {% set key = trainset._normalize_column_name(column.name) %}
        {% do time_names.append(key) if column.kind in ['date', 'timestamp'] %}
        {% do plan.columns.append(column) %}
        {% do plan.outputs.extend(trainset._plan_profile_outputs(column, plan.valid_from is not none, key in immutable_names)) %}
    {% endfor %}
    {% for name in trainset._as_list(settings.immutable_times)
        if trainset._is_building() and plan.columns and trainset._normalize_column_name(name) not in time_names %}
        {% do trainset._raise_error('churn', "immutable_times has '" ~ name ~ "', which is not a date or timestamp column of trainset_customers.") %}
    {% endfor %}
    {% do trainset._check_new_names(
        'churn', ['user_id'] + plan.outputs | map(attribute='name') | list, none,
        'Rename its column in trainset_customers_columns, or leave it out with null.'
    ) %}
    {{ return(plan) }}
{% endmacro %}


{#- Without versions, a time is hidden until it has passed. Even so it is a feature only if it is declared immutable: a time
    that is overwritten, such as the last login, would be hidden for exactly the users who come back. -#}
{% macro _plan_profile_outputs(column, is_versioned, is_immutable) %}
    {% set name = 'user_' ~ modules.re.sub('\\W+', '_', column.name | lower) %}
    {% set value = trainset._quote_identifier(trainset._shorten_name('_profile_' ~ column.name)) %}
    {% set subject = "The user's " ~ column.name %}
    {% set description = subject ~ (' as of the cutoff.' if is_versioned else ' as it is today, since trainset_customers has no valid_from.') %}
    {% set outputs = [] %}
    {% if column.kind in ['date', 'timestamp'] %}
        {% set is_feature = is_versioned or is_immutable %}
        {% set is_known = trainset._render_known_micros(value, column.kind) ~ ' < ' ~ trainset._sql('micros', 'cutoff_at') %}
        {% set time = value if is_versioned else 'case when ' ~ is_known ~ ' then ' ~ value ~ ' end' %}
        {% set description = description if is_versioned else subject ~ ', if it is before the cutoff.' %}
        {% do outputs.append((name, time, description ~ ('' if is_feature else ' If it never changes once set, list it in immutable_times to get a feature.'))) %}
        {% set elapsed = trainset._sql('double', trainset._sql('micros', 'cutoff_at') ~ ' - ' ~ trainset._sql('micros', time)) %}
        {% do outputs.append((name ~ '_days', elapsed ~ ' / 86400000000 /* 1d */', "Days from the user's " ~ column.name ~ ' to the cutoff.')) if is_feature %}
    {% elif column.kind == 'float' %}
        {% set number = trainset._sql('double', value) %}
        {% do outputs.append((name, 'case when ' ~ trainset._sql('is_finite', number) ~ ' then ' ~ number ~ ' end', description)) %}
    {% else %}
        {% do outputs.append((name, trainset._sql('text', value) if column.kind == 'text' else value, description)) %}
    {% endif %}

    {% set planned = [] %}
    {% for output_name, sql, output_description in outputs %}
        {% do planned.append({'name': trainset._shorten_name(output_name), 'sql': sql, 'description': output_description}) %}
    {% endfor %}
    {{ return(planned) }}
{% endmacro %}


{#- One row for each of `samples`, with the outputs of `_plan_churn_profiles`. They are null for a user with no profile. -#}
{% macro _render_churn_profiles(settings, samples, customers) %}
    {% set plan = trainset._plan_churn_profiles(settings, customers) %}
    {% set ctes = [] %}
    {% if plan.columns and plan.valid_from %}
        {% call trainset._add_cte(ctes, 'profiled') %}
            {{ trainset.join_as_of(
                spine=samples, as_of='cutoff_at', versions=customers, by='user_id', columns=plan.columns | map(attribute='name') | list,
                valid_from=plan.valid_from, valid_to=plan.valid_to, prefix='_profile_'
            ) | trim | indent(12) }}
        {% endcall %}
    {% elif plan.columns %}
        {% do trainset._add_current_profile_cte(ctes, plan, samples, customers) %}
    {% endif %}
    {% call trainset._render_query(ctes) %}
        select
            user_id,
            cutoff_at{{ ',' if plan.outputs }}
            {% for output in plan.outputs %}
            {{ output.sql }} as {{ trainset._quote_identifier(output.name) }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ 'profiled' if ctes else samples }} as _samples
    {% endcall %}
{% endmacro %}


{% macro _add_current_profile_cte(ctes, plan, samples, customers) %}
    {% if trainset._is_building() %}
        {% do log(
            'trainset.churn: trainset_customers has no valid_from, so past samples see the current ' ~ plan.columns | map(attribute='name') | join(', ')
            ~ '. Leave out any that changes when a user leaves, with trainset_customers_columns: {<column>: null}.', info=true
        ) %}
    {% endif %}
    {% set failure = trainset._render_error('churn', [
        'trainset_customers has ', '_row_count', " rows for the user '", '_customers.user_id',
        "'. Keep one, or map valid_from in trainset_customers_columns if they are versions."
    ]) %}
    {% call trainset._add_cte(ctes, 'profiled') %}
        -- Each sample with its user's only profile.
        select
            {% for column in plan.columns %}
            _customers.{{ trainset._quote_identifier(column.name) }} as {{ trainset._quote_identifier(trainset._shorten_name('_profile_' ~ column.name)) }},
            {% endfor %}
            _samples.user_id,
            _samples.cutoff_at
        from {{ samples }} as _samples
        left join (
            select *, count(*) over (partition by user_id) as _row_count from {{ customers }} as _customers
        ) as _customers on _samples.user_id = _customers.user_id
        where case when _row_count > 1 then {{ failure }} else 0 end = 0
    {% endcall %}
{% endmacro %}
