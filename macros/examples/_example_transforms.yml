macros:
  - name: example_item_recipe
    description: The demo's recipe for an item's popularity, and for how expensive it is for its category.

  - name: example_preference_recipe
    description: The demo's recipe for a user's liking for a category, from 0 for their least to 1 for their most visited.

  - name: example_price_tier_recipe
    description: The demo's recipe for a product's price quartile within its category.

  - name: example_count_recipe
    description: The demo's recipe that gives skewed bin counts a normal distribution, for a neural network.
