macros:
  - name: companion_get_dialect
    description: >
      The entries of one `topic` of `macros/dialect`.
    config: {docs: {show: false}}

  - name: companion_fold_names
    description: >
      Column `names` as the macros spell them: in lower case where the engine stores bare names in capitals.
    config: {docs: {show: false}}

  - name: companion_fetch_column_names
    description: >
      The column names of `relation`, as the macros spell them, or an empty list if it does not exist.
    config: {docs: {show: false}}

  - name: companion_fetch_query_types
    description: >
      The name and the SQL type, in lower case, of each column of `query`. No row is read.
    config: {docs: {show: false}}

  - name: companion_get_type_kind
    description: >
      The kind of the SQL `type`: integer, float, boolean, text, date, timestamp, list or other.
    config: {docs: {show: false}}

  - name: companion_render_rows
    description: >
      A select of `rows`, each of which is its SQL values in brackets, under the column `names`.
    config: {docs: {show: false}}
