-- A row is one instance of a bag, which is an ordered pair of entities. Copies of a sentence count once, and a large
-- bag keeps the $cap instances of smallest hash. `place` is the instance's number in its bag.
WITH once AS (
    FROM instances
    QUALIFY row_number() OVER (PARTITION BY head.entity, tail.entity, key, head.first, tail.first ORDER BY document, start) = 1
)
SELECT
    md5_number_lower(head.entity || ' ' || tail.entity) AS bag,
    row_number() OVER (PARTITION BY head.entity, tail.entity ORDER BY key, head.first, tail.first) - 1 AS place,
    * EXCLUDE (version, input)
FROM once
QUALIFY place < $cap
