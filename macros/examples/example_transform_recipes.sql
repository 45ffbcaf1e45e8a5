{% macro example_item_recipe() %}
    {{ return(trainset.recipe(
        split=none,
        steps=[
            trainset.log1p('clicks', suffix='_popularity'),
            trainset.standardize('clicks_popularity'),
            trainset.robust_scale('price', by='category', suffix='_for_category'),
            trainset.flag_outliers('price', quantiles=[none, 0.8], by='category', suffix='_is_expensive'),
        ]
    )) }}
{% endmacro %}


{% macro example_preference_recipe() %}
    {{ return(trainset.recipe(split=none, steps=[trainset.min_max('events', by='user_id', suffix='_preference')])) }}
{% endmacro %}


{% macro example_price_tier_recipe() %}
    {{ return(trainset.recipe(split=none, steps=[trainset.bin_quantile('price', bins=4, by='category', suffix='_tier')])) }}
{% endmacro %}


{% macro example_count_recipe() %}
    {{ return(trainset.recipe(steps=[trainset.gauss_rank(trainset.numeric_columns('customer_id_*'))])) }}
{% endmacro %}
