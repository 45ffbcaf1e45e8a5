{% macro example_churn_recipe() %}
    {{ return(trainset.recipe(
        target='churned',
        id=['user_id', 'cutoff_at'],
        steps=[
            trainset.impute(trainset.numeric_columns(), strategy='median'),
            trainset.standardize(trainset.numeric_columns()),
            trainset.target_encode('last_category', smoothing=20),
        ]
    )) }}
{% endmacro %}
