-- The one row, if the triple is a candidate, is its status.
SELECT status FROM facts WHERE subject = $subject AND predicate = $predicate AND object = $object
