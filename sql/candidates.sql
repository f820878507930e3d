-- A row is a candidate triple as its bag alone shows it, whatever the KB and the other bags say. `head` and `tail` are
-- the mentions that score highest, and the evidence starts with the selector's pick. Unchanged bags keep their rows.
WITH
summaries AS (
    SELECT
        bag, relation, max(score) AS score, count(*) FILTER (score >= $stated) AS sentences,
        coalesce(max(score) FILTER (rank = 2), 0) AS runner_up, min(place) FILTER (rank = 1) AS place
    FROM support GROUP BY ALL
),
sizes AS (SELECT bag, count(DISTINCT key) AS size FROM members GROUP BY bag),
cited AS (
    SELECT
        bag, relation,
        min_by(
            {
                'document': document, 'start': start, 'end': start + length(text), 'page': page, 'text': text,
                'subject_span': head.span, 'object_span': tail.span,
                'subject_antecedent': head.antecedent, 'object_antecedent': tail.antecedent,
                'names': [head.stands_for, tail.stands_for], 'keywords': keywords
            },
            if(place = lead, 0, rank), 20
        ) AS evidence
    FROM support JOIN pooled USING (bag, relation) JOIN members USING (bag, place)
    WHERE is_evidence
    GROUP BY ALL
)
SELECT bag, digest, relation, score, sentences, runner_up, size, pooled, key, head, tail, evidence
FROM summaries
JOIN pooled USING (bag, relation) JOIN sizes USING (bag) JOIN members USING (bag, place) JOIN cited USING (bag, relation)
UNION ALL BY NAME
FROM before SEMI JOIN bag_digests USING (bag, digest)
