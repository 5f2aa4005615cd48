base: lua51
globals:
  vim:
    any: true
  # Selene's own definition demands a message.
  assert:
    args:
      - type: any
      - type: any
        required: false
