-- A row is a pair of mentions in the training sample, with its bag's number and the relations that the KB makes true,
-- implies, denies by giving other values, or rules out by an entity's types. A bag's rows are adjacent.
WITH
chosen AS (
    FROM pairs SEMI JOIN training_sample USING (input) WHERE NOT list_contains($hidden_lots::TINYINT[], head_lot)
),
-- What is listed beside a true value, like a second founder, may well be true too.
beside AS (
    SELECT DISTINCT other.head, other.tail, relation
    FROM chosen AS one
    JOIN labels USING (head, tail)
    JOIN chosen AS other USING (input, head_at, tail_list)
    WHERE verdict = 'true' AND tail_list > 0
),
verdicts AS (
    SELECT
        head, tail,
        list(relation) FILTER (verdict = 'true') AS true_relations,
        list(relation) FILTER (verdict = 'implied') AS implied_relations,
        list(relation) FILTER (verdict = 'other') AS denied_relations
    FROM (FROM labels UNION ALL SELECT *, 'implied' FROM beside) SEMI JOIN chosen USING (head, tail)
    GROUP BY ALL
),
members AS (
    SELECT iri AS entity, unnest(types) AS type FROM kb_entities WHERE iri IN (SELECT unnest([head, tail]) FROM chosen)
),
misfits AS (
    SELECT entity, role, list(relation) AS relations
    FROM (
        SELECT entity, role, relation FROM members JOIN type_fits USING (type)
        GROUP BY ALL HAVING max(lift) < $misfit OR bool_and(breaks)
    )
    GROUP BY ALL
)
SELECT
    dense_rank() OVER (ORDER BY head, tail) - 1 AS bag,
    input, head_at, tail_at, head_kind, tail_kind,
    head IN (SELECT subject FROM kb_facts) AS is_described,
    true_relations, implied_relations, denied_relations,
    list_concat(h.relations, t.relations) AS misfit_relations
FROM chosen
LEFT JOIN verdicts USING (head, tail)
LEFT JOIN misfits AS h ON h.entity = head AND h.role = 'subject'
LEFT JOIN misfits AS t ON t.entity = tail AND t.role = 'object'
ORDER BY bag, key, head_at, tail_at
