-- The vectors of passages. They are a cache outside the log: any of them can be made again.
-- `model` is a fingerprint of the model's weights, and `digest` a hash of the passage's words.
CREATE TABLE kith.vector (
    space  uuid NOT NULL REFERENCES kith.space,
    record uuid NOT NULL,
    model  uuid NOT NULL,
    digest bigint NOT NULL,
    -- Rises in the order of commits within a space, so that a process can fetch only what is new.
    serial bigint GENERATED ALWAYS AS IDENTITY,
    bytes  bytea NOT NULL,
    PRIMARY KEY (space, record, model, digest)
);
CREATE INDEX ON kith.vector (space, model, serial);
CALL kith.isolate('kith.vector');

-- The position up to which every passage of a space has a vector.
CREATE TABLE kith.embedded (
    space      uuid NOT NULL REFERENCES kith.space,
    model      uuid NOT NULL,
    projection integer NOT NULL,
    position   bigint NOT NULL,
    PRIMARY KEY (space, model, projection)
);
CALL kith.isolate('kith.embedded');

-- Lets a worker find the spaces that may have passages without a vector.
CREATE FUNCTION kith.spaces_to_embed(wanted_model uuid, wanted_projection integer) RETURNS SETOF uuid
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog AS $$
    SELECT space FROM kith.head h WHERE NOT closed AND NOT EXISTS (
        SELECT FROM kith.embedded e WHERE e.space = h.space AND e.position = h.position
        AND model = wanted_model AND projection = wanted_projection)
$$;
REVOKE ALL ON FUNCTION kith.spaces_to_embed FROM PUBLIC;

-- The spaces with erasures from before there was search. Those erasures withheld no words, so
-- start-up withholds the messages that they touched, and then deletes the row.
CREATE TABLE kith.older_erasures (
    space    uuid PRIMARY KEY REFERENCES kith.space,
    position bigint NOT NULL
);
INSERT INTO kith.older_erasures
SELECT space, position FROM kith.head h
WHERE NOT closed
AND (erasing <> '{}' OR EXISTS (SELECT FROM kith.event e WHERE e.space = h.space AND content IS NULL));
CALL kith.isolate('kith.older_erasures');

CREATE FUNCTION kith.spaces_with_older_erasures() RETURNS SETOF kith.older_erasures
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog AS $$
    SELECT * FROM kith.older_erasures
$$;
REVOKE ALL ON FUNCTION kith.spaces_with_older_erasures FROM PUBLIC;

GRANT EXECUTE ON FUNCTION kith.spaces_to_embed, kith.spaces_with_older_erasures TO kith_server;
GRANT SELECT, INSERT, DELETE ON kith.vector TO kith_server;
GRANT SELECT, INSERT, UPDATE ON kith.embedded TO kith_server;
GRANT SELECT, DELETE ON kith.older_erasures TO kith_server;
