{% macro score_trees(data, id, inputs, margins, model_version, link='identity', classes=none, float32=false) %}
    {%- set name = 'score_trees' %}
    {%- do trainset._check_required(name, {'data': data, 'id': id, 'margins': margins, 'model_version': model_version}) %}
    {%- do trainset._check_choice(name, 'link', link, trainset._get_link_templates()) %}
    {%- set columns = trainset._fetch_required_columns(name, 'data', data) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- set ids = trainset._render_columns(name, 'id', id, columns) %}
    {%- set tree_inputs = trainset._plan_tree_inputs(data, inputs, columns) %}
    {%- set sums = trainset._plan_tree_sums(margins, float32) %}
    {%- set outputs = trainset._plan_score_outputs(margins | length, link, classes) %}
    {%- do trainset._check_new_names(
        name, (outputs | map('first') | list) + ['model_version', 'scored_at'], trainset._list_id_columns(id, columns), 'Rename that id.'
    ) %}
    {{- trainset._render_tree_scores(data, ids, tree_inputs, sums, link, outputs, model_version) }}
{% endmacro %}


{#- The inverse link functions. {0} is the margin, and {1} the same within the range in which `exp` cannot fail. -#}
{% macro _get_link_templates() %}
    {{ return({
        'identity': '{0}',
        'sigmoid': '1 / (1 + exp(-{1}))',
        'softmax': 'exp({1})',
        'exp': 'exp({1})',
        'softplus': 'ln(1 + exp({1}))',
        'signed_square': '{0} * abs({0})',
        'step': trainset._sql('double', 'case when {0} > 0 then 1 else 0 end'),
    }) }}
{% endmacro %}


{% macro _list_id_columns(id, columns) %}
    {% set id_columns = [] %}
    {% for name in trainset._as_list(id) if trainset._find_column(columns, name) %}
        {% do id_columns.append(trainset._find_column(columns, name)) %}
    {% endfor %}
    {{ return(id_columns) }}
{% endmacro %}


{#- A list of {alias, sql}, where `sql` is null for a missing value. A categorical input also has `codes`, a select of
    (category, code), and `key`, the SQL that is joined to its categories. -#}
{% macro _plan_tree_inputs(data, inputs, columns) %}
    {% set dialect, planned = trainset._get_dialect(), [] %}
    {% for alias, entry in inputs.items() %}
        {% set input = {'column': entry} if entry is string else entry %}
        {% set categories, column = input.get('categories'), trainset._find_column(columns, input.column) %}
        {% if not column and not trainset._is_dry_run(data) %}
            {% do trainset._reject_changed_feature(data.identifier ~ " lacks the model's feature " ~ input.column ~ '.') %}
        {% endif %}
        {% set is_text = categories and categories[0] is string %}
        {% set is_usable = column and categories != [] and (column.kind == 'text' if is_text else column.kind in ['integer', 'float', 'boolean']) %}
        {% if column and categories != [] and not is_usable %}
            {% do trainset._reject_changed_feature(
                'the feature ' ~ column.name ~ ' has the type ' ~ column.type ~ ' in ' ~ data.identifier ~ ', and the model was trained on '
                ~ ('text.' if is_text else 'numbers.')
            ) %}
        {% endif %}
        {% set source = '_rows.' ~ trainset._quote_identifier(column.name) if is_usable else 'null' %}
        {% set source = trainset._format(dialect.integer, source) if is_usable and column.kind == 'boolean' else source %}
        {% set number = trainset._format(dialect.double, source) %}
        {% set item = {'alias': alias} %}
        {% if is_usable and categories %}
            {% do item.update({
                'key': trainset._format(dialect.text, source) if is_text else source if categories[0] is integer else number,
                'codes': trainset._render_constant_rows(['category', 'code'], zip(categories, range(categories | length)) | list),
            }) %}
        {% endif %}
        {% set value = '_' ~ alias ~ '_codes.code' if 'codes' in item else number %}
        {#- No engine finds NaN to be at most infinity. LightGBM counts a magnitude of up to 1e-35 as zero. -#}
        {% set conditions = [value ~ ' <= ' ~ trainset._format(dialect.double, "'inf'")] if is_usable and not categories and column.kind == 'float' else [] %}
        {% if input.get('missing') is not none %}
            {% do conditions.append('abs(' ~ value ~ ' - ' ~ trainset._render_literal(input.missing) ~ ') > 1.0000000180025095e-35') %}
        {% endif %}
        {% do planned.append(dict(item, sql='case when ' ~ conditions | join(' and ') ~ ' then ' ~ value ~ ' end' if conditions else value)) %}
    {% endfor %}
    {{ return(planned) }}
{% endmacro %}


{#- `terms` are the columns that hold the trees, and `margins` the SQL of each margin over those columns.

    Engines limit the number of columns and the depth of an expression, so beyond 300 trees a column holds several.
    Up to that count, a 32-bit sum in the order of the trees repeats the library's rounding. -#}
{% macro _plan_tree_sums(margins, float32) %}
    {% set double, tree_count = trainset._get_dialect().double, margins | map(attribute='trees') | map('length') | sum %}
    {% set group_size = [(tree_count + 299) // 300, 1] | max %}
    {% set cast = (trainset._get_dialect('scoring').float32 if float32 and group_size == 1 else none) or double %}
    {% set prefix, suffix = cast.split('{0}') %}
    {% set plan = {'terms': [], 'margins': []} %}
    {% for margin in margins %}
        {% set addends = [prefix ~ trainset._render_float(margin.get('intercept', 0)) ~ suffix] %}
        {% for trees in margin.trees | batch(group_size) %}
            {% set name = 'term_' ~ plan.terms | length %}
            {% do plan.terms.append(prefix ~ trees | join(suffix ~ '\n    + ' ~ prefix) ~ suffix ~ ' as ' ~ name) %}
            {% do addends.append(name) %}
        {% endfor %}
        {% set total = trainset._format(double, addends | batch(10) | map('join', ' + ') | join('\n    + ')) %}
        {% do plan.margins.append(total if margin.get('scale', 1) == 1 else total ~ ' * ' ~ trainset._render_literal(margin.scale)) %}
    {% endfor %}
    {{ return(plan) }}
{% endmacro %}


{#- The score columns as (name, SQL over output_0, output_1, ...). -#}
{% macro _plan_score_outputs(margin_count, link, classes) %}
    {% set class_count = trainset._as_list(classes) | length %}
    {% if margin_count != class_count and not (margin_count == 1 and class_count in [0, 2]) %}
        {% do trainset._raise_error(
            'score_trees',
            'margins has ' ~ margin_count ~ ' entries, and classes has ' ~ class_count ~ '. Pass one margin for each class, or one for two classes.'
        ) %}
    {% endif %}
    {% if margin_count == 1 %}
        {{ return([('probability' if class_count else 'prediction', 'output_0')]) }}
    {% endif %}
    {% set names = 'output_' ~ range(margin_count) | join(', output_') %}
    {% set divisor = ' / (' ~ names | replace(',', ' +') ~ ')' if link == 'softmax' else '' %}
    {% if class_count == 2 %}
        {{ return([('probability', 'output_1' ~ divisor)]) }}
    {% endif %}
    {% set branches, outputs = [], [] %}
    {% for class_value in classes %}
        {% do branches.append('when output_' ~ loop.index0 ~ ' then ' ~ trainset._render_literal(class_value)) %}
        {% do outputs.append(('probability_' ~ loop.index0, 'output_' ~ loop.index0 ~ divisor)) %}
    {% endfor %}
    {{ return([('prediction', 'case greatest(' ~ names ~ ') ' ~ branches | join(' ') ~ ' end')] + outputs) }}
{% endmacro %}


{% macro _render_tree_scores(data, ids, tree_inputs, sums, link, outputs, model_version) %}
    {% set ctes, coded_inputs = [], tree_inputs | selectattr('codes', 'defined') | list %}
    {% set id_aliases = 'id_' ~ range(ids | length) | join(', id_') %}
    {% for input in coded_inputs %}
        {% call trainset._add_cte(ctes, '_' ~ input.alias ~ '_codes') %}
            -- The categories of {{ input.alias }} in training. Any other value is missing.
            {{ input.codes | indent(12) }}
        {% endcall %}
    {% endfor %}

    {% call trainset._add_cte(ctes, 'tree_inputs') %}
        -- The numbers that the trees read. A missing value is null.
        select
            {% for input in tree_inputs %}
            {{ input.sql }} as {{ input.alias }},
            {% endfor %}
            {% for id in ids %}
            _rows.{{ id }} as id_{{ loop.index0 }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ data }} as _rows
        {% for input in coded_inputs %}
        left join _{{ input.alias }}_codes on {{ input.key }} = _{{ input.alias }}_codes.category
        {% endfor %}
    {% endcall %}

    {% call trainset._add_cte(ctes, 'tree_values') %}
        -- The leaf that each tree gives. A missing value fails every condition, and so takes the last branch.
        select
            {{ ([id_aliases] + sums.terms) | join(',\n') | indent(12) }}
        from tree_inputs
    {% endcall %}

    {% call trainset._add_cte(ctes, 'margins') %}
        -- The sum of the trees, for each output of the model.
        select
            {% for margin in sums.margins %}
            {{ margin | indent(12) }} as margin_{{ loop.index0 }},
            {% endfor %}
            {{ id_aliases }}
        from tree_values
    {% endcall %}

    {% set template = trainset._get_link_templates()[link] %}
    {% call trainset._add_cte(ctes, 'outputs') %}
        -- The inverse link function ({{ link }}). On some engines, exp fails beyond about 700.
        select
            {% for index in range(sums.margins | length) %}
            {% set margin = 'margin_' ~ index ~ (' - top_margin' if link == 'softmax' else '') %}
            {{ trainset._format(template, margin, 'greatest(-700, least(700, ' ~ margin ~ '))') }} as output_{{ index }},
            {% endfor %}
            {{ id_aliases }}
        {% if link == 'softmax' %}
        from (select *, greatest(margin_{{ range(sums.margins | length) | join(', margin_') }}) as top_margin from margins) as shifted
        {% else %}
        from margins
        {% endif %}
    {% endcall %}

    {% call trainset._render_query(ctes, 'score_trees', 'Train a model with fewer trees or leaves.') %}
        select
            {% for id in ids %}
            id_{{ loop.index0 }} as {{ id }},
            {% endfor %}
            {% for name, sql in outputs %}
            {{ sql }} as {{ name }},
            {% endfor %}
            {{ trainset._sql('text', trainset._render_literal(model_version | string)) }} as model_version
        from outputs
    {% endcall %}
{% endmacro %}
