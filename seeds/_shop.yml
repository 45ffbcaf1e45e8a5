seeds:
  - name: demo_shop_customers
    description: Simulated customers of a shop.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: customer_id
        description: The customer.
      - name: signed_up_at
        description: When the customer signed up.
      - name: country
        description: The customer's country code.
      - name: born_on
        description: The customer's date of birth.
  - name: demo_shop_products
    description: Simulated products.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: product_id
        description: The product.
      - name: category
        description: The product's category.
      - name: price
        description: The price of one unit.
  - name: demo_shop_orders
    description: Simulated orders. `delivery_days` is filled in at `delivered_at`.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: order_id
        description: The order.
      - name: customer_id
        description: Who ordered.
      - name: ordered_at
        description: When the order was placed.
      - name: channel
        description: Where it was placed, one of app, web and phone.
      - name: shipping
        description: The shipping charge.
      - name: delivery_days
        description: Days from the order to its delivery.
      - name: delivered_at
        description: When the order was delivered.
  - name: demo_shop_lines
    description: Simulated order lines, which have no time of their own.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: line_id
        description: The order line.
      - name: order_id
        description: The order that it belongs to.
      - name: product_id
        description: The product.
      - name: quantity
        description: The number of units.
      - name: amount
        description: The quantity times the product's price.
  - name: demo_shop_reviews
    description: Simulated product reviews.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: review_id
        description: The review.
      - name: customer_id
        description: Who wrote it.
      - name: product_id
        description: The product that it is about.
      - name: written_at
        description: When it was written.
      - name: stars
        description: The rating, from 1 to 5.
      - name: body
        description: The review's text.
  - name: demo_shop_samples
    description: Each simulated customer at five cutoffs, and whether they order in the 30 days that follow.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: customer_id
        description: The customer.
      - name: cutoff_at
        description: The moment of prediction.
      - name: ordered_again
        description: 1 if the customer orders in the 30 days from the cutoff, else 0.
