{% macro geohash(latitude, longitude, precision=5, name='geohash') %}
    {% do trainset._check_required('geohash', {'latitude': latitude, 'longitude': longitude, 'name': name}) %}
    {% if name | lower in [latitude | lower, longitude | lower] %}
        {% do trainset._raise_error('geohash', "name is '" ~ name ~ "', which is a coordinate. Pass another name.") %}
    {% endif %}
    {{ return(trainset.step(
        'geohash', [latitude, longitude], version=1, reads='number', returns='text', together=true,
        options={'precision': trainset._check_number('geohash', 'precision', precision, least=1, most=12, whole=true), 'new_name': name},
        prepare=trainset._prepare_geohash_cells, expression=trainset._render_geohash
    )) }}
{% endmacro %}


{#- The index among 2^30 strips of the globe each way, whose bits are those of a geohash of 12 characters.
    Dividing before shifting keeps a point just below an edge on its own side. -#}
{% macro _prepare_geohash_cells(columns, stats, step) %}
    {% set cells = {} %}
    {% for axis, limit in [('latitude', 90), ('longitude', 180)] %}
        {% set value, name = columns[loop.index0], (step.columns[loop.index0] or step.column).name %}
        {% set failure = trainset._render_error('geohash', [
            "the column '" ~ name ~ "' has ", value,
            ', and a ' ~ axis ~ ' is from -' ~ limit ~ ' to ' ~ limit ~ '. Pass the latitude first, and make unknown coordinates null.'
        ]) %}
        {% set cell = trainset._sql('integer', 'floor(' ~ value ~ ' * ' ~ 2 ** 29 ~ ' / ' ~ limit ~ ')') ~ ' + ' ~ 2 ** 29 %}
        {% do cells.update({axis:
            'case when abs(' ~ value ~ ') > ' ~ limit ~ ' then ' ~ failure
            ~ ' when ' ~ value ~ ' = ' ~ limit ~ ' then ' ~ (2 ** 30 - 1) ~ ' else ' ~ cell ~ ' end'
        }) %}
    {% endfor %}
    {{ return(cells) }}
{% endmacro %}


{#- A character interleaves three bits of one axis with two of the other, and the axes take turns. The alphabet is
    reordered here so that the three bits can simply stand before the two. -#}
{% macro _render_geohash(columns, stats, step) %}
    {% set alphabet, characters, left = [], [], {'longitude': 30, 'latitude': 30} %}
    {% for three in range(8) %}
        {% for two in range(4) %}
            {% set bits = (three // 4) * 16 + (two // 2) * 8 + ((three // 2) % 2) * 4 + (two % 2) * 2 + three % 2 %}
            {% do alphabet.append('0123456789bcdefghjkmnpqrstuvwxyz'[bits]) %}
        {% endfor %}
    {% endfor %}
    {% for _ in range(step.precision) %}
        {% set values = [] %}
        {% for axis, bits in zip(loop.cycle(['longitude', 'latitude'], ['latitude', 'longitude']), [3, 2]) %}
            {% do left.update({axis: left[axis] - bits}) %}
            {% do values.append(trainset._sql('mod', trainset._sql('divide', stats[axis], 2 ** left[axis]), 2 ** bits)) %}
        {% endfor %}
        {% do characters.append("substr('" ~ alphabet | join ~ "', " ~ values[0] ~ ' * 4 + ' ~ values[1] ~ ' + 1, 1)') %}
    {% endfor %}
    {{ return({step.new_name: characters | join('\n|| ')}) }}
{% endmacro %}
