seeds:
  - name: demo_searches
    description: Simulated searches in a shop, from `trainset.simulate.search`. A few rows of each log are lost or repeated on purpose.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: search_id
        description: The search.
      - name: user_id
        description: Who searched.
      - name: searched_at
        description: When the search was made.
      - name: query
        description: The text that the user typed.
      - name: query_category
        description: The query's category.
  - name: demo_impressions
    description: Simulated results shown, in the order of a noisy ranker.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: search_id
        description: The search.
      - name: item_id
        description: The item that was shown.
      - name: position
        description: Its position in the results, from 1.
      - name: shown_price
        description: The price that it was shown with.
  - name: demo_clicks
    description: Simulated clicks, which follow both relevance and position.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: search_id
        description: The search.
      - name: item_id
        description: The item that was clicked.
      - name: clicked_at
        description: When it was clicked.
      - name: dwell_seconds
        description: How long the user stayed on the item, if that was measured.
      - name: disliked
        description: Whether the user marked the item as a bad result.
  - name: demo_actions
    description: Simulated views before a search, and purchases after a click.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: item_id
        description: The item.
      - name: user_id
        description: Who acted.
      - name: acted_at
        description: When the user acted.
      - name: action
        description: view or purchase.
  - name: demo_items
    description: Simulated items.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: item_id
        description: The item.
      - name: title
        description: The item's title.
      - name: category
        description: The item's category.
      - name: published_at
        description: When the item was published.
      - name: quality
        description: The item's quality score.
      - name: price
        description: The item's price.
  - name: demo_users
    description: Simulated user profiles.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: user_id
        description: The user.
      - name: country
        description: The user's country code.
      - name: age
        description: The user's age in years.
  - name: demo_candidates
    description: Simulated results to score.
    config:
      enabled: "{{ project_name == 'trainset' }}"
    columns:
      - name: user_id
        description: Who searches.
      - name: query
        description: The text that the user typed.
      - name: query_category
        description: The query's category.
      - name: item_id
        description: The item to score for the query.
      - name: shown_price
        description: The price that it would be shown with.
