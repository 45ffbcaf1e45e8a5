macros:
  - name: example_table
    description: A select of constant rows on any engine. The inputs of the documented examples are made with it.
    arguments:
      - {name: types, type: "dict[str, str]", description: "Each column's type: bigint, double, boolean, date, timestamp or text."}
      - {name: rows, type: "list[any]", description: "At least one row, each a list of text or none."}
