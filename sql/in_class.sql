-- A row is one of the `chosen` triples whose subject or object has a class called $type.
WITH members AS (SELECT iri FROM entity_types WHERE lower(type_label) = lower($type))
FROM chosen WHERE subject IN (FROM members) OR object IN (FROM members)
