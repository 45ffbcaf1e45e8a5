macros:
  - name: tokens
    description: |
      An expression: the list of a text's tokens, the same on every engine. A token is a lower-cased word;
      spaces, punctuation (`_` and `'` too), symbols and emoji separate words. Chinese and Japanese have no spaces,
      so they give overlapping pairs of characters: `USB充电器` is `usb`, `充电`, `电器`. Null gives null.

      {% raw %}
      ```sql
      select {{ trainset.tokens('category') }} as words from {{ ref('orders') }}
      ```
      {% endraw %}
    arguments:
      - &text
        name: text
        type: str
        description: A column or a SQL expression.
      - &for_search
        name: for_search
        type: bool
        description: |
          Tokenise as the search pipeline does: `+` and `#` stay at the end of a word (`c++`, `c#`), and full-width
          letters and digits become ASCII.

  - name: normalize_text
    description: |
      An expression: the tokens of a text with one space between them, so `Red  shoes!` equals `red shoes`.

      {% raw %}
      ```sql
      select {{ trainset.normalize_text('category') }} as category from {{ ref('orders') }}
      ```
      {% endraw %}
    arguments:
      - *text
      - *for_search

  - name: token_rows
    description: |
      One row for each token of each row: the columns `keep`, `token`, and `token_position`, from 1.
      A text with no token gives no row.

      {% raw %}
      ```sql
      {{ trainset.token_rows(ref('orders'), 'category', keep='order_id') }}
      ```
      {% endraw %}
    arguments:
      - name: data
        type: relation
        description: The table of texts.
      - *text
      - name: keep
        type: any
        description: The column or columns to carry over, such as the table's key.
      - *for_search
