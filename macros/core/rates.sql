{#- Statistics of a bin against a target, shared by bin counts and encoders. Arguments are SQL:
    a column, a call, or anything else in brackets. -#}

{% macro _render_smoothed_rate(total, count, prior, smoothing) %}
    {% if smoothing == 0 %}
        {{ return('coalesce(' ~ trainset._sql('double', total) ~ ' / nullif(' ~ count ~ ', 0), ' ~ prior ~ ')') }}
    {% endif %}
    {{ return('(' ~ total ~ ' + ' ~ smoothing ~ ' * (' ~ prior ~ ')) / (' ~ count ~ ' + ' ~ smoothing ~ ')') }}
{% endmacro %}


{#- Weight of evidence. p and q are the bin's positives and negatives; all_p and all_q, the totals. -#}
{% macro _render_woe(p, q, all_p, all_q) %}
    {{ return(
        'case when ' ~ p ~ ' + ' ~ q ~ ' > 0 then ln(' ~ trainset._sql('double', p ~ ' + 1') ~ ' / (' ~ all_p ~ ' + 2)'
        ~ ' / (' ~ q ~ ' + 1) * (' ~ all_q ~ ' + 2)) else 0 end'
    ) }}
{% endmacro %}


{% macro _render_odds_ratio(p, q, all_p, all_q) %}
    {{ return(
        'case when ' ~ p ~ ' + ' ~ q ~ ' > 0 then ' ~ trainset._sql('double', p ~ ' + 0.5') ~ ' / (' ~ q ~ ' + 0.5)'
        ~ ' / (' ~ all_p ~ ' - ' ~ p ~ ' + 0.5) * (' ~ all_q ~ ' - ' ~ q ~ ' + 0.5) else 1 end'
    ) }}
{% endmacro %}
