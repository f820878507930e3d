-- A row is a relation that IKSA reads in a pair of the training sample. Of each relation's, up to $true_asked that the
-- KB has are put to the checker, and an eighth of the others, within $others_asked, the likelier ones more often.
WITH
read AS (
    SELECT input, key, instances.start, instances.text, head, tail, unnest(readings, recursive := true)
    FROM instances JOIN sentences USING (input, key)
    WHERE NOT list_contains($hidden_lots::TINYINT[], coalesce(mentions[head.at + 1].lot, -1))
),
marked AS (
    SELECT
        read.*,
        coalesce(list_contains(true_relations, relation), false) AS is_true,
        (md5_number_lower(concat_ws(' ', key, head.first, tail.first, relation, $seed)) % 999983 + 1) / 999984 AS draw
    FROM read LEFT JOIN labelled ON (labelled.input, head_at, tail_at) = (read.input, head.at, tail.at)
)
SELECT
    input, head.at AS head_at, tail.at AS tail_at, relation, is_true,
    row_number() OVER (alike ORDER BY -ln(draw) / if(is_true, 1, score))
        <= if(is_true, $true_asked, least(greatest(count(*) OVER alike / 8, $others_asked[1]), $others_asked[2])) AS is_asked,
    start, text, head.span AS subject_span, tail.span AS object_span,
    head.antecedent AS subject_antecedent, tail.antecedent AS object_antecedent, [head.stands_for, tail.stands_for] AS names
FROM marked
WINDOW alike AS (PARTITION BY relation, is_true)
ORDER BY input, head_at, tail_at, relation
