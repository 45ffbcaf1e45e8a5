macros:
  - name: tokenize
    description: |
      A recipe step. Turns a text into the list of its lower-cased words, as `trainset.tokens` does, less stop words
      and short words, and then stemmed. Null gives an empty list. The other text steps read its output.
    arguments:
      - &columns {name: columns, type: any, description: "A column, a list of columns, or a selector such as `trainset.text_columns()`."}
      - {name: stop_words, type: any, description: "Words to leave out: `'english'` or a list."}
      - {name: stems, type: relation, description: "A table of `token` and `stem`, as `trainset stem` writes. `fit` copies it into the state."}
      - {name: min_length, type: int, description: The fewest characters in a word.}
      - &suffix {name: suffix, type: str, description: "Keep the column, and put this ending after its name in the new columns."}

  - name: bag_of_words
    description: A recipe step. Replaces a text or a list of tokens with `<column>_<word>`, the count of each word of the vocabulary.
    arguments:
      - *columns
      - &min_texts {name: min_texts, type: int, description: Leave out words that fewer training rows hold.}
      - &max_share {name: max_share, type: float, description: Leave out words that a larger share of the training rows hold.}
      - &max_columns {name: max_words, type: int, description: "Keep this many of the most used words: by default 500, or 50,000 if `sparse`."}
      - {name: binary, type: bool, description: Write 1 for a word that is there however often.}
      - &sparse {name: sparse, type: bool, description: "Write two lists instead: `<column>_indices`, places in the vocabulary from 0, and `<column>_values`."}
      - *suffix

  - name: tfidf
    description: |
      A recipe step. As `bag_of_words`, with each count times ln((1 + rows) / (1 + rows that hold the word)) + 1, and each
      row scaled to length 1: the formula of scikit-learn's `TfidfVectorizer`.
    arguments: [*columns, *min_texts, *max_share, *max_columns, *sparse, *suffix]

  - name: token_ids
    description: |
      A recipe step. Replaces a text or a list of tokens with a list of integers, for an embedding layer: 0 is padding,
      1 a word outside the vocabulary, and the vocabulary is numbered from 2.
    arguments:
      - *columns
      - {name: length, type: int, description: Cut or pad each list at its end to this length.}
      - *min_texts
      - *max_share
      - &max_words {name: max_words, type: int, description: Keep this many of the most used words.}
      - *suffix

  - name: keywords
    description: |
      A recipe step. Replaces a text or a list of tokens with a category: its words of highest TF-IDF, in alphabetical
      order with a space between. Null if it has no word of the vocabulary.
    arguments:
      - *columns
      - {name: top, type: int, description: How many words make the category.}
      - *min_texts
      - *max_share
      - *max_words
      - *suffix

  - name: date_parts
    description: A recipe step. Replaces a date or timestamp with `<column>_<part>` for each part, in UTC.
    arguments:
      - *columns
      - name: parts
        type: any
        description: |
          Any of `year`, `quarter`, `month`, `week` (ISO), `day`, `day_of_year`, `weekday` (Monday is 0), `is_weekend`,
          `hour` and `minute`.
      - {name: cyclic, type: bool, description: "Write each part that goes round as `_sin` and `_cos`, so that 23:00 is near 00:00."}
      - *suffix

  - name: geohash
    description: A recipe step. Adds the geohash of a place, as text. The coordinates stay.
    arguments:
      - {name: latitude, type: column, description: Degrees from -90 to 90.}
      - {name: longitude, type: column, description: Degrees from -180 to 180.}
      - {name: precision, type: int, description: "Characters, from 1 to 12. A cell of 5 is about 5 km across."}
      - {name: name, type: str, description: The new column.}
