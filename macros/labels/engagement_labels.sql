{% macro click_label(dwell, clicked=none, disliked=none, thresholds=[10, 30]) %}
    {% do trainset._check_required('click_label', {'dwell': dwell}) %}
    {% set thresholds = trainset._parse_dwell_thresholds('click_label', 'thresholds', thresholds) %}
    {% do trainset._declare_outcomes([dwell, clicked, disliked]) %}
    {{ return(trainset._declare_label_expression(trainset._render_click_grade(dwell, clicked, disliked, thresholds))) }}
{% endmacro %}


{% macro _render_click_grade(dwell, clicked, disliked, thresholds) %}
    {% set dwell = trainset._render_expression(dwell) %}
    {% set branches = [] %}
    {% if clicked %}
        {% do branches.append('when not coalesce(' ~ trainset._render_expression(clicked) ~ ', false) then 0') %}
    {% else %}
        {% do branches.append('when ' ~ dwell ~ ' is null then 0') %}
    {% endif %}
    {% if disliked %}
        {% do branches.append('when ' ~ trainset._render_expression(disliked) ~ ' then 0') %}
    {% endif %}
    {% for seconds in thresholds %}
        {% do branches.append('when ' ~ dwell ~ ' < ' ~ seconds ~ ' then ' ~ loop.index) %}
    {% endfor %}
    {{ return('case ' ~ branches | join(' ') ~ ' else ' ~ (thresholds | length + 1) ~ ' end') }}
{% endmacro %}


{% macro effective_click(dwell, clicked=none, disliked=none, min_dwell=10) %}
    {% do trainset._check_required('effective_click', {'dwell': dwell}) %}
    {% do trainset._check_number('effective_click', 'min_dwell', min_dwell, above=0) %}
    {% do trainset._declare_outcomes([dwell, clicked, disliked]) %}
    {% set grade = trainset._render_click_grade(dwell, clicked, disliked, [min_dwell]) %}
    {{ return(trainset._declare_label_expression('case when ' ~ grade ~ ' = 2 then 1 else 0 end')) }}
{% endmacro %}


{% macro watch_label(played, duration, min_share=0.5, min_seconds=30) %}
    {% do trainset._check_required('watch_label', {'played': played, 'duration': duration}) %}
    {% do trainset._check_number('watch_label', 'min_share', min_share, above=0, most=1) %}
    {% do trainset._check_number('watch_label', 'min_seconds', min_seconds, above=0) %}
    {% do trainset._declare_outcomes([played]) %}
    {% set played, duration = trainset._render_expression(played), trainset._render_expression(duration) %}
    {{ return(trainset._declare_label_expression(
        'case when ' ~ played ~ ' >= ' ~ min_seconds ~ ' or (' ~ duration ~ ' > 0 and '
        ~ trainset.ratio(played, duration) ~ ' >= ' ~ min_share ~ ') then 1 else 0 end'
    )) }}
{% endmacro %}


{% macro _parse_dwell_thresholds(caller_name, name, thresholds) %}
    {% set thresholds = trainset._as_list(thresholds) %}
    {% do trainset._check_required(caller_name, {name: thresholds}) %}
    {% for seconds in thresholds %}
        {% do trainset._check_number(caller_name, 'a value of ' ~ name, seconds, above=0 if loop.first else loop.previtem) %}
    {% endfor %}
    {{ return(thresholds) }}
{% endmacro %}
