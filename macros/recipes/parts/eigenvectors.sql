{#- The largest eigenvalues of a covariance matrix and their eigenvectors, by the Lanczos method with full
    reorthogonalization. It runs in Jinja: the matrix exceeds BigQuery's query length, and to compute it again in a
    query for each iteration would cost more than all the iterations do here. A matrix is a list of rows. -#}

{#- Up to `count` of {value, vector}, largest first, without those whose value is rounding noise.

    A Lanczos run finds one vector for a repeated eigenvalue, so runs continue, orthogonal to the vectors so far,
    until one adds nothing. -#}
{% macro _compute_eigenpairs(matrix, trace, count) %}
    {% set found = namespace(pairs=[]) %}
    {% for seed in range(count + 1) %}
        {% set threshold = found.pairs[-1].value * (1 + 1e-9) if found.pairs | length == count else trace * 1e-13 %}
        {% set locked = found.pairs | map(attribute='vector') | list %}
        {% set pairs = trainset._run_lanczos(matrix, trace, count, threshold, locked, seed) if locked | length < matrix | length else [] %}
        {% if not pairs %}
            {% break %}
        {% endif %}
        {% set found.pairs = ((found.pairs + pairs) | sort(attribute='value', reverse=true) | list)[:count] %}
    {% endfor %}
    {{ return(found.pairs) }}
{% endmacro %}


{#- Up to `count` eigenpairs with a value above `threshold`, orthogonal to the vectors `locked`. In the orthonormal
    `basis`, the matrix is tridiagonal. Item i of its `couplings` links rows i - 1 and i, so the first is 0. -#}
{% macro _run_lanczos(matrix, trace, count, threshold, locked, seed) %}
    {% set start = trainset._orthogonalize(trainset._generate_start_vector(matrix | length, seed), locked) %}
    {% set basis, diagonal, couplings = [trainset._normalize_vector(start)], [], [0.0] %}
    {% for _ in range(matrix | length - locked | length) %}
        {% set product = trainset._combine_rows(matrix, basis[-1]) %}
        {% do diagonal.append(trainset._compute_dot(product, basis[-1])) %}
        {% set residual = trainset._combine_rows(
            [product, basis[-1], basis[-1 if loop.first else -2]], [1.0, -diagonal[-1], -couplings[-1]]
        ) %}
        {% set residual = trainset._orthogonalize(residual, locked + basis) %}
        {% set norm = 0.0 if loop.last else trainset._compute_dot(residual, residual) ** 0.5 %}
        {% if norm <= trace * 1e-15 or loop.index % 16 == 0 %}
            {% set tridiagonal = {'diagonal': diagonal, 'couplings': couplings, 'trace': trace} %}
            {% set converged = trainset._find_converged_pairs(tridiagonal, norm, count, threshold) %}
            {% if converged is not none %}
                {% set pairs = [] %}
                {% for pair in converged %}
                    {% do pairs.append({'value': pair.value, 'vector': trainset._combine_rows(basis, pair.vector)}) %}
                {% endfor %}
                {{ return(pairs) }}
            {% endif %}
        {% endif %}
        {% do couplings.append(norm) %}
        {% do basis.append(trainset._combine_rows([residual], [1 / norm])) %}
    {% endfor %}
{% endmacro %}


{#- The eigenpairs of `tridiagonal` above `threshold`, or none until they have converged and the next is known to be
    below it. The smallest converges last, so it is tested first. -#}
{% macro _find_converged_pairs(tridiagonal, residual_norm, count, threshold) %}
    {% set pairs = [] %}
    {% set last_rank = [trainset._count_eigenvalues_above(tridiagonal, threshold) + 1, count, tridiagonal.diagonal | length] | min %}
    {% for index in range(last_rank) %}
        {% set value = trainset._bisect_eigenvalue(tridiagonal, last_rank - index) %}
        {% set vector = trainset._compute_tridiagonal_eigenvector(tridiagonal, value, pairs | map(attribute='vector') | list) %}
        {% set error = residual_norm * vector[-1] | abs %}
        {% if error > value * 1e-10 and error > tridiagonal.trace * 1e-15 and value + error > threshold %}
            {{ return(none) }}
        {% endif %}
        {% do pairs.append({'value': value, 'vector': vector}) %}
    {% endfor %}
    {{ return(pairs | selectattr('value', 'gt', threshold) | list) }}
{% endmacro %}


{#- Sturm's count: the positive pivots of `tridiagonal` - `shift`. -#}
{% macro _count_eigenvalues_above(tridiagonal, shift) %}
    {% set state = namespace(pivot=1.0, count=0) %}
    {% for item, coupling in zip(tridiagonal.diagonal, tridiagonal.couplings) %}
        {% set pivot = (item - shift - coupling * coupling / state.pivot) or -1e-60 %}
        {% set state.pivot = pivot %}
        {% if pivot > 0 %}
            {% set state.count = state.count + 1 %}
        {% endif %}
    {% endfor %}
    {{ return(state.count) }}
{% endmacro %}


{#- `rank` is 1 for the largest. -#}
{% macro _bisect_eigenvalue(tridiagonal, rank) %}
    {% set bounds = namespace(low=0.0, high=tridiagonal.trace) %}
    {% for _ in range(54) %}
        {% set middle = (bounds.low + bounds.high) / 2 %}
        {% if trainset._count_eigenvalues_above(tridiagonal, middle) >= rank %}
            {% set bounds.low = middle %}
        {% else %}
            {% set bounds.high = middle %}
        {% endif %}
    {% endfor %}
    {{ return(bounds.high) }}
{% endmacro %}


{#- Inverse iteration. The result is orthogonal to the eigenvectors `others`, whose values may equal `value`. -#}
{% macro _compute_tridiagonal_eigenvector(tridiagonal, value, others) %}
    {% set couplings, pivots, min_pivot = tridiagonal.couplings, [1.0], tridiagonal.trace * 1e-17 %}
    {% for item, coupling in zip(tridiagonal.diagonal, couplings) %}
        {% set pivot = item - value - coupling * coupling / pivots[-1] %}
        {% do pivots.append(pivot if pivot | abs > min_pivot else min_pivot) %}
    {% endfor %}
    {% set current = namespace(vector=trainset._generate_start_vector(couplings | length, others | length)) %}
    {% for _ in range(3) %}
        {% set eliminated, solution = [0.0], [0.0] %}
        {% for item, coupling, previous_pivot in zip(current.vector, couplings, pivots) %}
            {% do eliminated.append(item - coupling / previous_pivot * eliminated[-1]) %}
        {% endfor %}
        {% for item, next_coupling, pivot in zip(eliminated[1:], couplings[1:] + [0.0], pivots[1:]) | list | reverse %}
            {% do solution.append((item - next_coupling * solution[-1]) / pivot) %}
        {% endfor %}
        {% set current.vector = trainset._normalize_vector(trainset._orthogonalize(solution[1:] | reverse | list, others)) %}
    {% endfor %}
    {{ return(current.vector) }}
{% endmacro %}


{#- Pseudo-random numbers from the Lehmer generator MINSTD. Evenly spaced initial states would give linearly dependent
    vectors, so another multiplier derives the state from `seed`. -#}
{% macro _generate_start_vector(length, seed) %}
    {% set state, vector = namespace(number=123456789), [] %}
    {% for _ in range(seed) %}
        {% set state.number = state.number * 16807 % 2147483647 %}
    {% endfor %}
    {% for _ in range(length) %}
        {% set state.number = state.number * 48271 % 2147483647 %}
        {% do vector.append(state.number / 2147483647 - 0.5) %}
    {% endfor %}
    {{ return(vector) }}
{% endmacro %}


{#- `vector` without its projection on the orthonormal vectors `basis`. -#}
{% macro _orthogonalize(vector, basis) %}
    {% if not basis %}
        {{ return(vector) }}
    {% endif %}
    {% set projection = trainset._combine_rows(basis, trainset._combine_rows(zip(*basis) | list, vector)) %}
    {{ return(trainset._combine_rows([vector, projection], [1.0, -1.0])) }}
{% endmacro %}


{% macro _normalize_vector(vector) %}
    {{ return(trainset._combine_rows([vector], [1 / trainset._compute_dot(vector, vector) ** 0.5])) }}
{% endmacro %}


{% macro _compute_dot(left, right) %}
    {{ return(trainset._combine_rows(zip(left) | list, right)[0]) }}
{% endmacro %}


{#- The sum of `rows`, each times its item of `weights`. Nearly all the time goes here. A loop iteration costs far
    more than a product, so each adds 16 rows, and sandboxed Jinja prints a number faster than it appends one. -#}
{% macro _combine_rows(rows, weights) %}
    {% set zeros = [0.0] * rows[0] | length %}
    {% set result = namespace(sums=zeros) %}
    {% for row_batch, weight_batch in zip(rows | batch(16, zeros), weights | batch(16, 0.0)) %}
        {% set w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15 = weight_batch %}
        {% set sums %}
        {%- for total, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15 in zip(result.sums, *row_batch) %} {{
            total + w0 * x0 + w1 * x1 + w2 * x2 + w3 * x3 + w4 * x4 + w5 * x5 + w6 * x6 + w7 * x7
            + w8 * x8 + w9 * x9 + w10 * x10 + w11 * x11 + w12 * x12 + w13 * x13 + w14 * x14 + w15 * x15
        }}{% endfor %}
        {% endset %}
        {% set result.sums = sums.split() | map('float') | list %}
    {% endfor %}
    {{ return(result.sums) }}
{% endmacro %}
