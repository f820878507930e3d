-- A row is a candidate triple with its confidence, the row of `candidates` that it was read from, and its status:
--   published
--   rejected     a reviewer rejected it
--   uncertain    its confidence is below the threshold
--   unconfirmed  it fell below the threshold because the checker does not find it stated
--   ill-typed    it breaks a domain or range that the KB declares
--   conflict     the relation is functional and the KB has another value, the `rival`
--   outranked    the relation is functional and the `rival`, also extracted, is better supported
-- An accepted conflict replaces the KB's value, which is then its `rival`, and outranks all others.
-- Values that one sentence lists together are not rivals, unless the KB declares the relation functional.
-- A year gives way to a day in it. An accepted triple without a candidate is `cited` as it was reviewed.
WITH
direct AS (
    SELECT
        subject, relation, object, round(fused.confidence * least(entailment / $certain, 1), 4) AS confidence,
        score, breaks, key, list, subject_name, object_name,
        bag, relation AS read_as, false AS is_reversed, coalesce(skipped, 0) AS skipped, entailment
    FROM fused LEFT JOIN checks USING (bag, relation)
    UNION ALL BY NAME
    SELECT
        subject, relation, object, 0 AS confidence, 0 AS score, false AS breaks, 0 AS list, subject_name, object_name,
        false AS is_reversed, 0 AS skipped, cited
    FROM verdicts JOIN relations ON predicate = iri
    WHERE verdict = 'accept' AND cited IS NOT NULL
),
reversed AS (
    SELECT direct.* REPLACE (
        object AS subject, unnest(inverses) AS relation, subject AS object, 0 AS list,
        object_name AS subject_name, subject_name AS object_name, true AS is_reversed
    )
    FROM direct JOIN profiles USING (relation)
),
best_readings AS (
    FROM (FROM direct UNION ALL FROM reversed)
    QUALIFY row_number() OVER (PARTITION BY subject, relation, object ORDER BY confidence DESC, is_reversed, read_as) = 1
),
-- A verdict also holds for the triple's inverse, and of two the later counts.
given AS (SELECT subject, relation, object, verdict, reviewed_at, inverses FROM verdicts JOIN profiles ON predicate = iri),
reviewed AS (
    FROM (
        SELECT subject, relation, object, verdict, reviewed_at FROM given
        UNION ALL SELECT object, unnest(inverses), subject, verdict, reviewed_at FROM given
    )
    QUALIFY row_number() OVER (PARTITION BY subject, relation, object ORDER BY reviewed_at DESC, verdict DESC) = 1
),
kb_values AS (SELECT subject, relation, max(object) AS kb_value FROM truths WHERE is_stated GROUP BY ALL),
checked AS (
    SELECT
        c.* REPLACE (if(verdict = 'accept', 1, confidence) AS confidence),
        iri AS predicate, label AS predicate_label, is_functional, kb_value, verdict, reviewed_at,
        object_name.kind = 'date' AS is_date,
        kb_facts.subject IS NOT NULL OR coalesce(is_date AND is_stated, false) AS in_kb,
        truths.subject IS NOT NULL OR coalesce(is_date AND starts_with(c.object, kb_value), false) AS agrees,
        coalesce(verdict = 'accept', c.confidence >= $min_confidence AND NOT breaks) AS qualifies,
        if(list > 0 AND NOT is_declared_functional, concat(key, ' ', list), c.object) AS cohort
    FROM best_readings AS c
    JOIN profiles USING (relation)
    JOIN relations USING (relation, iri)
    LEFT JOIN reviewed USING (subject, relation, object)
    LEFT JOIN kb_values USING (subject, relation)
    LEFT JOIN truths USING (subject, relation, object)
    LEFT JOIN kb_facts ON (kb_facts.subject, kb_facts.predicate, kb_facts.object) = (c.subject, iri, c.object)
    WHERE list_contains($predicates, iri)
),
days AS (
    SELECT subject, relation, left(object, -6) AS object, arg_max(object, (confidence, object)) AS day
    FROM checked WHERE is_date AND qualifies AND object LIKE '%-__-__'
    GROUP BY ALL
),
agreeing AS (SELECT DISTINCT subject, relation, cohort, true AS cohort_agrees FROM checked WHERE is_functional AND agrees),
best AS (
    SELECT subject, relation, cohort AS best_cohort, object AS best_object
    FROM checked LEFT JOIN days USING (subject, relation, object)
    WHERE is_functional AND qualifies
    QUALIFY row_number() OVER (PARTITION BY subject, relation ORDER BY day IS NULL DESC, confidence DESC, score DESC, object) = 1
),
replacing AS (
    SELECT subject, relation, min(object) AS replacement
    FROM checked ANTI JOIN agreeing USING (subject, relation, cohort)
    WHERE verdict = 'accept' AND is_functional AND kb_value IS NOT NULL
    GROUP BY ALL
),
decided AS (
    SELECT
        *,
        CASE
            WHEN verdict IS NOT NULL THEN if(verdict = 'accept', 'published', 'rejected')
            WHEN confidence < $min_confidence THEN if(entailment < $confirmed, 'unconfirmed', 'uncertain')
            WHEN breaks THEN 'ill-typed'
            WHEN replacement IS NOT NULL THEN 'outranked'
            WHEN day IS NOT NULL AND NOT in_kb THEN 'outranked'
            WHEN NOT is_functional OR cohort_agrees THEN 'published'
            WHEN kb_value IS NOT NULL THEN 'conflict'
            WHEN cohort <> best_cohort THEN 'outranked'
            ELSE 'published'
        END AS status
    FROM checked
    LEFT JOIN days USING (subject, relation, object)
    LEFT JOIN agreeing USING (subject, relation, cohort)
    LEFT JOIN best USING (subject, relation)
    LEFT JOIN replacing USING (subject, relation)
),
-- Documents may spell a new entity's name in several ways, and the graph gives it one.
names AS (
    SELECT entity, min(name) AS name
    FROM (SELECT unnest([subject, object]) AS entity, unnest([subject_name, object_name]) AS name FROM decided)
    GROUP BY entity
)
SELECT
    subject, predicate, object,
    s.name.label AS subject_label, predicate_label, o.name.label AS object_label, s.name.kind AS subject_kind, o.name.kind AS object_kind,
    CASE WHEN is_date THEN 'http://www.w3.org/2001/XMLSchema#' || if(object LIKE '%-__-__', 'date', 'gYear') END AS object_datatype,
    confidence, score AS text_score, in_kb, status,
    CASE
        WHEN status = 'outranked' THEN coalesce(replacement, day, best_object)
        WHEN status = 'conflict' OR (verdict = 'accept' AND replacement IS NOT NULL AND NOT agrees) THEN kb_value
    END AS rival,
    verdict, reviewed_at, bag, read_as, is_reversed, skipped, cited
FROM decided JOIN names AS s ON s.entity = subject JOIN names AS o ON o.entity = object
