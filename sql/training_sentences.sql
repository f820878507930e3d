-- A row is a sentence of the training sample, with its words and mentions.
SELECT DISTINCT ON (input) input, words, mentions FROM sentences SEMI JOIN training_sample USING (input) ORDER BY input
