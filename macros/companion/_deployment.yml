macros:
  - name: companion_store_pin
    description: >
      The entry of `check_pins` for the model `node_id`, or none. Stores the copies that the entry refers to.
    config: {docs: {show: false}}
