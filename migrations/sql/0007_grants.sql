-- What a token may do in a space other than its own.
CREATE TABLE kith.token_grant (
    token    uuid NOT NULL REFERENCES kith.token,
    space    uuid NOT NULL REFERENCES kith.space,
    scopes   text[] NOT NULL,
    ceiling  text NOT NULL,
    -- Whether it may decide promotions into the space, and erase the space.
    governs  boolean NOT NULL,
    PRIMARY KEY (token, space)
);

GRANT SELECT ON kith.token_grant TO kith_server;
