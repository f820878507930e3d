-- A row is a bag, an ordered pair of KB entities, with a relation that the KB may be able to judge for it.
-- Bags of the subjects in $hidden_lots are left out, so the two splits share no pair.
WITH
bags AS (
    SELECT DISTINCT head, tail, head_kind, tail_kind FROM pairs WHERE NOT list_contains($hidden_lots::TINYINT[], head_lot)
),
answered AS (SELECT DISTINCT subject AS head, relation FROM truths)
SELECT DISTINCT head AS subject, relation, tail AS object
FROM bags JOIN answered USING (head) JOIN relations USING (relation)
WHERE list_contains(head_kinds, head_kind) AND list_contains(tail_kinds, tail_kind)
