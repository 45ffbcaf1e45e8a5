{% macro default__trainset_scoring() %}
    {#- float32  a cast to a 32-bit float, or none where the engine has no such type -#}
    {{ return({'float32': none}) }}
{% endmacro %}


{% macro duckdb__trainset_scoring() %}
    {{ return({'float32': 'cast({0} as real)'}) }}
{% endmacro %}


{% macro postgres__trainset_scoring() %}
    {{ return({'float32': 'cast({0} as real)'}) }}
{% endmacro %}


{% macro spark__trainset_scoring() %}
    {{ return({'float32': 'cast({0} as float)'}) }}
{% endmacro %}
