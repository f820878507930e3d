-- A row is a candidate triple with its confidence, the row of `candidates` that it was read from, and its status:
--   published
--   uncertain   its confidence is below the threshold
--   unconfirmed it fell below the threshold because the checker does not find it stated
--   ill-typed   it breaks a domain or range that the KB declares
--   conflict    the relation is functional and the KB has another value, the `rival`
--   outranked   the relation is functional and the `rival`, also extracted, is better supported
-- Values that one sentence lists together are not rivals, unless the KB declares the relation functional.
WITH
direct AS (
    SELECT
        subject, relation, object, round(fused.confidence * least(1, coalesce(entailment / $confirmed, 1)), 4) AS confidence,
        score, breaks, key, list, subject_name, object_name,
        bag, relation AS read_as, false AS is_reversed, coalesce(skipped, 0) AS skipped, entailment
    FROM fused LEFT JOIN checks USING (bag, relation)
),
reversed AS (
    SELECT
        object, unnest(inverses), subject, confidence, score, breaks, key, 0, object_name, subject_name,
        bag, read_as, true, skipped, entailment
    FROM direct JOIN profiles USING (relation)
),
best_readings AS (
    FROM (FROM direct UNION ALL FROM reversed)
    QUALIFY row_number() OVER (PARTITION BY subject, relation, object ORDER BY confidence DESC, is_reversed, read_as) = 1
),
kb_values AS (SELECT subject, relation, min(object) AS kb_value FROM truths WHERE is_stated GROUP BY ALL),
checked AS (
    SELECT
        c.*, iri AS predicate, label AS predicate_label, is_functional, kb_value,
        kb_facts.subject IS NOT NULL AS in_kb,
        truths.subject IS NOT NULL AS agrees,
        confidence >= $min_confidence AND NOT breaks AS qualifies,
        if(list > 0 AND NOT is_declared_functional, concat(key, ' ', list), c.object) AS cohort
    FROM best_readings AS c
    JOIN profiles USING (relation)
    JOIN relations USING (relation, iri)
    LEFT JOIN kb_values USING (subject, relation)
    LEFT JOIN truths USING (subject, relation, object)
    LEFT JOIN kb_facts ON (kb_facts.subject, kb_facts.predicate, kb_facts.object) = (c.subject, iri, c.object)
    WHERE list_contains($predicates, iri)
),
ranked AS (
    SELECT
        *,
        bool_or(agrees) OVER (PARTITION BY subject, relation, cohort) AS cohort_agrees,
        first(cohort) OVER best AS best_cohort,
        first(object) OVER best AS best_object
    FROM checked
    WINDOW best AS (PARTITION BY subject, relation ORDER BY qualifies DESC, confidence DESC, score DESC, object)
),
decided AS (
    SELECT
        *,
        CASE
            WHEN confidence < $min_confidence THEN if(entailment IS NULL, 'uncertain', 'unconfirmed')
            WHEN breaks THEN 'ill-typed'
            WHEN NOT is_functional OR cohort_agrees THEN 'published'
            WHEN kb_value IS NOT NULL THEN 'conflict'
            WHEN cohort <> best_cohort THEN 'outranked'
            ELSE 'published'
        END AS status
    FROM ranked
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
    confidence, score AS text_score, in_kb, status,
    CASE status WHEN 'conflict' THEN kb_value WHEN 'outranked' THEN best_object END AS rival,
    bag, read_as, is_reversed, skipped
FROM decided JOIN names AS s ON s.entity = subject JOIN names AS o ON o.entity = object
