-- A browser's session acts as a token. A one-time link has a space instead, until it is used.
CREATE TABLE kith.session (
    hash       bytea PRIMARY KEY,
    token      uuid REFERENCES kith.token,
    space      uuid REFERENCES kith.space,
    -- Whether the token was made for this session, and ends with it.
    owns_token boolean NOT NULL,
    expires_at bigint NOT NULL,
    CHECK ((token IS NULL) <> (space IS NULL))
);

GRANT SELECT ON kith.session TO kith_server;
