-- A row is the base IRI of some output of kgpop's that lies among the KB's sources. It must never be learned from.
SELECT $base_iri AS base
UNION
SELECT regexp_replace(subject, 'fact/[0-9a-f]{32}$', '') FROM kb_quads WHERE predicate = 'urn:kgpop:confidence'
