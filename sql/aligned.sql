-- A row is a predicate of the KB, with how many of its facts have both entities in one sentence, and the kinds of
-- subject and object that at least 1 in 40 of those have.
WITH
found AS (
    SELECT DISTINCT predicate, head, tail, head_kind, tail_kind
    FROM pairs JOIN (
        SELECT subject, predicate, object FROM kb_facts
        UNION ALL SELECT subject, predicate, left(object, -6) FROM kb_facts WHERE object LIKE 'urn:kgpop:date:____-__-__'
    ) ON head = subject AND tail = object
),
totals AS (SELECT predicate, count(DISTINCT (head, tail)) AS facts FROM found GROUP BY ALL),
heads AS (SELECT predicate, head_kind AS kind, count(*) AS uses FROM found GROUP BY ALL),
tails AS (SELECT predicate, tail_kind AS kind, count(*) AS uses FROM found GROUP BY ALL)
SELECT
    iri,
    label,
    coalesce(facts, 0) AS facts,
    (SELECT coalesce(list(kind ORDER BY kind), []) FROM heads WHERE predicate = iri AND uses >= facts / 40) AS head_kinds,
    (SELECT coalesce(list(kind ORDER BY kind), []) FROM tails WHERE predicate = iri AND uses >= facts / 40) AS tail_kinds
FROM kb_properties LEFT JOIN totals ON predicate = iri
ORDER BY facts DESC, iri
