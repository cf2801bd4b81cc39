-- The erasures that have begun and are not yet cleaned up. They lie on the head, so that whoever
-- reads or locks it learns of them at the same instant.
ALTER TABLE kith.head
    ADD COLUMN erasing uuid[] NOT NULL DEFAULT '{}',
    -- The whole space is erased, or being erased.
    ADD COLUMN closed boolean NOT NULL DEFAULT false;

-- What an erasure reaches is worked out for its preview and kept here, so that applying it hides
-- any number of events by adding one id to the head.
CREATE TABLE kith.plan (
    space      uuid NOT NULL REFERENCES kith.space,
    erasure    uuid NOT NULL,
    -- The position that the plan was made at; for a whole space, where blanking goes on from.
    position   bigint NOT NULL,
    expires_at bigint NOT NULL,
    PRIMARY KEY (space, erasure)
);

CREATE TABLE kith.doomed (
    space    uuid NOT NULL,
    erasure  uuid NOT NULL,
    position bigint NOT NULL,
    PRIMARY KEY (space, erasure, position)
);

CALL kith.isolate('kith.plan');
CALL kith.isolate('kith.doomed');

-- Lets a worker find its work in every space. It gives away nothing but ids.
CREATE FUNCTION kith.plans() RETURNS TABLE (space uuid, erasure uuid, begun boolean, expires_at bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog AS $$
    SELECT p.space, p.erasure, p.erasure = ANY (h.erasing), p.expires_at
    FROM kith.plan p JOIN kith.head h USING (space)
$$;
REVOKE ALL ON FUNCTION kith.plans FROM PUBLIC;

CREATE TRIGGER only_clearing BEFORE UPDATE ON kith.space FOR EACH ROW
    WHEN (NEW.name IS NOT NULL OR NEW.tenant IS NOT NULL)
    EXECUTE FUNCTION kith.refuse();

GRANT EXECUTE ON FUNCTION kith.plans TO kith_server;
GRANT UPDATE (erasing, closed) ON kith.head TO kith_server;
GRANT UPDATE (tenant, name) ON kith.space TO kith_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON kith.plan, kith.doomed TO kith_server;

-- A replay says how many events were erased, without reading the others.
CREATE INDEX event_blanked ON kith.event (space, position) WHERE content IS NULL;
