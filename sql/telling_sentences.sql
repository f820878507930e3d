-- A row is a sentence that the KB or a reviewer can tell something about, with a relation and a subject that it names.
-- A subject that has a value brings up to $each sentences, first those that name the value, and a relation $count.
WITH
named AS (
    SELECT DISTINCT input, m.entity FROM (SELECT input, unnest(mentions) AS m FROM sentences) WHERE m.lot IS NOT NULL
),
stated AS (FROM truths WHERE is_stated),
aligned AS (
    SELECT DISTINCT s.input, subject, relation, true AS is_aligned
    FROM stated JOIN named AS s ON s.entity = subject JOIN named AS o ON (o.input, o.entity) = (s.input, object)
),
by_subject AS (
    SELECT input, subject, relation, bool_or(is_aligned) OVER own IS NULL AS is_silent
    FROM named JOIN (SELECT DISTINCT subject, relation FROM stated) ON entity = subject
    LEFT JOIN aligned USING (input, subject, relation)
    WINDOW own AS (PARTITION BY subject, relation)
    QUALIFY row_number() OVER (own ORDER BY is_aligned NULLS LAST, input) <= $each
),
chosen AS (
    SELECT input, subject, relation FROM by_subject
    QUALIFY row_number() OVER (PARTITION BY relation ORDER BY is_silent, md5(subject), input) <= $count
    UNION
    SELECT input, subject, relation FROM verdicts JOIN relations ON predicate = iri WHERE input IS NOT NULL
)
SELECT DISTINCT ON (input) sentences.*, asked
FROM sentences JOIN (SELECT input, list({'subject': subject, 'relation': relation}) AS asked FROM chosen GROUP BY input) USING (input)
ORDER BY input, document, start
