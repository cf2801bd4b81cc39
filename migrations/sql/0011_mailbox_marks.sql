-- How far each followed mailbox has been read. `mailbox` is a keyed hash of its URL and of the
-- options that it is followed with. `marks` is JSON of UIDs, under keyed hashes of folder names.
CREATE TABLE kith.mailbox_marks (
    space    uuid NOT NULL REFERENCES kith.space,
    mailbox  bytea NOT NULL,
    -- An erasure or a readmission after this position of the log makes the marks out of date.
    position bigint NOT NULL,
    marks    text NOT NULL,
    PRIMARY KEY (space, mailbox)
);
CALL kith.isolate('kith.mailbox_marks');

CREATE FUNCTION kith.delete_mailbox_marks() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM kith.mailbox_marks WHERE space = NEW.space;
    RETURN NULL;
END
$$;

-- Erasing a whole space leaves none of its marks.
CREATE TRIGGER no_marks_once_closed AFTER UPDATE OF closed ON kith.head FOR EACH ROW
    WHEN (NEW.closed) EXECUTE FUNCTION kith.delete_mailbox_marks();

GRANT SELECT, INSERT, UPDATE, DELETE ON kith.mailbox_marks TO kith_server;
