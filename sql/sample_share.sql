-- The one row is the share of the sentences with a pair of KB entities that the training sample holds.
SELECT (SELECT count(*) FROM training_sample) / count(DISTINCT key) AS share FROM pairs
