-- A row is a triple with its lead evidence, its entities' classes and its document's date and URL, as a CSV export has it.
SELECT
    subject, predicate, if(object_datatype IS NULL, object, object_label) AS object, object_datatype,
    subject_label, predicate_label, object_label, confidence, cited.in_kb, status,
    evidence[1].document AS document, evidence[1].start AS start, evidence[1]."end" AS "end", evidence[1].page AS page,
    evidence[1].text AS text, evidence[1].field AS field,
    array_to_string(s.types, '; ') AS subject_types, array_to_string(o.types, '; ') AS object_types,
    date AS document_date, url AS document_url, cited.object AS object_iri
FROM cited
JOIN typed_entities AS s ON s.iri = subject
JOIN typed_entities AS o ON o.iri = cited.object
LEFT JOIN (SELECT id, date, url FROM documents) ON id = evidence[1].document
ORDER BY subject, predicate, 3
