-- A row is a fact of one of the model's relations that the KB states, or implies: by an inverse, as the year of
-- a day, or by nesting.
-- `is_stated` is false for those implied by nesting, which are neither labels nor errors.
WITH RECURSIVE
facts AS (SELECT subject, relation, object, nests, inverses FROM kb_facts JOIN profiles ON predicate = iri),
chains AS (
    SELECT subject, relation, object, 1 AS steps FROM facts WHERE nests
    UNION
    SELECT c.subject, c.relation, f.object, steps + 1
    FROM chains AS c JOIN facts AS f ON (f.subject, f.relation) = (c.object, c.relation)
    WHERE steps < 4
)
SELECT subject, relation, object, bool_or(is_stated) AS is_stated
FROM (
    SELECT subject, relation, object, true AS is_stated FROM facts
    UNION ALL
    SELECT object, unnest(inverses), subject, true FROM facts
    UNION ALL
    SELECT subject, relation, left(object, -6), true FROM facts WHERE object LIKE 'urn:kgpop:date:____-__-__'
    UNION ALL
    SELECT subject, relation, object, false FROM chains
)
GROUP BY ALL
