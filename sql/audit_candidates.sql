-- A row is one of up to $count `doubtful` candidates of a relation, the highest first.
FROM doubtful
QUALIFY row_number() OVER (PARTITION BY relation ORDER BY bag) <= $count
ORDER BY score DESC, bag
