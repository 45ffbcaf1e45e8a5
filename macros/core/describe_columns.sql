{% macro describe_columns(
    data, label=none, id=none, other=none, descriptions=none, feature=none, group=none, windows=none, position=none, propensity=none,
    label_kind=none, reference=none
) %}
    {%- do trainset._check_required('describe_columns', {'data': data}) %}
    {%- set columns = trainset._fetch_required_columns('describe_columns', 'data', data) %}
    {%- set names_by_role = [('feature', feature), ('id', id), ('label', label), ('other', other)] %}
    {%- set ranking_columns = {'group': group, 'position': position, 'propensity': propensity} %}
    {%- set described = trainset._plan_described(columns, names_by_role, descriptions, ranking_columns, windows) %}
    {%- do trainset._describe_baseline(described, columns, label, label_kind, reference) %}
    {%- if not execute %}
        {#- Sets that are built on `data` read this: see `_apply_columns_model`. #}
        {%- do config(meta={'trainset_described': described}) %}
    {%- endif %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}

    {%- set declarations = trainset._fetch_column_declarations(data) %}
    {%- do trainset._apply_described(declarations, described, none) %}
    {%- do trainset._check_possible_labels(columns, declarations) %}
    {%- do trainset._check_label_values(data, columns, declarations) if trainset._is_building() %}
    {{- trainset._render_constant_rows(
        [
            'column_name', 'role', 'description', 'column_position', 'is_group', 'time_window', 'is_position', 'is_propensity',
            'label_kind', 'is_reference',
        ],
        trainset._plan_column_rows(columns, declarations, trainset._fetch_bookkeeping_columns(data, columns))
    ) }}
{% endmacro %}


{#- The arguments of `describe_columns` as {lower-case column: {role, description, time_window, is_<parameter>}}.
    `ranking_columns` is {parameter: argument} for group, position and propensity. -#}
{% macro _plan_described(columns, names_by_role, descriptions, ranking_columns, windows) %}
    {% set described = {} %}
    {% for parameter, name in ranking_columns.items() %}
        {% if name %}
            {% do trainset._render_column('describe_columns', parameter, name, columns, none if parameter == 'group' else ['integer', 'float']) %}
            {% do trainset._update_declaration(described, name, {'role': 'id' if parameter == 'group' else 'other', 'is_' ~ parameter: true}) %}
        {% elif name is not none %}
            {#- No column has this name, so false only clears the inherited declaration. -#}
            {% do trainset._update_declaration(described, '', {'is_' ~ parameter: false}) %}
        {% endif %}
    {% endfor %}
    {% for role, names in names_by_role %}
        {% for name in trainset._as_list(names) %}
            {% do trainset._render_column('describe_columns', role, name, columns) if columns %}
            {% do trainset._update_declaration(described, name, {'role': role}) %}
        {% endfor %}
    {% endfor %}
    {% for name, description in (descriptions or {}).items() if description %}
        {% do trainset._update_declaration(described, trainset._shorten_name(name), {'description': description | string}) %}
    {% endfor %}
    {% for name, window in (windows or {}).items() %}
        {% do trainset._parse_duration('describe_columns', "windows['" ~ name ~ "']", window, allow_zero=true) if window != 'all' %}
        {% do trainset._update_declaration(described, trainset._shorten_name(name), {'time_window': window}) %}
    {% endfor %}
    {{ return(described) }}
{% endmacro %}


{#- Adds `label_kind` and `is_reference` to `described`. -#}
{% macro _describe_baseline(described, columns, label, label_kind, reference) %}
    {% if label_kind is not none %}
        {% do trainset._check_required('describe_columns', {'label': label}) %}
        {% do trainset._check_choice('describe_columns', 'label_kind', label_kind, ['classes', 'numbers']) %}
        {% for name in trainset._as_list(label) %}
            {% do trainset._update_declaration(described, name, {'label_kind': label_kind}) %}
        {% endfor %}
    {% endif %}
    {% do trainset._update_declaration(described, '', {'is_reference': false}) if reference is not none %}
    {% for name in trainset._as_list(reference or none) %}
        {% do trainset._render_column('describe_columns', 'reference', name, columns, ['integer', 'float', 'boolean']) if columns %}
        {% do trainset._update_declaration(described, name, {'is_reference': true}) %}
    {% endfor %}
{% endmacro %}


{#- Raises an error on a column that may be one of a model's label expressions: see `_mark_possible_labels`. -#}
{% macro _check_possible_labels(columns, declarations) %}
    {% set by_model = {} %}
    {% for column in columns if declarations.get(column.name | lower, {}).get('possible_label') %}
        {% set declaration = declarations[column.name | lower] %}
        {% set origin = declaration.possible_label %}
        {% set found = by_model.get(origin.model) or {'count': origin['count'], 'labels': [], 'undeclared': []} %}
        {% do found.labels.append(column.name) if declaration.get('role') in ['label', 'other'] %}
        {% do found.undeclared.append(column.name) if not declaration.get('role') %}
        {% do by_model.update({origin.model: found}) %}
    {% endfor %}
    {% for model_name, found in by_model.items() if found.undeclared and found.labels | length < found['count'] %}
        {% do trainset._raise_error(
            'describe_columns',
            model_name ~ ' computes ' ~ found['count'] ~ ' label expressions (click_label, effective_click or watch_label), and these of its '
            ~ 'columns have no role: ' ~ found.undeclared | join(', ') ~ '. Pass each in label=, other= or feature=.'
        ) %}
    {% endfor %}
{% endmacro %}


{#- A query of its own, since this model may be a view, whose SQL a build does not run. -#}
{% macro _check_label_values(data, columns, declarations) %}
    {% for column in columns if declarations.get(column.name | lower, {}).get('role') == 'label' %}
        {% set fix = 'Check its definition, or pass it in other= if no model is to learn it.' %}
        {% set guard = trainset._render_label_guard('describe_columns', data, [column.name], fix) %}
        {% do run_query('select 1 as is_valid from (select 1 as one) as one_row where ' ~ guard) %}
    {% endfor %}
{% endmacro %}


{#- One row of `describe_columns` for each of `columns`. -#}
{% macro _plan_column_rows(columns, declarations, bookkeeping) %}
    {% set rows, excluded = [], [] %}
    {% for column in columns %}
        {% set declaration = declarations.get(column.name | lower, {}) %}
        {% set default = bookkeeping.get(column.name | lower) or (trainset._get_default_role(column.kind), '') %}
        {% set role = declaration.get('role') or default[0] %}
        {% set origin = trainset._get_node(declaration.declared_by).name if declaration.get('declared_by') else none %}
        {% set is_excluded = origin and default[0] == 'feature' and role in ['label', 'other'] %}
        {% if is_excluded and declaration.conflicts_with %}
            {% do trainset._raise_error(
                'describe_columns',
                "the column '" ~ column.name ~ "' may come from " ~ origin ~ ', where it is declared not to be a feature, or from '
                ~ declaration.conflicts_with ~ ", which has a column of the same name. Pass other='" ~ column.name
                ~ "' if it comes from " ~ origin ~ ", or feature='" ~ column.name ~ "' if it comes from " ~ declaration.conflicts_with ~ '.'
            ) %}
        {% endif %}
        {% do excluded.append(column.name ~ ' (' ~ origin ~ ')') if origin and default[0] == 'feature' and role in ['id', 'other'] %}
        {% if column.kind == 'list' and not declaration.get('role') and trainset._is_building() %}
            {% do log("trainset.describe_columns: the list '" ~ column.name ~ "' is not a feature in " ~ model.name
                ~ '. Reduce a vector with the recipe step trainset.pca, or pass it in other=.', info=true) %}
        {% endif %}
        {% set fallback = 'A label or an outcome of ' ~ origin ~ '.' if is_excluded else default[1] %}
        {% do rows.append([
            column.name, role, declaration.get('description') or fallback, loop.index,
            declaration.get('is_group') == true, declaration.get('time_window') or '',
            declaration.get('is_position') == true, declaration.get('is_propensity') == true,
            declaration.get('label_kind') or '', declaration.get('is_reference') == true,
        ]) %}
    {% endfor %}
    {% if excluded and trainset._is_building() %}
        {% do log(
            'trainset.describe_columns: ' ~ model.name ~ ' inherits the role id or other for ' ~ excluded | join(', ')
            ~ '. Pass feature=... to override it.', info=true
        ) %}
    {% endif %}
    {{ return(rows) }}
{% endmacro %}


{#- The columns that splitting and sampling add, as name -> (role, description). None is a feature. -#}
{% macro _get_bookkeeping_columns() %}
    {{ return({
        'split': ('split', 'train, validation or test.'),
        'fold': ('split', 'The cross-validation fold of a training row, from 0.'),
        'split_trial': ('other', 'The trial of a backtest or cross-validation that this copy of the row is in, from 0.'),
        'sample_weight': ('weight', 'The weight to train with.'),
        'is_synthetic': ('other', 'Whether sampling made this row up.'),
        'is_pseudo_label': ('other', 'Whether a model gave this row its label.'),
    }) }}
{% endmacro %}


{#- The same, with the `copy_number` of `trainset augment`. That command's table is not in the graph and declares nothing,
    but it adds `is_synthetic` too. So the column is the command's if the first relation that has it has both. -#}
{% macro _fetch_bookkeeping_columns(data, columns) %}
    {% set bookkeeping = trainset._get_bookkeeping_columns() %}
    {% if not trainset._find_column(columns, 'copy_number') %}
        {{ return(bookkeeping) }}
    {% endif %}
    {% set root_id, holders = trainset._find_node_id(data), [] %}
    {% for node_id in (trainset._list_upstream_ids(root_id) if root_id else []) %}
        {% set kinds = trainset._fetch_node_column_kinds(node_id, {}) %}
        {% do holders.append(kinds) if 'copy_number' in kinds %}
    {% endfor %}
    {% if 'is_synthetic' in (holders[0] if holders else columns | map(attribute='name') | map('lower') | list) %}
        {% do bookkeeping.update({'copy_number': ('other', 'Which altered copy of an image this row is. 0 is the original.')}) %}
    {% endif %}
    {{ return(bookkeeping) }}
{% endmacro %}
