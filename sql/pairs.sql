-- A row is an ordered pair of mentions of two entities, in a sentence that could assert a fact between them.
-- A mention pairs with its 20 neighbours on each side and with the sentence's first, so a long list takes linear time.
WITH
once AS (
    SELECT DISTINCT ON (input) input, key, [
        {
            'at': i - 1, 'first': m.first, 'last': m.last, 'form': m.form, 'entity': m.entity, 'lot': m.lot,
            'kind': m.kind, 'sort': m.sort, 'is_hedged': m.is_hedged, 'list': m.list, 'describes': m.describes,
            'is_coupled': words[m.last + 1] = 'and' AND len([1 FOR other IN mentions IF other.list = m.list]) = 2,
            'owned_list': if(
                lower(words[m.last]) IN ('his', 'her') AND mentions[i + 1].first - m.last IN (1, 2)
                    AND NOT regexp_matches(words[mentions[i + 1].first], '(s|children)$'),
                mentions[i + 1].list, 0
            ),
            'last_listed': [other.sort FOR other IN mentions IF other.list = m.list][-1]
        } FOR m, i IN mentions
    ] AS mentions
    FROM sentences
),
mentions AS (
    FROM (SELECT input, key, unnest(mentions, recursive := true) FROM once)
    WHERE lot IS NOT NULL OR NOT $known_only
)
SELECT
    input, h.key, h.at AS head_at, t.at AS tail_at, h.entity AS head, t.entity AS tail,
    h.lot AS head_lot, h.kind AS head_kind, t.kind AS tail_kind, t.list AS tail_list
FROM mentions AS h JOIN mentions AS t USING (input)
WHERE h.entity <> t.entity
    AND h.form NOT IN ('demonym', 'date')
    AND (t.form <> 'demonym' OR list_contains(t.describes, h.at))
    AND (abs(h.at - t.at) <= 20 OR least(h.at, t.at) = 0)
    -- Under a negation or a plan only neighbours count, as in "was not born in Lille, France".
    AND (NOT (h.is_hedged OR t.is_hedged) OR (h.is_hedged AND t.is_hedged AND t.first - h.last = 1 AND t.kind = 'place'))
    -- In "her brother Al, Bo and Cy", only the first is her brother.
    AND (h.owned_list = 0 OR h.owned_list <> t.list OR t.at = h.at + 1)
    AND (t.owned_list = 0 OR t.owned_list <> h.list OR h.at = t.at + 1)
    -- Members of a list are unrelated, except for two people ("A and B married") and a place with its qualifier, as
    -- in "Lille, France and Ghent". A list that ends with a country lists countries, so there one qualifies nothing.
    AND (
        h.list = 0 OR h.list <> t.list
        OR (h.kind = 'person' AND t.kind = 'person' AND if(h.at < t.at, h.is_coupled, t.is_coupled))
        OR (t.at = h.at + 1 AND h.sort <> t.sort AND h.sort <> 'country' AND t.sort IN ('region', 'country')
            AND t.sort <> t.last_listed)
    )
