-- A row is a sentence of the training sample, as its first document has it.
SELECT DISTINCT ON (input) * FROM sentences SEMI JOIN training_sample USING (input) ORDER BY input, document, start
