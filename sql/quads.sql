-- A row is one quad of the graph, as a line of N-Quads, so that the difference of two graphs is a set difference.
-- A JSON string is also an N-Quads string, so `to_json` quotes all text.
WITH
triples AS (
    SELECT
        *,
        md5(concat_ws(' ', subject, predicate, object)) AS name,
        '<' || $base_iri || 'fact/' || name || '>' AS node,
        coalesce('"' || object_label || '"^^<' || object_datatype || '>', '<' || object || '>') AS value
    FROM (FROM cited UNION ALL BY NAME SELECT * EXCLUDE (cited) FROM facts WHERE status = 'rejected')
),
statements AS (FROM triples WHERE status <> 'rejected'),
citations AS (
    SELECT
        node, place, e.start, e."end", e.page, e.text, e.field, id, title, sha256, date, url,
        '<' || $base_iri || 'document/' || version || '>' AS source,
        '<' || $base_iri || 'evidence/' || version || '/' || coalesce(e.field || '/', '') || e.start || '-' || e."end" AS stem
    FROM (SELECT node, unnest(evidence) AS e, generate_subscripts(evidence, 1) AS place FROM statements)
    JOIN documents ON id = e.document
),
entities AS (
    SELECT DISTINCT
        unnest([subject, object]) AS iri, unnest([subject_label, object_label]) AS label, unnest([subject_kind, object_kind]) AS kind
    FROM chosen
),
names AS (
    SELECT iri, label FROM entities WHERE kind <> 'date'
    UNION SELECT predicate, predicate_label FROM chosen
    UNION SELECT iri, label FROM kb_classes WHERE iri IN (SELECT type FROM entity_types) AND iri NOT IN (SELECT iri FROM entities)
),
labels AS (
    SELECT '<' || iri || '> <http://www.w3.org/2000/01/rdf-schema#label> ' || to_json(label) AS triple FROM names
    UNION ALL
    SELECT '<' || iri || '> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <' || type || '>'
    FROM entity_types
),
provenance AS (
    SELECT node || unnest([
        ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://www.w3.org/1999/02/22-rdf-syntax-ns#Statement>',
        ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#subject> <' || subject || '>',
        ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#predicate> <' || predicate || '>',
        ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#object> ' || value,
        ' <urn:kgpop:confidence> "' || confidence || '"^^<http://www.w3.org/2001/XMLSchema#decimal>',
        ' <urn:kgpop:inSeedKb> "' || in_kb || '"^^<http://www.w3.org/2001/XMLSchema#boolean>',
        ' <http://www.w3.org/ns/prov#wasAttributedTo> <' || $base_iri || 'model/' || $model || '>',
        ' <http://www.w3.org/ns/prov#wasGeneratedBy> <' || $base_iri || 'run/' || run || '>'
    ]) AS triple
    FROM statements
    UNION ALL
    SELECT '<' || $base_iri || 'review/' || name || '>' || unnest([
        ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <urn:kgpop:Review>',
        ' <urn:kgpop:verdict> "' || verdict || '"',
        ' <urn:kgpop:reviewOf> ' || node,
        ' <urn:kgpop:reviewedSubject> <' || subject || '>',
        ' <urn:kgpop:reviewedPredicate> <' || predicate || '>',
        ' <urn:kgpop:reviewedObject> ' || value,
        ' <urn:kgpop:replacesSeedValue> ' || CASE
            WHEN rival LIKE 'urn:kgpop:date:%-__-__' THEN '"' || rival[16:] || '"^^<http://www.w3.org/2001/XMLSchema#date>'
            WHEN rival LIKE 'urn:kgpop:date:%' THEN '"' || rival[16:] || '"^^<http://www.w3.org/2001/XMLSchema#gYear>'
            ELSE '<' || rival || '>'
        END,
        ' <http://www.w3.org/ns/prov#generatedAtTime> "' || reviewed_at || '"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
    ])
    FROM triples WHERE verdict IS NOT NULL
    UNION ALL
    SELECT '<' || $base_iri || 'mend/' || id || '>' || unnest(list_distinct(list_concat(
        [
            ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <urn:kgpop:Mend>',
            ' <urn:kgpop:mendKind> "' || kind || '"',
            ' <http://www.w3.org/2000/01/rdf-schema#comment> ' || to_json(summary),
            ' <http://www.w3.org/ns/prov#generatedAtTime> "' || made_at || '"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
        ],
        [' <urn:kgpop:movedFrom> <' || link.entity || '>' FOR link IN links],
        [' <urn:kgpop:movedTo> <' || link.target || '>' FOR link IN links IF link.kind <> 'date'],
        [' <urn:kgpop:gaveReview> <' || $base_iri || 'review/' || md5(concat_ws(' ', r.subject, r.predicate, r.object)) || '>' FOR r IN reviews]
    )))
    FROM mends
    UNION ALL
    SELECT node || ' <http://www.w3.org/ns/prov#wasDerivedFrom> ' || stem || '>' FROM citations
    UNION ALL
    SELECT node || ' <urn:kgpop:leadEvidence> ' || stem || '>' FROM citations WHERE place = 1
    UNION ALL
    SELECT stem || unnest([
        '> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://www.w3.org/ns/oa#SpecificResource>',
        '> <http://www.w3.org/ns/oa#hasSource> ' || source,
        '> <urn:kgpop:field> "' || field || '"',
        '> <urn:kgpop:page> "' || page || '"^^<http://www.w3.org/2001/XMLSchema#integer>',
        '> <http://www.w3.org/ns/oa#hasSelector> ' || stem || '/position>',
        '> <http://www.w3.org/ns/oa#hasSelector> ' || stem || '/quote>',
        '/position> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://www.w3.org/ns/oa#TextPositionSelector>',
        '/position> <http://www.w3.org/ns/oa#start> "' || start || '"^^<http://www.w3.org/2001/XMLSchema#integer>',
        '/position> <http://www.w3.org/ns/oa#end> "' || "end" || '"^^<http://www.w3.org/2001/XMLSchema#integer>',
        '/quote> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://www.w3.org/ns/oa#TextQuoteSelector>',
        '/quote> <http://www.w3.org/ns/oa#exact> ' || to_json(text)
    ])
    FROM (SELECT DISTINCT stem, source, start, "end", page, field, text FROM citations)
    UNION ALL
    SELECT source || unnest([
        ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://www.w3.org/ns/prov#Entity>',
        ' <http://purl.org/dc/terms/identifier> ' || to_json(id),
        ' <http://purl.org/dc/terms/title> ' || to_json(nullif(title, '')),
        ' <http://purl.org/dc/terms/source> ' || to_json(url),
        ' <http://purl.org/dc/terms/date> "' || date || '"^^<http://www.w3.org/2001/XMLSchema#' || if(length(date) = 4, 'gYear>', 'date>'),
        ' <urn:kgpop:sha256> ' || to_json(sha256)
    ])
    FROM (SELECT DISTINCT source, id, title, sha256, date, url FROM citations)
    UNION ALL
    SELECT '<' || $base_iri || 'run/' || run || '>' || unnest([
        ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://www.w3.org/ns/prov#Activity>',
        ' <http://www.w3.org/ns/prov#endedAtTime> "' || published_at || '"^^<http://www.w3.org/2001/XMLSchema#dateTime>',
        ' <http://www.w3.org/ns/prov#wasAssociatedWith> <' || $base_iri || 'model/' || $model || '>'
    ])
    FROM (SELECT DISTINCT run, published_at FROM chosen)
    UNION ALL
    SELECT '<' || $base_iri || 'model/' || $model || '> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://www.w3.org/ns/prov#SoftwareAgent>'
),
seed AS (
    SELECT DISTINCT '<' || subject || '> <' || predicate || '> ' || CASE
        WHEN datatype IS NULL THEN '<' || object || '>'
        WHEN language IS NOT NULL THEN to_json(object) || '@' || language
        ELSE to_json(object) || '^^<' || datatype || '>'
    END AS triple
    FROM kb_triples ANTI JOIN (FROM statements WHERE verdict = 'accept' AND rival IS NOT NULL) USING (subject, predicate)
    WHERE $include_kb
)
SELECT triple || ' <' || $base_iri || 'graph/' || graph || E'> .\n' AS line, unhex(md5(line)) AS hash
FROM (
    SELECT '<' || subject || '> <' || predicate || '> ' || value AS triple, 'facts' AS graph FROM statements
    UNION ALL SELECT triple, 'labels' FROM labels
    UNION ALL SELECT triple, 'provenance' FROM provenance WHERE triple IS NOT NULL
    UNION ALL SELECT triple, 'kb' FROM seed
)
