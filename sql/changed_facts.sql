-- A row is a fact that this graph has and the last one lacked, or the other way round: the surest $count of each.
-- A retracted one says `why`: its status now, or else whether a sentence that it cited is still held.
WITH
now AS (FROM facts WHERE status = 'published'),
was AS (FROM before WHERE status = 'published'),
gone AS (FROM was ANTI JOIN facts USING (subject, predicate, object)),
still_held AS (
    SELECT DISTINCT subject, predicate, object, 'unread' AS why
    FROM (
        SELECT subject, predicate, object, unnest([{'document': e.document, 'text': e.text} FOR e IN evidence]) AS e
        FROM gone JOIN old_candidates ON (old_candidates.bag, relation) = (gone.bag, read_as)
        UNION ALL SELECT subject, predicate, object, {'document': cited.document, 'text': cited.text} FROM gone WHERE bag IS NULL
    )
    JOIN documents ON id = e.document
    WHERE contains(concat(title, ' ', documents.text), e.text)
)
SELECT change, subject, predicate, object, subject_label, predicate_label, object_label, confidence, why
FROM (
    SELECT 'added' AS change, * FROM now ANTI JOIN was USING (subject, predicate, object)
    UNION ALL BY NAME
    SELECT 'retracted' AS change, was.*, coalesce(facts.status, still_held.why, 'unheld') AS why
    FROM was LEFT JOIN facts USING (subject, predicate, object) LEFT JOIN still_held USING (subject, predicate, object)
    WHERE facts.status IS DISTINCT FROM 'published'
)
QUALIFY row_number() OVER (PARTITION BY change ORDER BY confidence DESC, subject, predicate, object) <= $count
ORDER BY change DESC, confidence DESC, subject, predicate, object
