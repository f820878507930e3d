-- A row is a Wikidata fact whose object is a time, with the precision that the fact's full statement gives:
-- 9 is a year, 10 a month and 11 a day. The fact itself writes a year or a month as its first day.
SELECT
    stated.subject, replace(valued.predicate, '/statement/value/', '/direct/') AS predicate, timed.object,
    max(try_cast(precise.object AS INT)) AS precision
FROM kb_read AS precise
JOIN kb_read AS timed ON timed.subject = precise.subject AND timed.predicate = 'http://wikiba.se/ontology#timeValue'
JOIN kb_read AS valued ON valued.object = precise.subject AND contains(valued.predicate, '/prop/statement/value/')
JOIN kb_read AS stated ON stated.object = valued.subject AND stated.predicate = replace(valued.predicate, '/statement/value/', '/')
WHERE precise.predicate = 'http://wikiba.se/ontology#timePrecision'
GROUP BY ALL
