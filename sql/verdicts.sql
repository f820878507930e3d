-- A row is a review as it applies today. Wherever the sentence that the reviewer saw is held, `cited` is that sentence,
-- and a new entity is whatever its mention now refers to. So a review follows an entity that the KB has since gained,
-- and a sentence that has moved or been copied. In another document, the entity has to have the same name.
-- An entity whose name was forgotten is known by the hash that ends its IRI.
WITH
nameless AS (
    SELECT iri AS forgotten, min(entity) AS entity
    FROM (SELECT unnest([m.entity FOR m IN mentions]) AS entity FROM sentences)
    JOIN (SELECT unnest([subject, object]) AS iri FROM reviews) ON right(iri, 13) = right(entity, 13)
    WHERE starts_with(iri, $minted || 'forgotten-')
    GROUP BY iri
),
named AS (
    SELECT reviews.* REPLACE (coalesce(s.entity, subject) AS subject, coalesce(o.entity, object) AS object)
    FROM reviews LEFT JOIN nameless AS s ON s.forgotten = subject LEFT JOIN nameless AS o ON o.forgotten = object
),
located AS (
    SELECT
        r.subject, r.predicate, r.object, input, s.document, s.text, s.start, page,
        s.document = r.evidence.document AS is_own,
        [[edge + r.evidence.start - s.start FOR edge IN m.span] FOR m IN mentions] AS spans,
        list_position(spans, r.evidence.subject_span) - 1 AS head_at,
        list_position(spans, r.evidence.object_span) - 1 AS tail_at,
        mentions[head_at + 1] AS head, mentions[tail_at + 1] AS tail
    FROM named AS r JOIN sentences AS s ON md5(s.text) = r.evidence.md5
),
seen AS (
    SELECT *, head.entity AS subject_now, tail.entity AS object_now
    FROM located
    WHERE head IS NOT NULL AND tail IS NOT NULL AND list_bool_and([
        pair.was = pair.now OR (starts_with(pair.was, $minted) AND (is_own OR left(pair.was, -12) = left(pair.now, -12)))
        FOR pair IN [{'was': subject, 'now': head.entity}, {'was': object, 'now': tail.entity}]
    ])
)
SELECT
    coalesce(subject_now, subject) AS subject, predicate, coalesce(object_now, object) AS object, verdict, reviewed_at,
    coalesce(evidence.asked, false) AS asked, input, head_at, tail_at,
    {'label': head.label, 'kind': head.kind} AS subject_name, {'label': tail.label, 'kind': tail.kind} AS object_name,
    if(input IS NULL, NULL, {
        'document': document, 'start': start, 'subject_span': head.span, 'object_span': tail.span,
        'end': start + length(text), 'page': page, 'text': text,
        'subject_antecedent': head.antecedent, 'object_antecedent': tail.antecedent,
        'names': []::VARCHAR[], 'keywords': []::INT[][]
    }) AS cited
FROM named LEFT JOIN seen USING (subject, predicate, object)
QUALIFY row_number() OVER (
    PARTITION BY coalesce(subject_now, subject), predicate, coalesce(object_now, object)
    ORDER BY reviewed_at DESC, verdict DESC, is_own DESC, document, start
) = 1
ORDER BY 1, 2, 3
