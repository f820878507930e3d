-- A row is a candidate triple with its confidence, its evidence and its status:
--   published
--   uncertain   its confidence is below the threshold
--   ill-typed   it breaks a domain or range that the KB declares
--   conflict    the relation is functional and the KB has another value, the `rival`
--   outranked   the relation is functional and the `rival`, also extracted, is better supported
-- Values that one sentence lists together are not rivals, unless the KB declares the relation functional.
WITH
cited AS (
    SELECT
        bag, relation,
        list(
            {
                'document': document, 'start': start, 'end': start + length(text), 'text': text,
                'subject_span': head.span, 'object_span': tail.span,
                'subject_antecedent': head.antecedent, 'object_antecedent': tail.antecedent, 'keywords': keywords
            }
            ORDER BY place <> lead, rank
        )[:20] AS evidence,
        min((head.label, head.kind)) AS head, min((tail.label, tail.kind)) AS tail
    FROM support JOIN confidences USING (bag, relation) JOIN pooled USING (bag, relation) JOIN members USING (bag, place)
    WHERE is_evidence
    GROUP BY ALL
),
direct AS (
    SELECT subject, relation, object, confidence, score, breaks, key, list, head, tail, evidence
    FROM confidences JOIN features USING (bag, relation) JOIN cited USING (bag, relation)
),
mirrored AS (
    SELECT
        object AS subject, unnest(inverses) AS relation, subject AS object, confidence, score, breaks, key, 0 AS list,
        tail AS head, head AS tail,
        [
            struct_update(
                e, subject_span := e.object_span, object_span := e.subject_span,
                subject_antecedent := e.object_antecedent, object_antecedent := e.subject_antecedent
            ) FOR e IN evidence
        ] AS evidence
    FROM direct JOIN profiles USING (relation)
),
candidates AS (
    FROM (SELECT *, 0 AS source FROM direct UNION ALL SELECT *, 1 FROM mirrored)
    QUALIFY row_number() OVER (PARTITION BY subject, relation, object ORDER BY confidence DESC, source, key, list) = 1
),
kb_values AS (SELECT subject, relation, min(object) AS kb_value FROM truths WHERE is_stated GROUP BY ALL),
checked AS (
    SELECT
        c.*, iri AS predicate, label AS predicate_label, is_functional, kb_value,
        kb_facts.subject IS NOT NULL AS in_kb,
        truths.subject IS NOT NULL AS agrees,
        confidence >= $min_confidence AND NOT breaks AS qualifies,
        if(list > 0 AND NOT is_declared_functional, concat(key, ' ', list), c.object) AS cohort
    FROM candidates AS c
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
            WHEN confidence < $min_confidence THEN 'uncertain'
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
    FROM (SELECT unnest([subject, object]) AS entity, unnest([head, tail]) AS name FROM decided)
    GROUP BY entity
)
SELECT
    subject, predicate, object,
    s.name[1] AS subject_label, predicate_label, o.name[1] AS object_label, s.name[2] AS subject_kind, o.name[2] AS object_kind,
    confidence, score AS text_score, in_kb, status,
    CASE status WHEN 'conflict' THEN kb_value WHEN 'outranked' THEN best_object END AS rival,
    evidence
FROM decided JOIN names AS s ON s.entity = subject JOIN names AS o ON o.entity = object
