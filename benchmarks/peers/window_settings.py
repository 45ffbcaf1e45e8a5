"""The work that the window cases and their peers share."""

DAYS = (1, 3, 7, 30)
KEY_SETS = {"user_id": ["user_id"], "item_id": ["item_id"], "user_id_x_category": ["user_id", "category"]}
