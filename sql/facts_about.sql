-- A row is one of the surest published facts about the entity $iri.
FROM facts WHERE status = 'published' AND $iri IN (subject, object) ORDER BY confidence DESC, subject, predicate, object LIMIT $count
