{#- Each sample looks up the last version to start, and keeps it unless that has ended. A join on the whole
    range would pair every sample of a key with every version. -#}
{% macro _render_as_of(plan) %}
    {% set ctes = [] %}
    {% do trainset._add_checked_version_ctes(ctes, plan) %}
    {% if not plan.asof_join %}
        {% do trainset._add_forward_fill_ctes(ctes, plan) %}
    {% endif %}
    {% call trainset._render_query(ctes) %}
        -- Each row of the spine once, with the last version that started, unless it has ended.
        select
            {{ 'spine.*' if plan.selects_all else plan.spine_columns | join(', ') }},
            {% for attribute in plan.attributes %}
            case when {{ plan.as_of }} < _known_until then {{ attribute.alias }} end
                as {{ trainset._quote_identifier(attribute.name) }}{{ ',' if not loop.last }}
            {% endfor %}
        {% if plan.asof_join %}
        from {{ plan.spine }} as spine
        {{ plan.asof_join }} checked_versions
            on {% for key in plan.key_columns %}{{ key.spine }} = {{ key.alias }} and {% endfor %}{{ plan.as_of }} >= _known_from
        {% else %}
        from filled_versions as spine
        where _is_sample = 1
        {% endif %}
    {% endcall %}
{% endmacro %}


{% macro _add_checked_version_ctes(ctes, plan) %}
    {% set keys, infinity = plan.key_columns, trainset._render_infinite_time() %}
    {% set aliases = keys | map(attribute='alias') | join(', ') %}
    {% call trainset._add_cte(ctes, 'timed_versions') %}
        -- The versions, with their start and end in microseconds since 1970.
        select
            {% for key in keys %}
            {{ key.versions }} as {{ key.alias }},
            {% endfor %}
            {% for attribute in plan.attributes %}
            {% if plan.can_be_deleted %}
            case when lower({{ trainset._sql('text', 'dbt_is_deleted') }}) = 'true' then null else {{ attribute.sql }} end as {{ attribute.alias }},
            {% else %}
            {{ attribute.sql }} as {{ attribute.alias }},
            {% endif %}
            {% endfor %}
            {% if plan.start_offset %}
            {{ plan.start_offset }} as _start_offset, -- A date is known at the end of its day.
            {% endif %}
            {% if plan.end_offset %}
            {{ plan.end_offset }} as _end_offset,
            {% endif %}
            {{ plan.start_time }} as _starts_at,
            {{ 'coalesce(' ~ plan.end_time ~ ', ' ~ infinity ~ ')' if plan.end_time else infinity }} as _ends_at
        from {{ plan.versions }} as versions
        where {{ keys | map(attribute='versions') | join(' is not null and ') }} is not null
    {% endcall %}

    {% call trainset._add_cte(ctes, 'ordered_versions') %}
        -- Each version with the start of the next. One that ends as it starts was never valid.
        select *, lead(_starts_at) over (partition by {{ aliases }} order by _starts_at nulls last) as _next_start
        from timed_versions
        where _starts_at is null or _starts_at <> _ends_at
    {% endcall %}

    {% set next_start = trainset._sql('timestamp', 'case when abs(_next_start) < ' ~ infinity ~ ' then _next_start end') %}
    {% set overlap = [' overlap at ', next_start, '. Keep one version for each key and time.'] %}
    {% call trainset._add_cte(ctes, 'checked_versions') %}
        -- The interval in which each version is visible. Invalid or overlapping versions raise an error.
        select
            *,
            _starts_at{{ ' + _start_offset' if plan.start_offset }} as _known_from,
            _ends_at{{ ' + _end_offset' if plan.end_offset }} as _known_until
        from ordered_versions
        where case
            when _starts_at is null
                then {{ trainset._render_version_error(keys, 'a version of ', [' has no valid_from. Give it the time from which it was known.']) }}
            when _ends_at < _starts_at
                then {{ trainset._render_version_error(keys, 'a version of ', [' ends before it starts. Check valid_from and valid_to.']) }}
            when {{ '_next_start < _ends_at' if plan.end_time else '_next_start = _starts_at' }}
                then {{ trainset._render_version_error(keys, 'two versions of ', overlap) }}
            else 0
        end = 0
    {% endcall %}
{% endmacro %}


{% macro _render_version_error(keys, start, rest) %}
    {% set parts = [] %}
    {% for key in keys %}
        {% do parts.extend([(start if loop.first else ', ') ~ key.name ~ ' ', key.alias]) %}
    {% endfor %}
    {{ return(trainset._render_error('join_as_of', parts + rest)) }}
{% endmacro %}


{#- Versions and samples in one order for each key, a version before the samples at its start. There is no join:
    PostgreSQL would merge on the key alone, which is quadratic. -#}
{% macro _add_forward_fill_ctes(ctes, plan) %}
    {% set keys = plan.key_columns | map(attribute='alias') | join(', ') %}
    {% set filled_columns = plan.attributes | map(attribute='alias') | list + ['_known_until'] %}
    {% call trainset._add_cte(ctes, 'versions_and_samples') %}
        -- The versions and the rows of the spine in one table, to be sorted together.
        select
            {{ keys }}, _known_from as _sort_time, 0 as _is_sample,
            {{ filled_columns | join(', ') }},
            null as {{ plan.spine_columns | join(', null as ') }}
        from checked_versions
        union all
        select
            {{ plan.key_columns | map(attribute='spine') | join(', ') }}, {{ plan.as_of }}, 1,
            {{ 'null, ' * filled_columns | length }}{{ plan.spine_columns | join(', ') }}
        from {{ plan.spine }} as spine
    {% endcall %}
    {% call trainset._add_cte(ctes, 'version_groups') %}
        -- A version and the spine rows after it have the same number.
        select
            *,
            sum(1 - _is_sample) over (
                partition by {{ keys }} order by _sort_time nulls first, _is_sample rows unbounded preceding
            ) as _version_number
        from versions_and_samples
    {% endcall %}
    {% call trainset._add_cte(ctes, 'filled_versions') %}
        -- Each version fills its values forward to the spine rows that have its number.
        select
            {% for name in filled_columns %}
            first_value({{ name }}) over (partition by {{ keys }}, _version_number order by _is_sample rows unbounded preceding) as {{ name }},
            {% endfor %}
            _is_sample, {{ plan.spine_columns | join(', ') }}
        from version_groups
    {% endcall %}
{% endmacro %}
