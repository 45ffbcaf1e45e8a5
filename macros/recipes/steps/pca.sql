{% macro pca(columns, components=8, suffix=none) %}
    {{ return(dict(trainset.step(
        'pca', columns, version=1, suffix=suffix, reads='list', returns='float',
        options={'components': trainset._check_number('pca', 'components', components, least=1, most=128, whole=true) | int},
        learn=trainset._fit_pca, prepare=trainset._prepare_pca, expression=trainset._render_pca
    ), names_rows=true)) }}
{% endmacro %}


{#- The warehouse computes the covariance matrix, and Jinja its eigenvectors. A component beyond its rank is all zeros. -#}
{% macro _fit_pca(column, step) %}
    {% set subject, max_length = "the column '" ~ step.column.name ~ "' ", 2048 %}
    {% if modules.re.search('char|text|string|bool|date|time|struct|\\]\\[', step.column.type or '') %}
        {% do trainset._raise_error('pca', subject ~ 'is of type ' ~ step.column.type ~ '. Pass a column of lists of numbers.') %}
    {% endif %}
    {% set length = trainset._fetch_vector_length(column, step) %}
    {% if length > max_length %}
        {% do trainset._raise_error('pca', subject ~ 'has vectors of length ' ~ length ~ ', and the maximum is ' ~ max_length
            ~ '. Use an encoder with shorter vectors.') %}
    {% elif length and length < step.components %}
        {% do trainset._raise_error('pca', subject ~ 'has vectors of length ' ~ length ~ ', and components is ' ~ step.components
            ~ '. Pass components=' ~ length ~ ' or fewer.') %}
    {% endif %}
    {% set vectors = trainset._render_training_vectors(column, length, step) %}
    {% set summary = trainset._fetch_vector_summary(vectors) if length else none %}
    {% if not summary or not summary['count'] %}
        {% do trainset._raise_error('pca', subject ~ 'has no vector of finite numbers in any training row. Check the join that adds it.') %}
    {% endif %}

    {% set matrix, diagonal = trainset._fetch_scatter_matrix(vectors, summary), [] %}
    {% for row in matrix %}
        {% do diagonal.append(row[loop.index0]) %}
    {% endfor %}
    {% set trace = diagonal | sum %}
    {% set is_constant = trace <= 1e-30 * summary['count'] * length %}
    {% set pairs = [] if is_constant else trainset._compute_eigenpairs(matrix, trace, step.components) %}
    {% set learnt = {'vector_length': length, 'vector_count': summary['count'], 'explained_variance_ratio': []} %}
    {% for index in range(step.components) %}
        {% set component = trainset._orient_component(pairs[index].vector) if index < pairs | length else [0.0] * length %}
        {% do learnt.explained_variance_ratio.append(pairs[index].value / trace if index < pairs | length else 0.0) %}
        {% do learnt.update({
            'component_' ~ loop.index: component, 'offset_' ~ loop.index: trainset._compute_dot(component, summary.means),
        }) %}
    {% endfor %}
    {{ return(learnt) }}
{% endmacro %}


{#- As in scikit-learn, the item of the largest magnitude is positive. Of those that differ only by rounding, the first is. -#}
{% macro _orient_component(vector) %}
    {% set min_magnitude = (vector | map('abs') | max) * (1 - 1e-7) %}
    {% for item in vector if item | abs >= min_magnitude %}
        {{ return(trainset._combine_rows([vector], [1.0 if item > 0 else -1.0])) }}
    {% endfor %}
{% endmacro %}


{#- A state that was fitted under `--empty` has no values. -#}
{% macro _prepare_pca(column, stats, step) %}
    {{ return({'vector': trainset._render_checked_vector(column, step.learnt.vector_length | int, step) if step.learnt else column}) }}
{% endmacro %}


{% macro _render_pca(column, stats, step) %}
    {% set outputs = {step.output: none} %}
    {% for number in range(1, step.components + 1) %}
        {% do outputs.update({step.output ~ '_pc' ~ number:
            trainset._sql('vectors.dot', stats.vector, stats['component_' ~ number]) ~ ' - ' ~ stats['offset_' ~ number]
            if step.learnt else trainset._sql('double', 'null')
        }) %}
    {% endfor %}
    {{ return(outputs) }}
{% endmacro %}
