-- Which process runs each background job, and until when unless it renews.
CREATE TABLE kith.lease (
    job        text PRIMARY KEY,
    holder     uuid NOT NULL,
    expires_at timestamptz NOT NULL
);

-- How far each space's envelopes have been published.
CREATE TABLE kith.feed (
    space    uuid PRIMARY KEY REFERENCES kith.space,
    position bigint NOT NULL
);
CALL kith.isolate('kith.feed');

-- Lets a worker find the spaces that have more to publish. It gives away only ids and positions.
CREATE FUNCTION kith.feed_positions() RETURNS TABLE (space uuid, published bigint, head bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog AS $$
    SELECT h.space, coalesce(f.position, 0), h.position
    FROM kith.head h LEFT JOIN kith.feed f USING (space)
$$;
REVOKE ALL ON FUNCTION kith.feed_positions FROM PUBLIC;

GRANT EXECUTE ON FUNCTION kith.feed_positions TO kith_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON kith.lease TO kith_server;
GRANT SELECT, INSERT, UPDATE ON kith.feed TO kith_server;
