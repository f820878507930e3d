-- A row is a review as it applies today. If the sentence that the reviewer saw is still held, `cited` is that sentence,
-- and a new entity is whatever its mention now refers to. So a review follows an entity that the KB has since gained.
WITH
located AS (
    SELECT
        r.subject, r.predicate, r.object, input, s.document, s.text, s.start, page,
        [m FOR m IN mentions IF m.span = r.evidence.subject_span][1] AS head,
        [m FOR m IN mentions IF m.span = r.evidence.object_span][1] AS tail,
        list_position([m.span FOR m IN mentions], r.evidence.subject_span) - 1 AS head_at,
        list_position([m.span FOR m IN mentions], r.evidence.object_span) - 1 AS tail_at
    FROM reviews AS r
    JOIN sentences AS s ON s.document = r.evidence.document AND s.start = r.evidence.start AND md5(s.text) = r.evidence.md5
),
seen AS (
    SELECT *, head.entity AS subject_now, tail.entity AS object_now
    FROM located
    WHERE head IS NOT NULL AND tail IS NOT NULL
        AND (subject = head.entity OR starts_with(subject, $minted)) AND (object = tail.entity OR starts_with(object, $minted))
)
SELECT
    coalesce(subject_now, subject) AS subject, predicate, coalesce(object_now, object) AS object, verdict, reviewed_at,
    input, head_at, tail_at,
    {'label': head.label, 'kind': head.kind} AS subject_name, {'label': tail.label, 'kind': tail.kind} AS object_name,
    if(input IS NULL, NULL, {
        'document': document, 'start': start, 'subject_span': head.span, 'object_span': tail.span,
        'end': start + length(text), 'page': page, 'text': text,
        'subject_antecedent': head.antecedent, 'object_antecedent': tail.antecedent,
        'names': []::VARCHAR[], 'keywords': []::INT[][]
    }) AS cited
FROM reviews LEFT JOIN seen USING (subject, predicate, object)
QUALIFY row_number() OVER (PARTITION BY coalesce(subject_now, subject), predicate, coalesce(object_now, object) ORDER BY reviewed_at DESC, verdict DESC) = 1
ORDER BY 1, 2, 3
