models:
  - name: example_items
    description: Each simulated item with its price and its clicks so far.

  - name: example_item_state
    description: What `example_item_recipe` learnt from the catalogue.

  - name: example_item_features
    description: |
      Each item with `clicks_popularity`, the z-score of its log clicks; `price_for_category`, its distance from the
      category's median price in interquartile ranges; and `price_is_expensive`, 1 in the category's dearest fifth.

  - name: example_user_categories
    description: How many events each user has so far in each category.

  - name: example_preference_state
    description: What `example_preference_recipe` learnt of each user.

  - name: example_preferences
    description: Each user and category with `events_preference`, from 0 to 1 within the user.

  - name: example_price_tier_state
    description: The price quartiles of each category of the shop.

  - name: example_price_tiers
    description: Each product with `price_tier`, from 0 for the cheapest quarter of its category to 3.

  - name: example_purchases
    description: Each order line with its customer, time and price tier.

  - name: example_purchasing_power
    description: Each sample with `purchasing_power_all`, the mean price tier of the customer's earlier purchases.

  - name: example_count_samples
    description: The shop's samples, split with each customer's rows together.

  - name: example_counts
    description: Each sample with the customer's earlier orders, and how many of them came by the web.

  - name: example_count_state
    description: The quantiles of those counts on the training rows.

  - name: example_count_ranks
    description: The same samples, with each count and rate as a Gauss rank.
