-- A row is a candidate that a reviewer has judged, with the model's confidence in it.
SELECT
    relation, fused.subject_name.kind AS subject_kind, fused.object_name.kind AS object_kind, confidence,
    verdict = 'accept' AS is_accepted, asked
FROM fused JOIN relations USING (relation) JOIN verdicts USING (subject, object)
WHERE predicate = iri
ORDER BY relation, subject, object
