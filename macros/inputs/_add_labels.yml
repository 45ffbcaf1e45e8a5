macros:
  - name: add_labels
    description: |
      Each row of `data` once, with its label filled in from the label files that `trainset request-labels` wrote.
      It adds `label_round`, which is 0 for a label of `data` and counts the files from 1 in the order of their names, and
      `row_checksum`, which ties a requested row to its row of `data`. An unknown id, an invalid label, and two different labels for one row are
      errors that name the file and row.

      {% raw %}
      ```jinja
      {{ trainset.add_labels(ref('tickets_split'), key='ticket_id', label='topic') }}
      ```
      {% endraw %}
    arguments:
      - {name: data, type: relation, description: "The labelled and unlabelled rows together, with their `split`."}
      - {name: key, type: any, description: The column or columns that identify a row.}
      - {name: label, type: str, description: The column to fill in. Empty text and NaN are no label.}
      - name: labels
        type: any
        description: >
          On DuckDB, a directory of CSV files, relative to the project. It may be empty or missing. On any engine, a relation
          or a list of them, one for each round.
      - {name: label_kind, type: str, description: "`classes` or `numbers`. By default, only a column of floats holds numbers."}
      - {name: classes, type: any, description: Classes to accept besides those that `data` has.}
      - name: fingerprint
        type: any
        description: >
          Further columns for `row_checksum` to cover. Pass some where the key is a row number, so that a row that has moved
          is an error and never gets another row's label.
