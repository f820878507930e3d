-- A row is one of the `questions` that the KB speaks to. Its `verdict` is 'true', 'other' where the KB gives the
-- subject other values only, or 'implied' by nesting. The KB's chains have gaps, so a value that is of another type
-- than the KB's own and holds more, as a state does beside a county, counts as implied too. So does a day in a
-- year that the KB gives. A reviewer outranks the KB.
WITH
stated AS (SELECT subject, relation, object FROM truths WHERE is_stated),
reviewed AS (SELECT subject, relation, object, verdict = 'accept' AS is_accepted FROM verdicts JOIN relations ON predicate = iri),
years AS (SELECT subject, relation, object FROM kb_facts JOIN relations ON predicate = iri WHERE object LIKE 'urn:kgpop:date:____'),
containers AS (
    SELECT relation, object, count(*) AS holds, any_value(types) AS types
    FROM stated JOIN profiles USING (relation) JOIN kb_entities ON kb_entities.iri = object
    WHERE nests
    GROUP BY ALL
),
broader AS (
    SELECT q.subject, q.relation, q.object
    FROM questions AS q
    JOIN containers AS asked USING (relation, object)
    JOIN stated ON (stated.subject, stated.relation) = (q.subject, q.relation)
    JOIN containers AS own ON (own.relation, own.object) = (stated.relation, stated.object)
    GROUP BY ALL
    HAVING bool_and(asked.holds > own.holds AND NOT list_has_any(asked.types, own.types))
)
SELECT
    q.subject AS head, q.object AS tail, q.relation,
    CASE
        WHEN is_accepted IS NOT NULL THEN if(is_accepted, 'true', 'other')
        WHEN is_stated THEN 'true'
        WHEN NOT is_stated OR broader.subject IS NOT NULL OR years.subject IS NOT NULL THEN 'implied'
        ELSE 'other'
    END AS verdict
FROM (
    SELECT subject, relation, object FROM questions SEMI JOIN stated USING (subject, relation)
    UNION SELECT subject, relation, object FROM reviewed
) AS q
LEFT JOIN reviewed USING (subject, relation, object)
LEFT JOIN truths USING (subject, relation, object)
LEFT JOIN broader USING (subject, relation, object)
LEFT JOIN years ON (years.subject, years.relation, years.object) = (q.subject, q.relation, left(q.object, -6))
