-- A row is a sentence as the models see it. Copies with the same mentions are read once.
SELECT DISTINCT ON (input) input, start, text, words, mentions FROM sentences ORDER BY input, text
