-- A row is a relation, with how many facts of it the graph has, how they differ from the last graph's, and examples.
WITH
compared AS (
    SELECT
        predicate, now.in_kb, was.subject IS NULL AS is_added, now.subject IS NULL AS is_retracted,
        coalesce(now.predicate_label, was.predicate_label) AS label,
        coalesce(now.subject_label, was.subject_label) || ' → ' || coalesce(now.object_label, was.object_label) AS example
    FROM (FROM facts WHERE status = 'published') AS now
    FULL JOIN (FROM before WHERE status = 'published') AS was USING (subject, predicate, object)
),
conflicts AS (SELECT predicate, count(*) AS conflicts FROM facts WHERE status = 'conflict' GROUP BY ALL)
SELECT
    predicate,
    min(label) AS label,
    count(*) FILTER (NOT is_retracted) AS published,
    count(*) FILTER (NOT in_kb) AS new,
    count(*) FILTER (is_added) AS added,
    count(*) FILTER (is_retracted) AS retracted,
    coalesce(min(conflicts), 0) AS conflicts,
    coalesce(min(example, 3) FILTER (is_added), []) AS added_examples,
    coalesce(min(example, 3) FILTER (is_retracted), []) AS retracted_examples
FROM compared LEFT JOIN conflicts USING (predicate)
GROUP BY predicate
ORDER BY published DESC, predicate
