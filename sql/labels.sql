-- A row is one of the `questions` that the KB speaks to. Its `verdict` is 'true', 'other' where the KB gives the
-- subject other values only, or 'implied' by nesting. The KB's chains have gaps, so a value that is of another type
-- than the KB's own and holds more, as a state does beside a county, counts as implied too.
WITH
stated AS (SELECT subject, relation, object FROM truths WHERE is_stated),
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
    subject AS head, object AS tail, relation,
    CASE WHEN is_stated THEN 'true' WHEN NOT is_stated OR broader.subject IS NOT NULL THEN 'implied' ELSE 'other' END AS verdict
FROM (SELECT subject, relation, object FROM questions SEMI JOIN stated USING (subject, relation))
LEFT JOIN truths USING (subject, relation, object)
LEFT JOIN broader USING (subject, relation, object)
