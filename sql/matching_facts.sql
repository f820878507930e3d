-- A row is a triple of the relation $predicate with this $status, between two confidences. An empty value lets any pass.
FROM facts
WHERE $predicate IN ('', predicate) AND $status IN ('', status) AND confidence BETWEEN $lowest AND $highest
