-- A row is one of the `reviews`, the latest first, with the candidate that it now applies to, if any, and the `total` count.
SELECT
    reviews.subject, reviews.predicate, reviews.object, reviews.verdict, reviews.reviewed_at, mend, count(*) OVER () AS total,
    arg_max(
        if(facts.subject IS NULL, NULL, struct_pack(facts.subject, facts.predicate, facts.object, subject_label, predicate_label, object_label)),
        (facts.subject = reviews.subject)::INT + (facts.object = reviews.object)::INT
    ) AS fact
FROM reviews LEFT JOIN facts USING (predicate, reviewed_at)
GROUP BY reviews.subject, reviews.predicate, reviews.object, reviews.verdict, reviews.reviewed_at, mend
ORDER BY reviews.reviewed_at DESC, 1, 2, 3
LIMIT $count OFFSET $skip
