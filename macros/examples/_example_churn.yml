macros:
  - name: example_churn_recipe
    description: The demo's recipe on the churn sets, for a linear model. Copy it into your project as a start.
