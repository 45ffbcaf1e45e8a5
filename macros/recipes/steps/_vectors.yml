macros:
  - name: pca
    description: |
      A recipe step. Replaces a list of numbers with `<column>_pc1`, `<column>_pc2` and so on: its principal components,
      fitted on the training rows, as scikit-learn's `PCA` gives them. A list that is null or empty, or that holds null,
      NaN or infinity, gives nulls. A list of another length is an error that names the row.
    arguments:
      - {name: columns, type: any, description: "A column of lists of up to 2,048 numbers, or a list of such columns."}
      - {name: components, type: int, description: "How many columns to write, from 1 to 128. By default, 8."}
      - {name: suffix, type: str, description: "Keep the column, and put this ending after its name in the new columns."}
