{% macro churn_score_labels(scores, period, key_event=none, earlier_versions=none) %}
    {%- do trainset._check_required('churn_score_labels', {'scores': scores, 'period': period}) %}
    {%- set plan, events = trainset.churn_plan(), ref('int_churn_events') %}
    {%- set definitions, listed = [], [] %}
    {%- for definition in trainset._as_list(earlier_versions) %}
        {%- set literals = [] %}
        {%- for version in definition.versions %}
            {%- do literals.append(trainset._render_literal(version)) %}
        {%- endfor %}
        {%- do listed.extend(literals) %}
        {%- do definitions.append(dict(definition, condition='model_version in (' ~ literals | join(', ') ~ ')')) %}
    {%- endfor %}
    {%- do definitions.append({
        'period': period, 'key_event': key_event, 'condition': 'model_version not in (' ~ listed | join(', ') ~ ')' if listed else 'true',
    }) %}

    {%- set ctes = [] %}
    {%- for definition in definitions %}
        {%- call trainset._add_cte(ctes, 'scored_' ~ loop.index) %}
            -- The samples that were scored for a period of {{ definition.period }}.
            select distinct user_id, cutoff_at, model_version from {{ scores }} as _scores where {{ definition.condition }}
        {%- endcall %}
        {%- call trainset._add_cte(ctes, 'returns_' ~ loop.index) %}
            -- Their key events in that period, where it is over.
            {{ trainset.window_labels(
                spine='scored_' ~ loop.index, as_of='cutoff_at', events=events, event_time='occurred_at', by='user_id',
                horizon=definition.period, measures={'return_events': trainset.count(where=definition.get('key_event'))},
                observed_until=plan.observed_until, max_silence=plan.max_silence
            ) | trim | indent(12) }}
        {%- endcall %}
    {%- endfor %}
    {%- call trainset._render_query(ctes) %}
        select _scores.*, case when _returns.return_events = 0 then 1 else 0 end as churned
        from {{ scores }} as _scores
        inner join (select * from returns_{{ range(1, definitions | length + 1) | join(' union all select * from returns_') }}) as _returns
            on _scores.user_id = _returns.user_id and _scores.cutoff_at = _returns.cutoff_at and _scores.model_version = _returns.model_version
    {%- endcall %}
{% endmacro %}
