-- A row is one name of an entity, class or property: a label or an alias, in the workspace's language or in none.
SELECT
    subject AS iri,
    -- Some dumps escape a name twice, which leaves "Qu\u00E9bec" in it.
    trim(if(regexp_matches(object, '\\u[0-9A-Fa-f]{4}'), coalesce(try(('"' || object || '"')::JSON ->> '$'), object), object)) AS name,
    bool_or(list_contains($label_predicates, predicate)) AS is_label
FROM kb_triples
WHERE datatype IS NOT NULL
    AND trim(object) <> ''
    AND list_contains(list_concat($label_predicates, $alias_predicates), predicate)
    AND split_part(coalesce(language, 'mul'), '-', 1) IN ($language, 'mul')
GROUP BY ALL
ORDER BY ALL
