macros:
  - name: example_shop
    description: The entity set of the demo's simulated shop.

  - name: example_shop_selection
    description: The recipe that chooses the demo shop's features.
