-- The one row is the shard that holds the document with this $id.
SELECT shard FROM held WHERE id = $id
