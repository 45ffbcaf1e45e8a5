{% macro example_shop() %}
    {{ return(trainset.entity_set(
        entities=[
            trainset.entity('customers', ref('demo_shop_customers'), key='customer_id', time='signed_up_at'),
            trainset.entity('products', ref('demo_shop_products'), key='product_id', static=true),
            trainset.entity(
                'orders', ref('demo_shop_orders'), key='order_id', time='ordered_at',
                known_at={'delivery_days': 'delivered_at'}
            ),
            trainset.entity('lines', ref('demo_shop_lines'), key='line_id'),
            trainset.entity('reviews', ref('demo_shop_reviews'), key='review_id', time='written_at', text='body'),
        ],
        links=[
            trainset.link('orders.customer_id', 'customers'),
            trainset.link('lines.order_id', 'orders'),
            trainset.link('lines.product_id', 'products'),
            trainset.link('reviews.customer_id', 'customers'),
            trainset.link('reviews.product_id', 'products'),
        ]
    )) }}
{% endmacro %}


{% macro example_shop_selection() %}
    {{ return(trainset.recipe(target='ordered_again', steps=trainset.selection_steps(k=30, time='cutoff_at'))) }}
{% endmacro %}
