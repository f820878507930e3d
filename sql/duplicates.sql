-- A row is a new entity and another of its kind that it may be, the likeliest first. Only entities that share a word
-- of their names, or a fact, with few others are compared. Names count if they are alike, or one is part of the other.
WITH
uses AS MATERIALIZED (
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
blocks AS MATERIALIZED (
    FROM (
        SELECT iri, fact AS block, 1 AS shared FROM uses
        UNION SELECT iri, unnest([hash(words), hash(words[-1], left(words[1], 1))]), 0 FROM entities
    )
    QUALIFY count(*) OVER (PARTITION BY block) BETWEEN 2 AND 12
),
named AS MATERIALIZED (
    SELECT block, shared, kind, is_new, array_to_string(words, ' ') AS name, words, label, iri, facts FROM blocks JOIN entities USING (iri)
),
pairs AS (
    SELECT
        a.iri AS entity, a.label, a.facts, b.iri AS "into", b.label AS into_label, b.facts AS into_facts, a.shared,
        1 - levenshtein(a.name, b.name) / greatest(length(a.name), length(b.name), 1) AS likeness,
        list_has_all(a.words, b.words) OR list_has_all(b.words, a.words) AS is_part
    FROM (FROM named WHERE is_new) AS a JOIN named AS b USING (block)
    WHERE (a.kind = b.kind OR a.name = b.name) AND (contains(a.name, b.words[-1]) OR contains(b.name, a.words[1]))
        AND (NOT b.is_new OR (a.facts, length(a.label), a.iri) < (b.facts, length(b.label), b.iri))
),
alike AS MATERIALIZED (
    SELECT entity, label, facts, "into", into_label, into_facts, likeness, sum(shared)::INT AS shared_facts
    FROM pairs WHERE is_part OR likeness >= 0.85
    GROUP BY entity, label, facts, "into", into_label, into_facts, likeness, is_part
    HAVING shared_facts > 0 OR likeness >= if(is_part, 0.7, 0.92)
)
SELECT * EXCLUDE (likeness)
FROM alike ANTI JOIN uses ON uses.iri = entity AND uses.other = "into"
WHERE regexp_extract_all(label, '\d+|\b[IVX]+\b') = regexp_extract_all(into_label, '\d+|\b[IVX]+\b')
ORDER BY least(shared_facts, 2) DESC, likeness DESC, facts + into_facts DESC, entity, "into"
LIMIT $count
