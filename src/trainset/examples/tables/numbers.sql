{% set rows = [] %}
{% for n in range(200) %}{% do rows.append([n]) %}{% endfor %}
{{ trainset._render_constant_rows(['n'], rows) }}
