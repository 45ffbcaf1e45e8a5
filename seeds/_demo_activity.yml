seeds:
  - name: demo_activity
    description: |
      Simulated visits to a shop, from `trainset.simulate.activity`. Users fade before they leave, and until
      then are never away for more than 21 days.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: user_id
        description: The user.
      - name: occurred_at
        description: When the event happened.
      - name: event_type
        description: What the user did.
      - name: item_id
        description: The item that the event concerns.
      - name: category
        description: The item's category.
      - name: amount
        description: The amount paid. Null unless the event is a purchase.
      - name: duration_seconds
        description: How long the event lasted.
