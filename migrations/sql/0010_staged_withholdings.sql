-- The words that an erasure will take out of search, as JSON of ids and offsets. They are worked out with
-- its preview, so that applying it reads no text. A preview without them cannot be applied.
ALTER TABLE kith.plan ADD COLUMN withholdings bytea;
