-- How far each unfinished import has come, as counts and a keyed hash. What it reads is in the log.
CREATE TABLE kith.import (
    space      uuid NOT NULL REFERENCES kith.space,
    id         uuid NOT NULL,
    for_worker boolean NOT NULL,
    -- The run that may commit its next slice, and until when that run counts as alive.
    holder     uuid,
    held_until timestamptz NOT NULL DEFAULT '-infinity',
    progress   text NOT NULL,
    PRIMARY KEY (space, id)
);
CALL kith.isolate('kith.import');

-- Lets a worker find its work in every space. It gives away nothing but ids.
CREATE FUNCTION kith.live_imports() RETURNS TABLE (space uuid, id uuid, for_worker boolean)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog AS $$
    SELECT space, id, for_worker FROM kith.import WHERE for_worker OR held_until > now()
$$;
REVOKE ALL ON FUNCTION kith.live_imports FROM PUBLIC;

GRANT EXECUTE ON FUNCTION kith.live_imports TO kith_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON kith.import TO kith_server;
