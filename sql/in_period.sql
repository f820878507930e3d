-- A row is one of the `chosen` triples that cites a document dated from $since to $until. A year overlaps each of its days.
WITH
dated AS (SELECT id FROM documents WHERE date >= left($since, length(date)) AND date <= $until),
bags AS (
    SELECT bag, relation FROM (SELECT bag, relation, unnest([e.document FOR e IN evidence]) AS id FROM candidates) SEMI JOIN dated USING (id)
)
FROM chosen SEMI JOIN bags ON (bags.bag, bags.relation) = (chosen.bag, read_as)
UNION ALL
FROM chosen WHERE bag IS NULL AND cited.document IN (FROM dated)
