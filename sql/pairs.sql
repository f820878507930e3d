-- A row is an ordered pair of mentions of two entities, in a sentence that could assert a fact between them.
-- A mention pairs with its 20 neighbours on each side and with the sentence's first, so a long list takes linear time.
WITH
once AS (
    SELECT DISTINCT ON (input) input, key, [
        {
            'at': i - 1, 'first': m.first, 'last': m.last, 'form': m.form, 'entity': m.entity, 'lot': m.lot,
            'kind': m.kind, 'is_hedged': m.is_hedged, 'list': m.list, 'describes': m.describes,
            'unrelated': m.unrelated, 'is_wanted': m.is_wanted
        } FOR m, i IN mentions
    ] AS mentions
    FROM sentences
),
mentions AS (
    FROM (SELECT input, key, unnest(mentions, recursive := true) FROM once)
    WHERE lot IS NOT NULL OR (is_wanted AND NOT $known_only)
)
SELECT
    input, h.key, h.at AS head_at, t.at AS tail_at, h.entity AS head, t.entity AS tail,
    h.lot AS head_lot, h.kind AS head_kind, t.kind AS tail_kind, t.list AS tail_list
FROM mentions AS h JOIN mentions AS t USING (input)
WHERE h.entity <> t.entity
    AND h.form NOT IN ('demonym', 'date')
    AND (t.form <> 'demonym' OR list_contains(t.describes, h.at))
    AND (abs(h.at - t.at) <= 20 OR least(h.at, t.at) = 0)
    -- Of those under a negation or a plan, only a place and the one just after it make a pair.
    AND (NOT (h.is_hedged OR t.is_hedged) OR (h.is_hedged AND t.is_hedged AND t.first - h.last = 1 AND t.kind = 'place'))
    AND NOT list_contains(h.unrelated, t.at)
