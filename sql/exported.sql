-- A row is a triple as `kgpop export` gives it.
SELECT
    subject, predicate, if(object_datatype IS NULL, object, object_label) AS object, object_datatype,
    subject_label, predicate_label, object_label, confidence, in_kb, status,
    [
        {
            'document': e.document, 'start': e.start, 'end': e."end", 'page': e.page, 'text': e.text,
            'subject_span': e.subject_span, 'object_span': e.object_span,
            'subject_antecedent': e.subject_antecedent, 'object_antecedent': e.object_antecedent, 'field': e.field
        } FOR e IN evidence
    ] AS evidence
FROM cited
ORDER BY subject, predicate, object
