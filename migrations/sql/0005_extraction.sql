-- Jobs that read stored messages with an extractor: a cursor, counts and money, and no content.
-- A space has at most one that follows new messages, and one that was asked for.
CREATE TABLE kith.extraction (
    space    uuid NOT NULL REFERENCES kith.space,
    follows  boolean NOT NULL,
    progress text NOT NULL,
    PRIMARY KEY (space, follows)
);
CALL kith.isolate('kith.extraction');

-- Lets a worker find the spaces whose new messages a model reads, and how far each log has come.
CREATE FUNCTION kith.followed_spaces() RETURNS TABLE (space uuid, head bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog AS $$
    SELECT space, position FROM kith.extraction JOIN kith.head USING (space) WHERE follows
$$;
REVOKE ALL ON FUNCTION kith.followed_spaces FROM PUBLIC;

GRANT EXECUTE ON FUNCTION kith.followed_spaces TO kith_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON kith.extraction TO kith_server;
