-- A row is a triple of the KB, without kgpop's own output, and with each node as `kb_same` names it.
-- Where an export has merged kgpop's graphs, its statements tell which facts were its own.
WITH
own_graphs AS (SELECT base || 'graph/' || unnest(['facts', 'labels', 'provenance']) AS graph FROM kb_own),
own_nodes AS (
    SELECT '^(' || string_agg(regexp_escape(base), '|') || ')(fact/[0-9a-f]{32}|review/[0-9a-f]{32}|(evidence|document|model)/[0-9a-f]{24}|run/\d{8}T)' AS pattern
    FROM kb_own
),
own_facts AS (
    SELECT
        min(object) FILTER (predicate LIKE '%#subject') AS s,
        min(object) FILTER (predicate LIKE '%#predicate') AS p,
        min(object) FILTER (predicate LIKE '%#object') AS o
    FROM kb_quads
    WHERE subject IN (SELECT subject FROM kb_quads WHERE graph IS NULL AND predicate = 'urn:kgpop:inSeedKb' AND object = 'false')
    GROUP BY subject
),
kept AS (
    FROM kb_quads AS q
    ANTI JOIN own_graphs USING (graph)
    ANTI JOIN own_facts ON q.graph IS NULL AND (s, p, o) = (subject, predicate, object)
    WHERE NOT (
        list_bool_or([starts_with(subject, base) FOR base IN (SELECT list(base) FROM kb_own)])
        AND (regexp_matches(subject, (FROM own_nodes)) OR (graph IS NULL AND subject IN (SELECT unnest([s, o]) FROM own_facts) AND contains(subject, 'entity/') AND regexp_matches(subject, '-[0-9a-f]{12}$')))
    )
)
SELECT
    coalesce(s.iri, subject) AS subject, coalesce(p.iri, predicate) AS predicate, coalesce(o.iri, object) AS object,
    datatype, language
FROM kept
LEFT JOIN kb_same AS s ON s.node = kept.subject
LEFT JOIN kb_same AS p ON p.node = kept.predicate
LEFT JOIN kb_same AS o ON o.node = if(datatype IS NULL, kept.object, NULL)
WHERE NOT starts_with(coalesce(s.iri, kept.subject), '_:')
    AND (datatype IS NOT NULL OR NOT starts_with(coalesce(o.iri, kept.object), '_:'))
    AND NOT (s.iri IS NOT NULL AND starts_with(kept.subject, $base_iri || 'kb/name/') AND datatype IS NOT NULL AND list_contains($label_predicates, kept.predicate))
