-- A row is one of the `stored` facts as it will be once the `reviews` are published, as far as that is known.
-- One whose verdict has been withdrawn is pending. A verdict is told from others by its time.
SELECT * EXCLUDE (new_verdict, new_time, holds, is_new) REPLACE (
    CASE WHEN is_new THEN if(new_verdict = 'accept', 'published', 'rejected') WHEN holds THEN status ELSE 'pending' END AS status,
    if(is_new AND status <> 'conflict', NULL, rival) AS rival,
    if(is_new AND new_verdict = 'accept', 1, confidence) AS confidence,
    CASE WHEN is_new THEN new_verdict WHEN holds THEN verdict END AS verdict,
    CASE WHEN is_new THEN new_time WHEN holds THEN reviewed_at END AS reviewed_at
)
FROM (
    SELECT *, new_time IS NOT NULL AND (verdict IS NULL OR NOT holds OR new_time > reviewed_at) AS is_new
    FROM (
        SELECT
            stored.*, reviews.verdict AS new_verdict, reviews.reviewed_at AS new_time,
            stored.verdict IS NULL OR stored.reviewed_at IN (SELECT reviewed_at FROM reviews) AS holds
        FROM stored LEFT JOIN reviews USING (subject, predicate, object)
    )
)
