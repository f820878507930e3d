-- A row is a bag, an ordered pair of KB entities, with one relation that the KB speaks to: its `verdict` is 'true',
-- 'implied' (by nesting), or 'other' where the KB gives the subject other values only.
-- Bags of the subjects in $hidden_lots are left out, so the two splits share no pair.
WITH
bags AS (
    SELECT DISTINCT head, tail, head_kind, tail_kind FROM pairs WHERE NOT list_contains($hidden_lots::TINYINT[], head_lot)
),
answered AS (SELECT DISTINCT subject AS head, relation FROM truths)
SELECT DISTINCT
    head, tail, answered.relation,
    CASE is_stated WHEN true THEN 'true' WHEN false THEN 'implied' ELSE 'other' END AS verdict
FROM bags
JOIN answered USING (head)
JOIN relations USING (relation)
LEFT JOIN truths ON (subject, truths.relation, object) = (head, answered.relation, tail)
WHERE is_stated IS NOT NULL OR (list_contains(head_kinds, head_kind) AND list_contains(tail_kinds, tail_kind))
