-- A row is a new entity and another of its kind that it may be, the likeliest first. Only entities that share a word
-- of their names, or a fact, with few others are compared. Names count if they are alike, or one is part of the other.
WITH
uses AS (
    SELECT
        unnest([subject, object]) AS iri, unnest([subject_label, object_label]) AS label, unnest([subject_kind, object_kind]) AS kind,
        unnest([hash(predicate, object, 0), hash(predicate, subject, 1)]) AS fact, unnest([object, subject]) AS other
    FROM facts WHERE status = 'published'
),
entities AS MATERIALIZED (
    SELECT
        iri, min(label) AS label, min(kind) AS kind, count(*) AS facts, iri NOT IN (SELECT iri FROM kb_entities) AS is_new,
        regexp_extract_all(lower(strip_accents(min(label))), '[\pL\pN]+') AS words
    FROM uses WHERE kind <> 'date' GROUP BY iri
),
blocks AS (
    FROM (
        SELECT iri, fact AS block, 1 AS shared FROM uses
        UNION SELECT iri, unnest([hash(words), hash(words[-1], left(words[1], 1))]), 0 FROM entities
    )
    QUALIFY count(*) OVER (PARTITION BY block) BETWEEN 2 AND 12
),
pairs AS (
    SELECT a.iri AS entity, b.iri AS other, sum(a.shared) AS shared
    FROM blocks AS a JOIN blocks AS b USING (block) WHERE a.iri <> b.iri GROUP BY ALL
),
compared AS (
    SELECT
        entity, a.label, a.facts, other AS "into", b.label AS into_label, b.facts AS into_facts, shared::INT AS shared_facts,
        1 - levenshtein(array_to_string(a.words, ' '), array_to_string(b.words, ' ')) / greatest(length(a.label), length(b.label)) AS likeness,
        list_has_all(a.words, b.words) OR list_has_all(b.words, a.words) AS is_part
    FROM pairs JOIN entities AS a ON a.iri = entity JOIN entities AS b ON b.iri = other
    WHERE a.is_new AND (a.kind = b.kind OR a.words = b.words)
        AND (NOT b.is_new OR (a.facts, length(a.label), a.iri) < (b.facts, length(b.label), b.iri))
        AND regexp_extract_all(a.label, '\d+|\b[IVX]+\b') = regexp_extract_all(b.label, '\d+|\b[IVX]+\b')
)
SELECT * EXCLUDE (likeness, is_part)
FROM compared ANTI JOIN uses ON (uses.iri, uses.other) = (entity, "into")
WHERE likeness >= if(shared_facts > 0, 0.85, 0.92) OR (is_part AND (shared_facts > 0 OR likeness >= 0.7))
ORDER BY least(shared_facts, 2) DESC, likeness DESC, facts + into_facts DESC, entity, "into"
LIMIT $count
