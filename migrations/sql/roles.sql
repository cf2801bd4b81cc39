-- Roles belong to the cluster and database grants are not in a dump, so this runs at every start.
-- kith_owner migrates and rebuilds. kith_server serves, and can only add to the log.
DO $$
DECLARE
    role_name text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('kith roles'));
    FOREACH role_name IN ARRAY ARRAY['kith_owner', 'kith_server'] LOOP
        BEGIN
            IF to_regrole(role_name) IS NULL THEN
                EXECUTE format('CREATE ROLE %I', role_name);
            END IF;
        EXCEPTION WHEN duplicate_object OR unique_violation THEN
            NULL; -- Another database in this cluster made it first.
        END;
        IF NOT pg_has_role(role_name, 'USAGE') THEN
            EXECUTE format('GRANT %I TO CURRENT_USER', role_name);
        END IF;
    END LOOP;
    IF NOT has_database_privilege('kith_owner', current_database(), 'CREATE') THEN
        EXECUTE format('GRANT CREATE ON DATABASE %I TO kith_owner', current_database());
    END IF;
    IF to_regnamespace('kith') IS NULL THEN
        CREATE SCHEMA kith AUTHORIZATION kith_owner;
    END IF;
END
$$;
