-- A row is one of up to $count `doubtful` candidates of a relation that score $lowest or more, the highest first.
FROM doubtful WHERE score >= $lowest
QUALIFY row_number() OVER (PARTITION BY relation ORDER BY bag) <= $count
ORDER BY score DESC, bag
