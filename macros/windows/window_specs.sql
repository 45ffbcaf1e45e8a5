{% macro shifted(window, by, name=none) %}
    {% do trainset._check_required('shifted', {'window': window, 'by': by}) %}
    {{ return(dict(
        trainset._parse_window('shifted', 'window', window),
        shift=trainset._parse_duration('shifted', 'by', by),
        name=name or window ~ '_' ~ by ~ '_ago'
    )) }}
{% endmacro %}


{% macro change(window, by=none, name=none) %}
    {% do trainset._check_required('change', {'window': window}) %}
    {% if window == 'all' and by is none %}
        {% do trainset._raise_error('change', "the window 'all' has no period before it. Pass by=, such as by='30d'.") %}
    {% endif %}
    {{ return({
        'name': name or window ~ ('_vs_' ~ by if by else ''),
        'now': trainset._parse_window('change', 'window', window),
        'before': trainset.shifted(window, by or window),
    }) }}
{% endmacro %}


{#- A window spec: {name, length, shift}, in microseconds. 'all' has no length. -#}
{% macro _parse_window(caller_name, name, window) %}
    {% set length = none if window == 'all' else trainset._parse_duration(caller_name, name, window) %}
    {{ return({'name': window, 'length': length, 'shift': 0}) }}
{% endmacro %}


{#- The `windows` argument, as a list of window specs and changes. -#}
{% macro _parse_windows(caller_name, windows) %}
    {% set specs = [] %}
    {% for window in trainset._as_list(windows) %}
        {% set is_parsed = window is mapping and ('shift' in window or 'before' in window) %}
        {% do specs.append(window if is_parsed else trainset._parse_window(caller_name, 'windows', window)) %}
    {% endfor %}
    {{ return(specs) }}
{% endmacro %}


{#- Results are looked up by the window's name, so one name must mean one window. -#}
{% macro _deduplicate_windows(caller_name, windows) %}
    {% set by_name = {} %}
    {% for window in windows %}
        {% set first = by_name.setdefault(window.name, window) %}
        {% if first.length != window.length or first.shift != window.shift %}
            {% do trainset._raise_error(caller_name, "windows has two different windows named '" ~ window.name ~ "'. Pass another name= to trainset.shifted.") %}
        {% endif %}
    {% endfor %}
    {{ return(by_name.values() | list) }}
{% endmacro %}


{#- How far before as_of the boundaries of these windows are, in ascending order. -#}
{% macro _get_boundary_offsets(windows) %}
    {% set offsets = [] %}
    {% for window in windows %}
        {% do offsets.extend([window.shift, window.shift + window.length] if window.length else [window.shift]) %}
    {% endfor %}
    {{ return(offsets | unique | sort | list) }}
{% endmacro %}


{#- Declares how far back from as_of the columns `names` read. -#}
{% macro _declare_lookback(names, window) %}
    {% for name in names if not execute %}
        {% set lookback = trainset._format_duration(window.shift + window.length) if window.length else 'all' %}
        {% do trainset._declare_windows({trainset._shorten_name(name): lookback}) %}
    {% endfor %}
{% endmacro %}


{#- SQL for `offset` microseconds before `time`. -#}
{% macro _render_offset_time(time, offset) %}
    {{ return(time ~ ' - ' ~ trainset._render_labelled_duration(offset) if offset else time) }}
{% endmacro %}


{#- For SQL comments. It leaves out the window's name, which is the user's text. -#}
{% macro _format_window(window) %}
    {% set length = trainset._format_duration(window.length) if window.length else 'all time' %}
    {{ return(length ~ (', shifted by ' ~ trainset._format_duration(window.shift) if window.shift else '')) }}
{% endmacro %}


{#- For column descriptions: 'in the last 7 days', 'over all time'. -#}
{% macro _describe_window(window) %}
    {% if window == 'all' %}
        {{ return('over all time') }}
    {% endif %}
    {% set number, unit = window[:-1], {'s': 'second', 'm': 'minute', 'h': 'hour', 'd': 'day', 'w': 'week'}[window[-1]] %}
    {{ return('in the last ' ~ (unit if number == '1' else number ~ ' ' ~ unit ~ 's')) }}
{% endmacro %}
