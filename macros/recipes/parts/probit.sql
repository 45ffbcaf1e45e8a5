{#- The inverse normal function of `stats.share`, which no engine has, by Peter Acklam's rational approximation: its
    relative error is under 1.2e-9. Shares are kept 1e-7 from the ends, where it is infinite. The first two macros
    go in a step's `prepare`. -#}

{% macro _prepare_probit_distance(column, stats, step) %}
    {{ return({'distance': stats.share ~ ' - 0.5', 'share': none}) }}
{% endmacro %}


{% macro _prepare_probit_variable(column, stats, step) %}
    {% set d = stats.distance %}
    {{ return({'t': 'case when abs(' ~ d ~ ') <= 0.47575 then ' ~ d ~ ' * ' ~ d
        ~ ' when abs(' ~ d ~ ') < 0.4999999 then sqrt(-2 * ln(0.5 - abs(' ~ d ~ '))) end'}) }}
{% endmacro %}


{#- Each polynomial is in Horner's form. -#}
{% macro _render_probit(column, stats, step) %}
    {% set distance, t = stats.distance, stats.t -%}
case
when abs({{ distance }}) <= 0.47575 then {{ distance }}
    * (((((-39.69683028665376e0 * {{ t }} + 220.9460984245205e0) * {{ t }} - 275.9285104469687e0) * {{ t }}
    + 138.357751867269e0) * {{ t }} - 30.66479806614716e0) * {{ t }} + 2.506628277459239e0)
    / (((((-54.47609879822406e0 * {{ t }} + 161.5858368580409e0) * {{ t }} - 155.6989798598866e0) * {{ t }}
    + 66.80131188771972e0) * {{ t }} - 13.28068155288572e0) * {{ t }} + 1e0)
else sign({{ distance }}) * coalesce(
    -(((((-0.007784894002430293e0 * {{ t }} - 0.3223964580411365e0) * {{ t }} - 2.400758277161838e0) * {{ t }}
    - 2.549732539343734e0) * {{ t }} + 4.374664141464968e0) * {{ t }} + 2.938163982698783e0)
    / ((((0.007784695709041462e0 * {{ t }} + 0.3224671290700398e0) * {{ t }} + 2.445134137142996e0) * {{ t }}
    + 3.754408661907416e0) * {{ t }} + 1e0),
    5.199337582605575e0
)
end
{%- endmacro %}
