-- All times are microseconds since 1970, in UTC.

-- Which key file belongs to this log. The keys themselves never enter the database.
CREATE TABLE kith.installation (
    id         uuid PRIMARY KEY,
    public_key bytea NOT NULL
);
CREATE UNIQUE INDEX one_installation ON kith.installation ((true));

-- Every transaction share-locks this table, and a rebuild locks it exclusively to swap schemas.
CREATE TABLE kith.projection (version integer NOT NULL);
CREATE UNIQUE INDEX one_projection ON kith.projection ((true));
INSERT INTO kith.projection VALUES (0);

-- The log knows a space only by its id. Erasing the space clears its name.
CREATE TABLE kith.space (
    id     uuid PRIMARY KEY,
    tenant text,
    name   text,
    UNIQUE (tenant, name)
);

CREATE TABLE kith.token (
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    space      uuid NOT NULL REFERENCES kith.space,
    actor      text NOT NULL,
    scopes     text[] NOT NULL,
    ceiling    text NOT NULL,
    created_at bigint NOT NULL,
    revoked_at bigint
);

-- Positions and times are taken under a lock on this row.
CREATE TABLE kith.head (
    space        uuid PRIMARY KEY REFERENCES kith.space,
    epoch        bigint NOT NULL,
    position     bigint NOT NULL,
    hash         bytea NOT NULL,
    -- No later command may be recorded at or before this time.
    sealed_until bigint NOT NULL
) WITH (fillfactor = 20);

CREATE TABLE kith.event (
    space        uuid NOT NULL,
    position     bigint NOT NULL CHECK (position > 0),
    epoch        bigint NOT NULL,
    recorded_at  bigint NOT NULL,
    record       uuid NOT NULL,
    command      uuid NOT NULL,
    actor        uuid NOT NULL,
    revision     integer NOT NULL,
    -- The event's place in its command, from 0.
    step         integer NOT NULL,
    kind         smallint NOT NULL,
    version      smallint NOT NULL,
    ends_command boolean NOT NULL,
    digest       bytea NOT NULL,
    hash         bytea NOT NULL,
    salt         bytea,
    content      bytea,
    PRIMARY KEY (space, position),
    UNIQUE (space, record, revision)
);
CREATE INDEX event_time ON kith.event (space, recorded_at) WHERE ends_command;

CREATE TABLE kith.idempotency (
    space          uuid NOT NULL,
    -- A keyed hash of the actor and the client's key.
    key            bytea NOT NULL,
    first_position bigint NOT NULL,
    last_position  bigint NOT NULL,
    -- A hash of the request, salted by all its events. Blanking any of them makes it useless.
    fingerprint    bytea NOT NULL,
    -- The ids of the records in the reply.
    outcome        text NOT NULL,
    PRIMARY KEY (space, key)
);

CREATE FUNCTION kith.refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the log is append-only: % on % is refused', TG_OP, TG_TABLE_NAME
        USING ERRCODE = 'insufficient_privilege';
END
$$;

CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON kith.event
    FOR EACH STATEMENT EXECUTE FUNCTION kith.refuse();

CREATE TRIGGER no_new_envelope
    BEFORE UPDATE OF space, position, epoch, recorded_at, record, command, actor, revision, step,
        kind, version, ends_command, digest, hash
    ON kith.event FOR EACH STATEMENT EXECUTE FUNCTION kith.refuse();

-- Kinds from 100 up record erasures, and are never blanked.
CREATE TRIGGER only_blanking BEFORE UPDATE ON kith.event FOR EACH ROW
    WHEN (NEW.content IS NOT NULL OR NEW.salt IS NOT NULL OR OLD.kind >= 100)
    EXECUTE FUNCTION kith.refuse();

CREATE TRIGGER only_forward BEFORE UPDATE ON kith.head FOR EACH ROW
    WHEN (NEW.position < OLD.position OR NEW.epoch < OLD.epoch
        OR (NEW.position = OLD.position AND NEW.hash <> OLD.hash))
    EXECUTE FUNCTION kith.refuse();

-- The server sees only the spaces that its transaction names in kith.spaces. The list is read once
-- per statement, and the test is a plain filter, so that it never steers the choice of index.
CREATE PROCEDURE kith.isolate(target regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', target);
    EXECUTE format('CREATE POLICY maintenance ON %s TO kith_owner USING (true)', target);
    EXECUTE format(
        $policy$ CREATE POLICY named_spaces ON %s TO kith_server USING (array_position(
            (SELECT string_to_array(current_setting('kith.spaces', true), ',')::uuid[]), space
        ) IS NOT NULL) $policy$,
        target);
END
$$;

CALL kith.isolate('kith.head');
CALL kith.isolate('kith.event');
CALL kith.isolate('kith.idempotency');

GRANT USAGE ON SCHEMA kith TO kith_server;
GRANT SELECT ON kith.migration, kith.installation, kith.projection, kith.space, kith.token
    TO kith_server;
GRANT SELECT, UPDATE (epoch, position, hash, sealed_until) ON kith.head TO kith_server;
GRANT SELECT, INSERT, UPDATE (salt, content) ON kith.event TO kith_server;
GRANT SELECT, INSERT ON kith.idempotency TO kith_server;
