macros:
  - name: companion_render_requested_rows
    description: >
      A select of the `key` of each row of `data` that a file in `directory` lists, as `add_labels` matches them, with
      `_is_filled`. None if there is no file.
    config: {docs: {show: false}}
