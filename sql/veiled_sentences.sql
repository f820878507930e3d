-- A row is a sentence in which a third of the KB's entities look new, so that confidence in new ones is calibrated too.
-- The largest places stay known, since a KB that has any places has those.
SELECT * REPLACE (
    [
        if(md5_number(m.entity || 'veil') % 3 = 0 AND m.sort NOT IN ('country', 'continent', 'date'), struct_update(m, types := []), m)
        FOR m IN mentions
    ] AS mentions
)
FROM sentences
