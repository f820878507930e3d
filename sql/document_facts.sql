-- A row is a triple that cites the document $id, with its `places` there, in the order of the text.
SELECT
    subject, predicate, object, subject_label, predicate_label, object_label, confidence, status,
    [e FOR e IN evidence IF e.document = $id] AS places
FROM cited
WHERE len(places) > 0
ORDER BY places[1].field IS NULL, places[1].start, confidence DESC, subject, predicate, object
