-- A row is a sentence as the networks see it. Copies with the same mentions are read once.
SELECT DISTINCT ON (input) input, words, mentions FROM sentences ORDER BY input
