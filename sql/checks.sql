-- A row is what the checker makes of a `doubtful` candidate, whether it was asked `now` or `before`.
FROM (FROM before UNION ALL BY NAME FROM now) SEMI JOIN doubtful USING (bag, relation, digest)
