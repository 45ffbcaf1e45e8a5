"""The sections of a review. Each `render_` function yields blocks of HTML, or nothing."""
