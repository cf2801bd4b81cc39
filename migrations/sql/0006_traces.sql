-- What each brief showed, as ids and revisions. Its text is rendered again from the records.
CREATE TABLE kith.trace (
    space uuid NOT NULL REFERENCES kith.space,
    id    uuid NOT NULL,
    plan  text NOT NULL,
    PRIMARY KEY (space, id)
);
CALL kith.isolate('kith.trace');

GRANT SELECT, INSERT, DELETE ON kith.trace TO kith_server;
