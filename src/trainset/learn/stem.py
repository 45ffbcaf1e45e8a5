"""A lookup from each token to its stem or lemma, for the text steps."""

from collections.abc import Callable

import pyarrow as pa

from trainset.errors import TrainsetError, require_extra
from trainset.learn import tables
from trainset.learn.tables import Names
from trainset.progress import progress
from trainset.warehouse import Warehouse

with require_extra("text"):
    import simplemma
    import Stemmer


def stem(
    warehouse: Warehouse,
    models: Names,
    columns: Names,
    language: str = "en",
    lemmas: bool = False,
    output: str | None = None,
) -> pa.Table:
    """Writes and returns `<first model>_stems`: a `token` and its `stem`, for each token of these text columns.

    A stem depends on its token alone, so reading the rows of every split teaches nothing about them.
    """
    stem_token = _create_lemmatiser(language) if lemmas else _create_stemmer(language)
    models = tables.as_list(models)
    selects = [
        warehouse.render(
            "select token from ({{ trainset.token_rows(data, column, keep=column) }}) as token_rows group by token",
            data=warehouse.relation(model),
            column=column,
        )
        for model in models
        for column in tables.find_columns(warehouse, model, columns)
    ]
    if not selects:
        raise TrainsetError("there is nothing to read. Pass a model and its text column as --column.")
    output = output or f"{models[0]}_stems"
    tables.check_output(warehouse, output, *models)
    tokens = sorted(warehouse.read("\nunion\n".join(selects))["token"].to_pylist())
    stems = [stem_token(token) or token for token in progress(tokens, "Stemming", unit="token")]
    result = pa.table({"token": pa.array(tokens, pa.string()), "stem": pa.array(stems, pa.string())})
    warehouse.write(output, result)
    return result


def _create_stemmer(language: str) -> Callable[[str], str]:
    try:
        stem_token: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord
    except KeyError:
        raise TrainsetError(f"there is no stemmer for {language}. Use: {', '.join(Stemmer.algorithms())}.") from None
    return stem_token


def _create_lemmatiser(language: str) -> Callable[[str], str]:
    try:
        simplemma.lemmatize("a", language)
    except ValueError:
        raise TrainsetError(f"there are no lemmas for {language}. Pass a two-letter code, such as en or de.") from None
    return lambda token: simplemma.lemmatize(token, language).lower()
