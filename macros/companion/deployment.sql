{% macro companion_store_pin(node_id, keeps_training_rows) %}
    {{ return(trainset._store_pin(node_id, keeps_training_rows)) }}
{% endmacro %}
