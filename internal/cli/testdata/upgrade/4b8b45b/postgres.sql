SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.alert_memories (
    alert_id bigint NOT NULL,
    datastore_id bigint NOT NULL,
    memory text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.alerts (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    channel text NOT NULL COLLATE pg_catalog."C",
    recipients text NOT NULL COLLATE pg_catalog."C",
    sealed bytea NOT NULL,
    tag_ids text NOT NULL COLLATE pg_catalog."C",
    severities text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.alerts_id_seq OWNED BY public.alerts.id;
CREATE TABLE public.anomalies (
    id bigint NOT NULL,
    datastore_id bigint NOT NULL,
    container_id bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    is_open boolean NOT NULL,
    severity text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    failing bigint,
    checks text NOT NULL COLLATE pg_catalog."C",
    fields text NOT NULL COLLATE pg_catalog."C",
    assignee text NOT NULL COLLATE pg_catalog."C",
    first_seen bigint NOT NULL,
    last_seen bigint NOT NULL
);
CREATE SEQUENCE public.anomalies_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.anomalies_id_seq OWNED BY public.anomalies.id;
CREATE TABLE public.anomaly_counts (
    datastore_id bigint NOT NULL,
    container_id bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    severity text NOT NULL COLLATE pg_catalog."C",
    anomalies bigint NOT NULL
);
CREATE TABLE public.anomaly_events (
    id bigint NOT NULL,
    anomaly_id bigint NOT NULL,
    at bigint NOT NULL,
    actor text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    check_name text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    text text NOT NULL COLLATE pg_catalog."C",
    operation_id bigint
);
CREATE SEQUENCE public.anomaly_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.anomaly_events_id_seq OWNED BY public.anomaly_events.id;
CREATE TABLE public.audit_log (
    id bigint NOT NULL,
    at bigint NOT NULL,
    actor text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    object text NOT NULL COLLATE pg_catalog."C",
    detail text NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_log_id_seq OWNED BY public.audit_log.id;
CREATE TABLE public.check_results (
    id bigint NOT NULL,
    operation_id bigint NOT NULL,
    container_id bigint NOT NULL,
    check_id bigint NOT NULL,
    revision bigint NOT NULL,
    at bigint NOT NULL,
    outcome text NOT NULL COLLATE pg_catalog."C",
    previous text NOT NULL COLLATE pg_catalog."C",
    unresolved bigint NOT NULL,
    verdict text NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.check_results_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.check_results_id_seq OWNED BY public.check_results.id;
CREATE TABLE public.check_words (
    check_id bigint NOT NULL,
    word text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.checks (
    id bigint NOT NULL,
    datastore_id bigint NOT NULL,
    container_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    given_name text NOT NULL COLLATE pg_catalog."C",
    judged text NOT NULL COLLATE pg_catalog."C",
    description text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL COLLATE pg_catalog."C",
    spec text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    copied text NOT NULL COLLATE pg_catalog."C",
    origin text NOT NULL COLLATE pg_catalog."C",
    evidence text NOT NULL COLLATE pg_catalog."C",
    confidence double precision NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    invalid boolean NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    template text NOT NULL COLLATE pg_catalog."C",
    place text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    scanned_at bigint
);
CREATE SEQUENCE public.checks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.checks_id_seq OWNED BY public.checks.id;
CREATE TABLE public.containers (
    id bigint NOT NULL,
    datastore_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    search text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    description text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL COLLATE pg_catalog."C",
    loss_reported boolean NOT NULL,
    outside boolean NOT NULL,
    key_fields text NOT NULL COLLATE pg_catalog."C",
    identifier text NOT NULL COLLATE pg_catalog."C",
    identifier_chosen boolean NOT NULL,
    lookback text NOT NULL COLLATE pg_catalog."C",
    file_settings text NOT NULL COLLATE pg_catalog."C",
    query text NOT NULL COLLATE pg_catalog."C",
    claims text NOT NULL COLLATE pg_catalog."C",
    field_count bigint NOT NULL,
    records bigint,
    shape text NOT NULL COLLATE pg_catalog."C",
    data_signal text NOT NULL COLLATE pg_catalog."C",
    signal_moved_at bigint,
    last_profile text NOT NULL COLLATE pg_catalog."C",
    active_checks bigint NOT NULL,
    passing bigint NOT NULL,
    warning bigint NOT NULL,
    failing bigint NOT NULL,
    erroring bigint NOT NULL,
    damaged bigint NOT NULL,
    attention bigint NOT NULL,
    created_at bigint NOT NULL,
    scanned_at bigint
);
CREATE SEQUENCE public.containers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.containers_id_seq OWNED BY public.containers.id;
CREATE TABLE public.datastores (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    description text NOT NULL COLLATE pg_catalog."C",
    connector text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    connection text NOT NULL COLLATE pg_catalog."C",
    secrets bytea,
    options text NOT NULL COLLATE pg_catalog."C",
    container_count bigint NOT NULL,
    lost_count bigint NOT NULL,
    records bigint NOT NULL,
    uncounted bigint NOT NULL,
    active_checks bigint NOT NULL,
    passing bigint NOT NULL,
    warning bigint NOT NULL,
    failing bigint NOT NULL,
    erroring bigint NOT NULL,
    damaged bigint NOT NULL,
    created_at bigint NOT NULL,
    synced_at bigint,
    scanned_at bigint
);
CREATE SEQUENCE public.datastores_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.datastores_id_seq OWNED BY public.datastores.id;
CREATE TABLE public.definitions (
    container_id bigint NOT NULL,
    definition text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    alert_id bigint NOT NULL,
    operation_id bigint NOT NULL,
    datastore_id bigint NOT NULL,
    message text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    tries bigint NOT NULL,
    error text NOT NULL COLLATE pg_catalog."C",
    next_try bigint,
    sent_at bigint
);
CREATE SEQUENCE public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.deliveries_id_seq OWNED BY public.deliveries.id;
CREATE TABLE public.fields (
    container_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    description text NOT NULL COLLATE pg_catalog."C",
    masked boolean,
    holds text NOT NULL COLLATE pg_catalog."C",
    missing text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.findings (
    id bigint NOT NULL,
    anomaly_id bigint NOT NULL,
    container_id bigint NOT NULL,
    check_id bigint,
    kind text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    record_fields text NOT NULL COLLATE pg_catalog."C",
    sealed bytea,
    status text NOT NULL COLLATE pg_catalog."C",
    status_at bigint NOT NULL,
    dismissed_failing bigint,
    message text NOT NULL COLLATE pg_catalog."C",
    fields text NOT NULL COLLATE pg_catalog."C",
    failing bigint,
    observed text NOT NULL COLLATE pg_catalog."C",
    examples text NOT NULL COLLATE pg_catalog."C",
    file text NOT NULL COLLATE pg_catalog."C",
    line bigint,
    query text NOT NULL COLLATE pg_catalog."C",
    operation_id bigint,
    first_seen bigint NOT NULL,
    last_seen bigint NOT NULL
);
CREATE SEQUENCE public.findings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.findings_id_seq OWNED BY public.findings.id;
CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.grants (
    user_id bigint,
    token_id bigint,
    datastore_id bigint NOT NULL,
    role text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.leases (
    owner text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);
CREATE TABLE public.measurements (
    id bigint NOT NULL,
    check_id bigint NOT NULL,
    series text NOT NULL COLLATE pg_catalog."C",
    file text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    value text NOT NULL COLLATE pg_catalog."C",
    band text NOT NULL COLLATE pg_catalog."C",
    rejected boolean NOT NULL,
    accepted boolean NOT NULL,
    oldest bigint
);
CREATE SEQUENCE public.measurements_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.measurements_id_seq OWNED BY public.measurements.id;
CREATE TABLE public.operation_log (
    id bigint NOT NULL,
    operation_id bigint NOT NULL,
    at bigint NOT NULL,
    container text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.operation_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.operation_log_id_seq OWNED BY public.operation_log.id;
CREATE TABLE public.operations (
    id bigint NOT NULL,
    datastore_id bigint NOT NULL,
    schedule_id bigint,
    type text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    settings text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    shared boolean NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    attempt bigint NOT NULL,
    selected boolean NOT NULL,
    error text NOT NULL COLLATE pg_catalog."C",
    notes text NOT NULL COLLATE pg_catalog."C",
    refusals text NOT NULL COLLATE pg_catalog."C",
    containers bigint NOT NULL,
    finished bigint NOT NULL,
    unfinished bigint NOT NULL,
    profiled bigint NOT NULL,
    saved double precision NOT NULL,
    records bigint NOT NULL,
    passed bigint NOT NULL,
    failed bigint NOT NULL,
    errors bigint NOT NULL,
    skipped bigint NOT NULL,
    unresolved bigint NOT NULL,
    broken_files bigint NOT NULL,
    broken_rows bigint NOT NULL,
    created_at bigint NOT NULL,
    started_at bigint,
    as_of bigint,
    ended_at bigint
);
CREATE SEQUENCE public.operations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.operations_id_seq OWNED BY public.operations.id;
CREATE TABLE public.partials (
    container_id bigint NOT NULL,
    at bigint NOT NULL,
    sealed bytea NOT NULL
);
CREATE TABLE public.passes (
    digest text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    user_id bigint,
    expires_at bigint NOT NULL
);
CREATE TABLE public.profiles (
    id bigint NOT NULL,
    container_id bigint NOT NULL,
    operation_id bigint,
    at bigint NOT NULL,
    seconds double precision NOT NULL,
    records bigint NOT NULL,
    partial boolean NOT NULL,
    basis text NOT NULL COLLATE pg_catalog."C",
    profile text NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.profiles_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.profiles_id_seq OWNED BY public.profiles.id;
CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;
CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;
CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE public.schedules (
    id bigint NOT NULL,
    datastore_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL COLLATE pg_catalog."C",
    settings text NOT NULL COLLATE pg_catalog."C",
    paused boolean NOT NULL,
    next_run bigint,
    last_run bigint,
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.schedules_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.schedules_id_seq OWNED BY public.schedules.id;
CREATE TABLE public.schema_changes (
    id bigint NOT NULL,
    container_id bigint NOT NULL,
    at bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    field text NOT NULL COLLATE pg_catalog."C",
    was text NOT NULL COLLATE pg_catalog."C",
    now text NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.schema_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.schema_changes_id_seq OWNED BY public.schema_changes.id;
CREATE TABLE public.scores (
    datastore_id bigint NOT NULL,
    container_id bigint NOT NULL,
    day bigint NOT NULL,
    score double precision NOT NULL
);
CREATE TABLE public.settings (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.starting_points (
    container_id bigint NOT NULL,
    points text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.taggings (
    tag_id bigint NOT NULL,
    datastore_id bigint NOT NULL,
    container_id bigint,
    field text NOT NULL COLLATE pg_catalog."C",
    check_id bigint,
    owner text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.tags (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    color text NOT NULL COLLATE pg_catalog."C",
    description text NOT NULL COLLATE pg_catalog."C",
    sensitive boolean NOT NULL
);
CREATE SEQUENCE public.tags_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tags_id_seq OWNED BY public.tags.id;
CREATE TABLE public.templates (
    datastore_id bigint NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    templates text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.tokens (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    created_by text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    expires_at bigint,
    used_at bigint,
    revoked_at bigint
);
CREATE SEQUENCE public.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tokens_id_seq OWNED BY public.tokens.id;
CREATE TABLE public.units (
    id bigint NOT NULL,
    operation_id bigint NOT NULL,
    datastore_id bigint NOT NULL,
    container_id bigint NOT NULL,
    container text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    token bigint NOT NULL,
    deaths bigint NOT NULL,
    error text NOT NULL COLLATE pg_catalog."C",
    fault text NOT NULL COLLATE pg_catalog."C",
    summary text NOT NULL COLLATE pg_catalog."C",
    started_at bigint,
    ended_at bigint
);
CREATE SEQUENCE public.units_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.units_id_seq OWNED BY public.units.id;
CREATE TABLE public.users (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    password_hash text NOT NULL COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    disabled boolean NOT NULL,
    created_at bigint NOT NULL,
    signed_in_at bigint
);
CREATE SEQUENCE public.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;
ALTER TABLE ONLY public.alerts ALTER COLUMN id SET DEFAULT nextval('public.alerts_id_seq'::regclass);
ALTER TABLE ONLY public.anomalies ALTER COLUMN id SET DEFAULT nextval('public.anomalies_id_seq'::regclass);
ALTER TABLE ONLY public.anomaly_events ALTER COLUMN id SET DEFAULT nextval('public.anomaly_events_id_seq'::regclass);
ALTER TABLE ONLY public.audit_log ALTER COLUMN id SET DEFAULT nextval('public.audit_log_id_seq'::regclass);
ALTER TABLE ONLY public.check_results ALTER COLUMN id SET DEFAULT nextval('public.check_results_id_seq'::regclass);
ALTER TABLE ONLY public.checks ALTER COLUMN id SET DEFAULT nextval('public.checks_id_seq'::regclass);
ALTER TABLE ONLY public.containers ALTER COLUMN id SET DEFAULT nextval('public.containers_id_seq'::regclass);
ALTER TABLE ONLY public.datastores ALTER COLUMN id SET DEFAULT nextval('public.datastores_id_seq'::regclass);
ALTER TABLE ONLY public.deliveries ALTER COLUMN id SET DEFAULT nextval('public.deliveries_id_seq'::regclass);
ALTER TABLE ONLY public.findings ALTER COLUMN id SET DEFAULT nextval('public.findings_id_seq'::regclass);
ALTER TABLE ONLY public.measurements ALTER COLUMN id SET DEFAULT nextval('public.measurements_id_seq'::regclass);
ALTER TABLE ONLY public.operation_log ALTER COLUMN id SET DEFAULT nextval('public.operation_log_id_seq'::regclass);
ALTER TABLE ONLY public.operations ALTER COLUMN id SET DEFAULT nextval('public.operations_id_seq'::regclass);
ALTER TABLE ONLY public.profiles ALTER COLUMN id SET DEFAULT nextval('public.profiles_id_seq'::regclass);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
ALTER TABLE ONLY public.schedules ALTER COLUMN id SET DEFAULT nextval('public.schedules_id_seq'::regclass);
ALTER TABLE ONLY public.schema_changes ALTER COLUMN id SET DEFAULT nextval('public.schema_changes_id_seq'::regclass);
ALTER TABLE ONLY public.tags ALTER COLUMN id SET DEFAULT nextval('public.tags_id_seq'::regclass);
ALTER TABLE ONLY public.tokens ALTER COLUMN id SET DEFAULT nextval('public.tokens_id_seq'::regclass);
ALTER TABLE ONLY public.units ALTER COLUMN id SET DEFAULT nextval('public.units_id_seq'::regclass);
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
INSERT INTO public.alert_memories VALUES (1, 1, '{"scanned":true,"troubles":{"check 1":{"state":"failing","failing":5},"check 2":{"state":"failing","failing":2},"check 3":{"state":"failing"}}}');
INSERT INTO public.alert_memories VALUES (1, 2, '{"scanned":false,"troubles":{}}');
INSERT INTO public.alerts VALUES (1, 'tickets', 'webhook', 'null', '\x6617f267139d63f1bc8a534fb6d5eb958ac55fc0c5b4e06c7655ca2ad847af1ede2730c076834fe47dc0b6d2d4ee55bb878aa6550b564e13ff86f5fe8d64fec1737fceec343f3d2cb3dfafd51169ea60bfd20976ebb2e312372bb33bce2d7d07ccf933473bb2526aea0ae4ee8b94f752e1c58a0589ab138c4cb539ef0dfe', '[1]', 'null', 1798878002196650);
INSERT INTO public.anomalies VALUES (1, 1, 2, 'record', 'active', true, 'error', 'visits.csv:3 cannot be read: it has 3 cells where the table has 2', NULL, '[]', '[]', '', 1798878002318765, 1798878002745792);
INSERT INTO public.anomalies VALUES (2, 1, 1, 'record', 'resolved', false, 'error', 'amount must be greater than 0', NULL, '["amount_positive"]', '["amount"]', '', 1798878002337935, 1798878002337935);
INSERT INTO public.anomalies VALUES (3, 1, 1, 'record', 'acknowledged', true, 'error', 'amount must be greater than 0', NULL, '["amount_positive"]', '["amount"]', '', 1798878002337935, 1798878002670387);
INSERT INTO public.anomalies VALUES (4, 1, 1, 'record', 'active', true, 'error', 'amount must be greater than 0', NULL, '["amount_positive","has_buyer"]', '["amount","buyer"]', 'ana', 1798878002337935, 1798878002670387);
INSERT INTO public.anomalies VALUES (5, 1, 1, 'shape', 'active', true, 'error', '1 failing row with no anomaly of their own; amount must be greater than 0; fails on 4 of 24 rows', 1, '["amount_positive"]', '["amount"]', '', 1798878002337935, 1798878002670387);
INSERT INTO public.anomalies VALUES (6, 1, 1, 'record', 'invalid', false, 'warn', 'buyer must have a value', NULL, '["has_buyer"]', '["buyer"]', '', 1798878002337935, 1798878002670387);
INSERT INTO public.anomalies VALUES (7, 1, 1, 'shape', 'active', true, 'error', 'the number of rows must be at least 100; found 24', NULL, '["enough_rows"]', '[]', '', 1798878002337935, 1798878002670387);
INSERT INTO public.anomalies VALUES (8, 1, 1, 'record', 'active', true, 'error', 'amount must be greater than 0', NULL, '["amount_positive"]', '["amount"]', '', 1798878002670387, 1798878002670387);
INSERT INTO public.anomaly_counts VALUES (1, 2, 'active', 'record', 'error', 1);
INSERT INTO public.anomaly_counts VALUES (1, 0, 'active', 'record', 'error', 3);
INSERT INTO public.anomaly_counts VALUES (1, 1, 'active', 'record', 'error', 2);
INSERT INTO public.anomaly_counts VALUES (1, 1, 'active', 'shape', 'error', 2);
INSERT INTO public.anomaly_counts VALUES (1, 0, 'active', 'shape', 'error', 2);
INSERT INTO public.anomaly_counts VALUES (1, 1, 'active', 'record', 'warn', 0);
INSERT INTO public.anomaly_counts VALUES (1, 0, 'active', 'record', 'warn', 0);
INSERT INTO public.anomaly_counts VALUES (1, 1, 'resolved', 'record', 'error', 1);
INSERT INTO public.anomaly_counts VALUES (1, 0, 'resolved', 'record', 'error', 1);
INSERT INTO public.anomaly_counts VALUES (1, 1, 'acknowledged', 'record', 'error', 1);
INSERT INTO public.anomaly_counts VALUES (1, 0, 'acknowledged', 'record', 'error', 1);
INSERT INTO public.anomaly_counts VALUES (1, 1, 'invalid', 'record', 'warn', 1);
INSERT INTO public.anomaly_counts VALUES (1, 0, 'invalid', 'record', 'warn', 1);
INSERT INTO public.anomaly_events VALUES (1, 1, 1798878002318765, '', 'opened', '', 'active', '', 1);
INSERT INTO public.anomaly_events VALUES (2, 2, 1798878002337935, '', 'opened', 'amount_positive', 'active', '', 1);
INSERT INTO public.anomaly_events VALUES (3, 3, 1798878002337935, '', 'opened', 'amount_positive', 'active', '', 1);
INSERT INTO public.anomaly_events VALUES (4, 4, 1798878002337935, '', 'opened', 'amount_positive', 'active', '', 1);
INSERT INTO public.anomaly_events VALUES (5, 5, 1798878002337935, '', 'opened', 'amount_positive', 'active', '', 1);
INSERT INTO public.anomaly_events VALUES (6, 4, 1798878002337935, '', 'opened', 'has_buyer', 'active', '', 1);
INSERT INTO public.anomaly_events VALUES (7, 6, 1798878002337935, '', 'opened', 'has_buyer', 'active', '', 1);
INSERT INTO public.anomaly_events VALUES (8, 7, 1798878002337935, '', 'opened', 'enough_rows', 'active', '', 1);
INSERT INTO public.anomaly_events VALUES (9, 2, 1798878002670387, '', 'status', 'amount_positive', 'resolved', 'a scan found it mended', 2);
INSERT INTO public.anomaly_events VALUES (10, 8, 1798878002670387, '', 'opened', 'amount_positive', 'active', '', 2);
INSERT INTO public.anomaly_events VALUES (11, 3, 1798878002944404, 'local', 'status', '', 'acknowledged', '', NULL);
INSERT INTO public.anomaly_events VALUES (12, 3, 1798878002944519, 'local', 'comment', '', '', 'A refund', NULL);
INSERT INTO public.anomaly_events VALUES (13, 6, 1798878002977696, 'local', 'status', '', 'invalid', '', NULL);
INSERT INTO public.anomaly_events VALUES (14, 4, 1798878003009507, 'local', 'assigned', '', '', 'ana', NULL);
INSERT INTO public.anomaly_events VALUES (15, 4, 1798878003037944, 'local', 'comment', '', '', 'Asked finance: "it''s 100% odd" \ ü
second line', NULL);
INSERT INTO public.audit_log VALUES (1, 1798878002106873, 'local', 'state.retention', '0 days', '');
INSERT INTO public.audit_log VALUES (2, 1798878002139015, 'local', 'datastore.add', 'shop', '/data/shop');
INSERT INTO public.audit_log VALUES (3, 1798878002168419, 'local', 'tag.create', 'billing', '');
INSERT INTO public.audit_log VALUES (4, 1798878002196901, 'local', 'alert.create', 'tickets', 'webhook');
INSERT INTO public.audit_log VALUES (5, 1798878002233122, 'local', 'container.update', 'orders', '');
INSERT INTO public.audit_log VALUES (6, 1798878002233976, 'local', 'field.mask', 'orders.buyer', '');
INSERT INTO public.audit_log VALUES (7, 1798878002234884, 'local', 'check.apply', 'checks', 'shop');
INSERT INTO public.audit_log VALUES (8, 1798878002267193, 'local', 'operation.start', 'scan 1', 'shop');
INSERT INTO public.audit_log VALUES (9, 1798878002324055, 'local', 'tag.create', 'email', '');
INSERT INTO public.audit_log VALUES (10, 1798878002489586, 'local', 'check.create', 'orders.small', '');
INSERT INTO public.audit_log VALUES (11, 1798878002522451, 'local', 'check.update', 'orders.small', '');
INSERT INTO public.audit_log VALUES (12, 1798878002555578, 'local', 'check.create', 'orders.retired', '');
INSERT INTO public.audit_log VALUES (13, 1798878002588129, 'local', 'check.update', 'orders.retired', '');
INSERT INTO public.audit_log VALUES (14, 1798878002619931, 'local', 'operation.start', 'scan 2', 'shop');
INSERT INTO public.audit_log VALUES (15, 1798878002714569, 'local', 'operation.start', 'scan 3', 'shop');
INSERT INTO public.audit_log VALUES (16, 1798878002848915, 'local', 'user.add', 'ana', 'role editor');
INSERT INTO public.audit_log VALUES (17, 1798878002880949, 'local', 'user.add', 'ben', 'role none');
INSERT INTO public.audit_log VALUES (18, 1798878002909804, 'local', 'user.grant', 'ben', 'role triager on shop');
INSERT INTO public.audit_log VALUES (19, 1798878002944836, 'local', 'anomaly.triage', '3', 'acknowledged');
INSERT INTO public.audit_log VALUES (20, 1798878002978130, 'local', 'anomaly.triage', '6', 'invalid');
INSERT INTO public.audit_log VALUES (21, 1798878003010005, 'local', 'anomaly.triage', '4', '');
INSERT INTO public.audit_log VALUES (22, 1798878003038452, 'local', 'anomaly.triage', '4', '');
INSERT INTO public.audit_log VALUES (23, 1798878003068167, 'local', 'schedule.add', 'nightly', 'daily at 02:30 (Europe/Paris)');
INSERT INTO public.audit_log VALUES (24, 1798878003098525, 'local', 'schedule.add', 'profiles', 'cron 0 3 * * 1 (UTC)');
INSERT INTO public.audit_log VALUES (25, 1798878003129083, 'local', 'schedule.update', 'profiles', 'cron 0 3 * * 1 (UTC)');
INSERT INTO public.audit_log VALUES (26, 1798878003172469, 'local', 'datastore.add', 'crm', 'postgres://crm_reader@127.0.0.1:40851/crm');
INSERT INTO public.audit_log VALUES (27, 1798878003203516, 'local', 'operation.start', 'sync 4', 'crm');
INSERT INTO public.audit_log VALUES (28, 1798878003224023, 'local', 'check.create', 'people.id_positive', '');
INSERT INTO public.audit_log VALUES (29, 1798878003254733, 'local', 'operation.start', 'scan 5', 'crm');
INSERT INTO public.audit_log VALUES (30, 1798878003306767, 'local', 'token.create', 'ci', 'role viewer on the workspace');
INSERT INTO public.audit_log VALUES (31, 1798878003336734, 'local', 'token.create', 'old', 'role editor on shop');
INSERT INTO public.audit_log VALUES (32, 1798878003366014, 'local', 'token.revoke', 'old', '');
INSERT INTO public.audit_log VALUES (33, 1798878005392759, 'local', 'state.move', '/data/assay/home/assay.db', '');
INSERT INTO public.check_results VALUES (1, 1, 2, 4, 1, 1798878002319782, 'pass', '', 0, '{"outcome":"pass","message":"holds on 3 rows","fields":["id"],"asserted":3,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (2, 1, 2, 5, 1, 1798878002319783, 'pass', '', 0, '{"outcome":"pass","message":"the fields are as expected","fields":["id","page"],"asserted":null,"failing":null,"observed":{},"shape":true}');
INSERT INTO public.check_results VALUES (3, 1, 2, 6, 1, 1798878002319786, 'pass', '', 0, '{"outcome":"pass","message":"the change in the number of rows must be at least -30 percent; found 3, a change of 0% from 3","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"3"},"measurement":{"at":"2027-01-02T08:20:02.267272038Z","value":{"type":"integer","text":"3"}},"origin":"a count in the source","shape":true}');
INSERT INTO public.check_results VALUES (4, 1, 1, 1, 1, 1798878002339065, 'fail', '', 0, '{"outcome":"fail","message":"amount must be greater than 0; fails on 5 of 24 rows","fields":["amount"],"asserted":24,"failing":5,"observed":{},"examples":[{"row":[{"field":"id","value":{"type":"integer","text":"1"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-13.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":2},{"row":[{"field":"id","value":{"type":"integer","text":"3"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-5.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":4},{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8},{"row":[{"field":"id","value":{"type":"integer","text":"11"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"A''Aaaa"}},{"field":"amount","value":{"type":"decimal","text":"-1.25"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":12},{"row":[{"field":"id","value":{"type":"integer","text":"19"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-3.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":20}],"sql":"WITH \"orders\" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS \"id\", f0 AS \"id (as written)\", f1 AS \"email\", f2 AS \"buyer\", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS \"amount\", f3 AS \"amount (as written)\", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS \"amount (fits)\", f4 AS \"status\" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''\"'', escape = ''\"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT \"id (as written)\" AS \"id\", \"email\", \"buyer\", \"amount (as written)\" AS \"amount\", \"status\" FROM \"orders\" WHERE \"amount (as written)\" IS NOT NULL AND (NOT \"amount (fits)\" OR NOT (\"amount\" \u003e 0))"}');
INSERT INTO public.check_results VALUES (5, 1, 1, 2, 1, 1798878002339066, 'fail', '', 0, '{"outcome":"fail","message":"buyer must have a value; fails on 2 of 24 rows","fields":["buyer"],"asserted":24,"failing":2,"observed":{},"examples":[{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8},{"row":[{"field":"id","value":{"type":"integer","text":"15"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"55.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":16}],"sql":"WITH \"orders\" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS \"id\", f0 AS \"id (as written)\", f1 AS \"email\", f2 AS \"buyer\", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS \"amount\", f3 AS \"amount (as written)\", f4 AS \"status\" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''\"'', escape = ''\"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT \"id (as written)\" AS \"id\", \"email\", \"buyer\", \"amount (as written)\" AS \"amount\", \"status\" FROM \"orders\" WHERE \"buyer\" IS NULL"}');
INSERT INTO public.check_results VALUES (6, 1, 1, 3, 1, 1798878002339066, 'fail', '', 0, '{"outcome":"fail","message":"the number of rows must be at least 100; found 24","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"24"},"measurement":{"at":"2027-01-02T08:20:02.267272038Z","value":{"type":"integer","text":"24"},"rejected":true},"band":{"low":100},"origin":"a count in the source","shape":true}');
INSERT INTO public.check_results VALUES (7, 1, 1, 7, 1, 1798878002339067, 'pass', '', 0, '{"outcome":"pass","message":"the fields are as expected","fields":["id","email","buyer","amount","status"],"asserted":null,"failing":null,"observed":{},"shape":true}');
INSERT INTO public.check_results VALUES (8, 1, 1, 8, 1, 1798878002339068, 'pass', '', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (9, 1, 1, 9, 1, 1798878002339069, 'pass', '', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (10, 1, 1, 10, 1, 1798878002339070, 'pass', '', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["email"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (11, 1, 1, 11, 1, 1798878002339070, 'pass', '', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["amount"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (12, 1, 1, 12, 1, 1798878002339070, 'pass', '', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["status"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (13, 1, 1, 13, 1, 1798878002339072, 'pass', '', 0, '{"outcome":"pass","message":"the change in the number of rows must be at least -30 percent; found 24, a change of 0% from 24","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"24"},"measurement":{"at":"2027-01-02T08:20:02.267272038Z","value":{"type":"integer","text":"24"}},"origin":"a count in the source","shape":true}');
INSERT INTO public.check_results VALUES (14, 1, 1, 14, 1, 1798878002339073, 'pass', '', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (15, 2, 2, 4, 1, 1798878002660528, 'pass', 'pass', 0, '{"outcome":"pass","message":"holds on 3 rows","fields":["id"],"asserted":3,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (16, 2, 2, 5, 1, 1798878002660529, 'pass', 'pass', 0, '{"outcome":"pass","message":"the fields are as expected","fields":["id","page"],"asserted":null,"failing":null,"observed":{},"shape":true}');
INSERT INTO public.check_results VALUES (17, 2, 2, 6, 1, 1798878002660529, 'pass', 'pass', 0, '{"outcome":"pass","message":"the change in the number of rows must be at least -30 percent; found 3, a change of 0% from 3","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"3"},"measurement":{"at":"2027-01-02T08:20:02.620016762Z","value":{"type":"integer","text":"3"}},"origin":"a count in the source","shape":true}');
INSERT INTO public.check_results VALUES (18, 2, 1, 1, 1, 1798878002671846, 'fail', 'fail', 0, '{"outcome":"fail","message":"amount must be greater than 0; fails on 4 of 24 rows","fields":["amount"],"asserted":24,"failing":4,"observed":{},"examples":[{"row":[{"field":"id","value":{"type":"integer","text":"3"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-5.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":4},{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8},{"row":[{"field":"id","value":{"type":"integer","text":"11"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"A''Aaaa"}},{"field":"amount","value":{"type":"decimal","text":"-1.25"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":12},{"row":[{"field":"id","value":{"type":"integer","text":"19"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-3.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":20}],"sql":"WITH \"orders\" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS \"id\", f0 AS \"id (as written)\", f1 AS \"email\", f2 AS \"buyer\", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS \"amount\", f3 AS \"amount (as written)\", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS \"amount (fits)\", f4 AS \"status\" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''\"'', escape = ''\"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT \"id (as written)\" AS \"id\", \"email\", \"buyer\", \"amount (as written)\" AS \"amount\", \"status\" FROM \"orders\" WHERE \"amount (as written)\" IS NOT NULL AND (NOT \"amount (fits)\" OR NOT (\"amount\" \u003e 0))"}');
INSERT INTO public.check_results VALUES (19, 2, 1, 2, 1, 1798878002671847, 'fail', 'fail', 0, '{"outcome":"fail","message":"buyer must have a value; fails on 2 of 24 rows","fields":["buyer"],"asserted":24,"failing":2,"observed":{},"examples":[{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8},{"row":[{"field":"id","value":{"type":"integer","text":"15"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"55.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":16}],"sql":"WITH \"orders\" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS \"id\", f0 AS \"id (as written)\", f1 AS \"email\", f2 AS \"buyer\", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS \"amount\", f3 AS \"amount (as written)\", f4 AS \"status\" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''\"'', escape = ''\"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT \"id (as written)\" AS \"id\", \"email\", \"buyer\", \"amount (as written)\" AS \"amount\", \"status\" FROM \"orders\" WHERE \"buyer\" IS NULL"}');
INSERT INTO public.check_results VALUES (20, 2, 1, 3, 1, 1798878002671848, 'fail', 'fail', 0, '{"outcome":"fail","message":"the number of rows must be at least 100; found 24","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"24"},"measurement":{"at":"2027-01-02T08:20:02.620016762Z","value":{"type":"integer","text":"24"},"rejected":true},"band":{"low":100},"origin":"a count in the source","shape":true}');
INSERT INTO public.check_results VALUES (21, 2, 1, 7, 1, 1798878002671849, 'pass', 'pass', 0, '{"outcome":"pass","message":"the fields are as expected","fields":["id","email","buyer","amount","status"],"asserted":null,"failing":null,"observed":{},"shape":true}');
INSERT INTO public.check_results VALUES (22, 2, 1, 8, 1, 1798878002671849, 'pass', 'pass', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (23, 2, 1, 9, 1, 1798878002671850, 'pass', 'pass', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (24, 2, 1, 10, 1, 1798878002671850, 'pass', 'pass', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["email"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (25, 2, 1, 11, 1, 1798878002671851, 'pass', 'pass', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["amount"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (26, 2, 1, 12, 1, 1798878002671852, 'pass', 'pass', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["status"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (27, 2, 1, 13, 1, 1798878002671853, 'pass', 'pass', 0, '{"outcome":"pass","message":"the change in the number of rows must be at least -30 percent; found 24, a change of 0% from 24","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"24"},"measurement":{"at":"2027-01-02T08:20:02.620016762Z","value":{"type":"integer","text":"24"}},"origin":"a count in the source","shape":true}');
INSERT INTO public.check_results VALUES (28, 2, 1, 14, 1, 1798878002671854, 'pass', 'pass', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (29, 2, 1, 15, 2, 1798878002671854, 'pass', '', 0, '{"outcome":"pass","message":"holds on 24 rows","fields":["amount"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (30, 3, 2, 4, 1, 1798878002746552, 'pass', 'pass', 0, '{"outcome":"pass","message":"holds on 3 rows","fields":["id"],"asserted":3,"failing":0,"observed":{}}');
INSERT INTO public.check_results VALUES (31, 5, 3, 17, 1, 1798878003274765, 'pass', '', 0, '{"outcome":"pass","message":"holds on 2 rows","fields":["id"],"asserted":2,"failing":0,"observed":{}}');
INSERT INTO public.check_words VALUES (1, 'amount');
INSERT INTO public.check_words VALUES (1, 'orders');
INSERT INTO public.check_words VALUES (1, 'positive');
INSERT INTO public.check_words VALUES (2, 'buyer');
INSERT INTO public.check_words VALUES (2, 'has');
INSERT INTO public.check_words VALUES (2, 'not');
INSERT INTO public.check_words VALUES (2, 'null');
INSERT INTO public.check_words VALUES (2, 'orders');
INSERT INTO public.check_words VALUES (3, 'enough');
INSERT INTO public.check_words VALUES (3, 'orders');
INSERT INTO public.check_words VALUES (3, 'rows');
INSERT INTO public.check_words VALUES (3, 'volumetric');
INSERT INTO public.check_words VALUES (4, 'id');
INSERT INTO public.check_words VALUES (4, 'not');
INSERT INTO public.check_words VALUES (4, 'null');
INSERT INTO public.check_words VALUES (4, 'visits');
INSERT INTO public.check_words VALUES (5, 'expected');
INSERT INTO public.check_words VALUES (5, 'id');
INSERT INTO public.check_words VALUES (5, 'page');
INSERT INTO public.check_words VALUES (5, 'schema');
INSERT INTO public.check_words VALUES (5, 'visits');
INSERT INTO public.check_words VALUES (6, 'visits');
INSERT INTO public.check_words VALUES (6, 'volumetric');
INSERT INTO public.check_words VALUES (7, 'amount');
INSERT INTO public.check_words VALUES (7, 'buyer');
INSERT INTO public.check_words VALUES (7, 'email');
INSERT INTO public.check_words VALUES (7, 'expected');
INSERT INTO public.check_words VALUES (7, 'id');
INSERT INTO public.check_words VALUES (7, 'orders');
INSERT INTO public.check_words VALUES (7, 'schema');
INSERT INTO public.check_words VALUES (7, 'status');
INSERT INTO public.check_words VALUES (8, 'id');
INSERT INTO public.check_words VALUES (8, 'orders');
INSERT INTO public.check_words VALUES (8, 'unique');
INSERT INTO public.check_words VALUES (9, 'id');
INSERT INTO public.check_words VALUES (9, 'not');
INSERT INTO public.check_words VALUES (9, 'null');
INSERT INTO public.check_words VALUES (9, 'orders');
INSERT INTO public.check_words VALUES (10, 'email');
INSERT INTO public.check_words VALUES (10, 'not');
INSERT INTO public.check_words VALUES (10, 'null');
INSERT INTO public.check_words VALUES (10, 'orders');
INSERT INTO public.check_words VALUES (11, 'amount');
INSERT INTO public.check_words VALUES (11, 'not');
INSERT INTO public.check_words VALUES (11, 'null');
INSERT INTO public.check_words VALUES (11, 'orders');
INSERT INTO public.check_words VALUES (12, 'not');
INSERT INTO public.check_words VALUES (12, 'null');
INSERT INTO public.check_words VALUES (12, 'orders');
INSERT INTO public.check_words VALUES (12, 'status');
INSERT INTO public.check_words VALUES (13, 'orders');
INSERT INTO public.check_words VALUES (13, 'volumetric');
INSERT INTO public.check_words VALUES (14, 'id');
INSERT INTO public.check_words VALUES (14, 'negative');
INSERT INTO public.check_words VALUES (14, 'not');
INSERT INTO public.check_words VALUES (14, 'orders');
INSERT INTO public.check_words VALUES (15, 'amount');
INSERT INTO public.check_words VALUES (15, 'max');
INSERT INTO public.check_words VALUES (15, 'orders');
INSERT INTO public.check_words VALUES (15, 'small');
INSERT INTO public.check_words VALUES (15, 'value');
INSERT INTO public.check_words VALUES (16, 'not');
INSERT INTO public.check_words VALUES (16, 'null');
INSERT INTO public.check_words VALUES (16, 'orders');
INSERT INTO public.check_words VALUES (16, 'retired');
INSERT INTO public.check_words VALUES (16, 'status');
INSERT INTO public.check_words VALUES (17, 'id');
INSERT INTO public.check_words VALUES (17, 'people');
INSERT INTO public.check_words VALUES (17, 'positive');
INSERT INTO public.checks VALUES (1, 1, 1, 'amount_positive', 'amount_positive', '
amount
', '', 'positive', '{"rule":"positive","field":"amount"}', 1, 'null', 'authored', '', 0, 'active', false, 'checks', '', '{"file":"checks.yaml","line":9}', 'fail', 'amount must be greater than 0; fails on 4 of 24 rows', 1798878002234182, 1798878002234182, 1798878002671846);
INSERT INTO public.checks VALUES (2, 1, 1, 'has_buyer', 'has_buyer', '
buyer
', '', 'not_null', '{"rule":"not_null","field":"buyer","severity":"warn"}', 1, 'null', 'authored', '', 0, 'active', false, 'checks', '', '{"file":"checks.yaml","line":10}', 'fail', 'buyer must have a value; fails on 2 of 24 rows', 1798878002234371, 1798878002234371, 1798878002671847);
INSERT INTO public.checks VALUES (3, 1, 1, 'enough_rows', 'enough_rows', '
', '', 'volumetric', '{"rule":"volumetric","min":100}', 1, 'null', 'authored', '', 0, 'active', false, 'checks', '', '{"file":"checks.yaml","line":11}', 'fail', 'the number of rows must be at least 100; found 24', 1798878002234428, 1798878002234428, 1798878002671848);
INSERT INTO public.checks VALUES (4, 1, 2, 'id_not_null', '', '
id
', '', 'not_null', '{"rule":"not_null","field":"id"}', 1, 'null', 'authored', '', 0, 'active', false, 'checks', 'ids', '{"file":"checks.yaml","line":17}', 'pass', 'holds on 3 rows', 1798878002234772, 1798878002234772, 1798878002746552);
INSERT INTO public.checks VALUES (5, 1, 2, 'expected_schema', '', '
id
page
', '', 'expected_schema', '{"rule":"expected_schema","fields":["id","page"],"allow_other_fields":true}', 1, 'null', 'inferred', 'The container had these fields when it was profiled.', 0.95, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'the fields are as expected', 1798878002310863, 1798878002310863, 1798878002660529);
INSERT INTO public.checks VALUES (6, 1, 2, 'volumetric', '', '
', '', 'volumetric', '{"rule":"volumetric","min":-30,"comparison":"percent_change","estimate":true}', 1, 'null', 'inferred', 'The row count was 3 when it was profiled, and a sudden fall would mean lost data.', 0.8, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'the change in the number of rows must be at least -30 percent; found 3, a change of 0% from 3', 1798878002311597, 1798878002311597, 1798878002660529);
INSERT INTO public.checks VALUES (7, 1, 1, 'expected_schema', '', '
id
email
buyer
amount
status
', '', 'expected_schema', '{"rule":"expected_schema","fields":["id","email","buyer","amount","status"],"types":{"amount":"decimal","buyer":"text","email":"text","id":"integer","status":"text"},"allow_other_fields":true}', 1, 'null', 'inferred', 'The container had these fields when it was profiled.', 0.95, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'the fields are as expected', 1798878002326104, 1798878002326104, 1798878002671849);
INSERT INTO public.checks VALUES (8, 1, 1, 'id_unique', '', '
id
', '', 'unique', '{"rule":"unique","field":"id"}', 1, 'null', 'inferred', 'All 24 values occur only once.', 0.913, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'holds on 24 rows', 1798878002326275, 1798878002326275, 1798878002671849);
INSERT INTO public.checks VALUES (9, 1, 1, 'id_not_null', '', '
id
', '', 'not_null', '{"rule":"not_null","field":"id"}', 1, 'null', 'inferred', 'All 24 rows have a value.', 0.913, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'holds on 24 rows', 1798878002326316, 1798878002326316, 1798878002671850);
INSERT INTO public.checks VALUES (10, 1, 1, 'email_not_null', '', '
email
', '', 'not_null', '{"rule":"not_null","field":"email"}', 1, 'null', 'inferred', 'All 24 rows have a value.', 0.913, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'holds on 24 rows', 1798878002326381, 1798878002326381, 1798878002671850);
INSERT INTO public.checks VALUES (11, 1, 1, 'amount_not_null', '', '
amount
', '', 'not_null', '{"rule":"not_null","field":"amount"}', 1, 'null', 'inferred', 'All 24 rows have a value.', 0.913, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'holds on 24 rows', 1798878002326445, 1798878002326445, 1798878002671851);
INSERT INTO public.checks VALUES (12, 1, 1, 'status_not_null', '', '
status
', '', 'not_null', '{"rule":"not_null","field":"status"}', 1, 'null', 'inferred', 'All 24 rows have a value.', 0.913, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'holds on 24 rows', 1798878002326488, 1798878002326488, 1798878002671852);
INSERT INTO public.checks VALUES (13, 1, 1, 'volumetric', '', '
', '', 'volumetric', '{"rule":"volumetric","min":-30,"comparison":"percent_change","estimate":true}', 1, 'null', 'inferred', 'The row count was 24 when it was profiled, and a sudden fall would mean lost data.', 0.8, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'the change in the number of rows must be at least -30 percent; found 24, a change of 0% from 24', 1798878002326550, 1798878002326550, 1798878002671853);
INSERT INTO public.checks VALUES (14, 1, 1, 'id_not_negative', '', '
id
', '', 'not_negative', '{"rule":"not_negative","field":"id"}', 1, 'null', 'inferred', 'All 24 values are 0 or more.', 0.769, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'holds on 24 rows', 1798878002326581, 1798878002326581, 1798878002671854);
INSERT INTO public.checks VALUES (15, 1, 1, 'small', 'small', '
amount
', '', 'max_value', '{"rule":"max_value","field":"amount","value":20000.25}', 2, 'null', 'authored', '', 0, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'holds on 24 rows', 1798878002488807, 1798878002521808, 1798878002671854);
INSERT INTO public.checks VALUES (16, 1, 1, 'retired', 'retired', '
status
', '', 'not_null', '{"rule":"not_null","field":"status"}', 1, 'null', 'authored', '', 0, 'archived', false, '', '', '{"file":"","line":0}', '', '', 1798878002554922, 1798878002587294, NULL);
INSERT INTO public.checks VALUES (17, 2, 3, 'id_positive', '', '
id
', '', 'positive', '{"rule":"positive","field":"id"}', 1, 'null', 'authored', '', 0, 'active', false, '', '', '{"file":"","line":0}', 'pass', 'holds on 2 rows', 1798878003223139, 1798878003223139, 1798878003274765);
INSERT INTO public.containers VALUES (1, 1, 'orders', 'orders', 'file', '', 'available', '', false, false, '["id"]', '', false, '', '{}', '', '{"checks":{"key":"[\"id\"]","the description of buyer":"\"Who paid\""}}', 5, 24, '09bb4e5bea8aae92468229c8', 'bb105d775fdb73a5b14ba4c8', 1798878002622072, '{"at":"2027-01-02T08:20:02.323401875Z","shape":"09bb4e5bea8aae92468229c8","data_signal":"1dd3e6009b6b8b8e7724ce4e"}', 12, 9, 1, 2, 0, 0, 5, 1798878002229533, 1798878002672278);
INSERT INTO public.containers VALUES (2, 1, 'visits', 'visits', 'file', '', 'available', '', false, false, 'null', '', false, '', '{}', '', 'null', 2, 3, '628be4591dbfe92c0282523c', '747395a981fd88576787b132', 1798878002622402, '{"at":"2027-01-02T08:20:02.310636836Z","shape":"628be4591dbfe92c0282523c","data_signal":"fa1cfda7072080ca347de843"}', 3, 3, 0, 0, 0, 1, 2, 1798878002230277, 1798878002746770);
INSERT INTO public.containers VALUES (3, 2, 'people', 'people', 'table', '', 'available', '', false, false, 'null', 'loaded_at', false, '', '{}', '', 'null', 2, 2, 'cfa9b42afd9dba44c7717cbd', '20353:2:0:0', 1798878003218425, '{}', 1, 1, 0, 0, 0, 0, 0, 1798878003218425, 1798878003275039);
INSERT INTO public.datastores VALUES (1, 'shop', 'The shop’s exports', 'files', '/data/shop', '{"path":"/data/shop"}', NULL, '{"zone":"Europe/Paris","inferred_as":"active","connections":2,"query_timeout_seconds":1800,"lock_timeout_seconds":2,"estimate_above":10000000}', 2, 0, 27, 0, 15, 12, 1, 2, 0, 1, 1798878002138472, 1798878002716176, 1798878002746770);
INSERT INTO public.datastores VALUES (2, 'crm', '', 'postgres', 'postgres://crm_reader@127.0.0.1:40851/crm', '{"database":"crm","host":"127.0.0.1","port":"40851","sslmode":"disable","user":"crm_reader"}', '\xb55ed209afce956682b20611fce1d5fb61387872b8277959674d9a37fbb10c2b2b207a601d47c20e5f4b406c992c89174f80aac72945cf9738397d8626ef4d4926', '{"zone":"UTC","inferred_as":"active","connections":2,"query_timeout_seconds":1800,"lock_timeout_seconds":2,"estimate_above":10000000}', 1, 0, 2, 0, 1, 1, 0, 0, 0, 0, 1798878003157263, 1798878003270775, 1798878003275039);
INSERT INTO public.definitions VALUES (1, '{"name":"orders","kind":"file","path":["orders*.csv"],"fields":[{"name":"id","type":"integer","nullable":true},{"name":"email","type":"text","nullable":true},{"name":"buyer","type":"text","nullable":true},{"name":"amount","type":"decimal","nullable":true},{"name":"status","type":"text","nullable":true}],"data_signal":"bb105d775fdb73a5b14ba4c8","files":[{"path":"orders.csv","size":948,"modified":"2026-01-02T00:00:00Z","inode":"@c9c018.18f6e60324fec885"}],"layout":{"encoding":"utf-8","separator":",","header_row":1,"decimal_mark":"."},"memo":{"settings":"{}","signal":"bb105d775fdb73a5b14ba4c8","layouts":[{"encoding":"utf-8","table":{"columns":["id","email","buyer","amount","status"],"header_line":1,"start":2,"headings":[["id","email","buyer","amount","status"]],"width":5,"keyed":true},"dialect":{"separator":","}}],"files":{"orders.csv":{"stamp":"3b4-1886c0e67f490000@c9c018.18f6e60324fec885"}},"fields":[{"name":"id","type":"integer","nullable":true},{"name":"email","type":"text","nullable":true},{"name":"buyer","type":"text","nullable":true},{"name":"amount","type":"decimal","nullable":true},{"name":"status","type":"text","nullable":true}],"formats":[{"type":"integer","mark":46,"whole":2},{"type":"text"},{"type":"text"},{"type":"decimal","mark":46,"whole":2,"scale":2},{"type":"text"}],"shown":{"encoding":"utf-8","separator":",","header_row":1,"decimal_mark":"."},"row_bytes":38}}');
INSERT INTO public.definitions VALUES (2, '{"name":"visits","kind":"file","path":["visits*.csv"],"fields":[{"name":"id","type":"integer","nullable":true},{"name":"page","type":"text","nullable":true}],"data_signal":"747395a981fd88576787b132","files":[{"path":"visits.csv","size":42,"modified":"2026-01-02T00:00:00Z","inode":"@c9c019.18f6e60324fec885"}],"layout":{"encoding":"utf-8","separator":",","header_row":1},"memo":{"settings":"{}","signal":"747395a981fd88576787b132","layouts":[{"encoding":"utf-8","table":{"columns":["id","page"],"header_line":1,"start":2,"headings":[["id","page"]],"width":2,"keyed":true},"dialect":{"separator":","}}],"files":{"visits.csv":{"stamp":"2a-1886c0e67f490000@c9c019.18f6e60324fec885"}},"fields":[{"name":"id","type":"integer","nullable":true},{"name":"page","type":"text","nullable":true}],"formats":[{"type":"integer","mark":46,"whole":1},{"type":"text"}],"shown":{"encoding":"utf-8","separator":",","header_row":1},"row_bytes":7}}');
INSERT INTO public.definitions VALUES (3, '{"name":"people","kind":"table","path":["public","people"],"fields":[{"name":"id","type":"integer","native":"integer","nullable":false},{"name":"loaded_at","type":"timestamp","native":"timestamp without time zone","nullable":true,"scale":6}],"primary_key":["id"],"keys_enforced":true,"data_signal":"20353:2:0:0"}');
INSERT INTO public.deliveries VALUES (1, 1, 1, 1, '{"id":"XGM2F4NOXOAVA4CKQSZ7OCPFZH","type":"digest","timestamp":"2027-01-02T08:20:02.339680194Z","alert":"tickets","datastore":"shop","operation_id":1,"counts":{"failed":3},"changes":[{"event":"failed","container":"orders","check":"amount_positive","check_id":1,"rule":"positive","severity":"error","tags":["billing"],"failing":5,"asserted":24},{"event":"failed","container":"orders","check":"enough_rows","check_id":3,"rule":"volumetric","severity":"error","tags":["billing"]},{"event":"failed","container":"orders","check":"has_buyer","check_id":2,"rule":"not_null","severity":"warn","tags":["billing"],"failing":2,"asserted":24}]}', 'sent', 1, '', NULL, 1798878002348705);
INSERT INTO public.fields VALUES (1, 'buyer', 'Who paid', true, '', 'null');
INSERT INTO public.fields VALUES (1, 'email', '', NULL, 'email', 'null');
INSERT INTO public.findings VALUES (1, 1, 2, NULL, 'record', 'line:3:visits.csv', 'null', NULL, 'active', 1798878002318765, NULL, 'visits.csv:3 cannot be read: it has 3 cells where the table has 2', 'null', 1, '{}', '[{"row":null,"file":"visits.csv","line":3}]', 'visits.csv', 3, '', 3, 1798878002318765, 1798878002745792);
INSERT INTO public.findings VALUES (2, 2, 1, 1, 'record', 'e3718f609356c4c7b33d27bb0f305865', '["id"]', '\xde7feb6aaaf9c39402f5dc69a9bdc8f675bbdee4423e065aa0c9708ab4196aa07e959cdbe4bcb196449411cbb217284c25c55ac68e5c874c89e8a5e6278440a5143f89b48c921545da1c05a47d8dd5', 'resolved', 1798878002670387, NULL, 'amount must be greater than 0', '["amount"]', 1, '{}', '[{"row":[{"field":"id","value":{"type":"integer","text":"1"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-13.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":2}]', 'orders.csv', 2, 'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))', 1, 1798878002337935, 1798878002337935);
INSERT INTO public.findings VALUES (3, 3, 1, 1, 'record', 'dbb4689525c9b43d48648c1e66832900', '["id"]', '\x70935b2c3ac6f1b8b96594b473cd2e48c7cb235dac0276c0b905b352593c086625b44c14906d6d8a4a1692c00186cef14baf758d1f081fc734927568483c42b15c462ad65fe72b0e55b378057755a5', 'acknowledged', 1798878002944253, NULL, 'amount must be greater than 0', '["amount"]', 1, '{}', '[{"row":[{"field":"id","value":{"type":"integer","text":"3"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-5.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":4}]', 'orders.csv', 4, 'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))', 2, 1798878002337935, 1798878002670387);
INSERT INTO public.findings VALUES (4, 4, 1, 1, 'record', 'ec7164c1cbf23f3b9d179ca038663d70', '["id"]', '\x6132f72b47c5b4f62159a03b0731349f30993cf11d7343c4e52d7beefd4766fa0a0f857a1e8d0d597c5785f04581201b9a17a447dc737d0225ad4abb2f88dd01766cec5554f66636396e9458f20d5e', 'active', 1798878002337935, NULL, 'amount must be greater than 0', '["amount"]', 1, '{}', '[{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8}]', 'orders.csv', 8, 'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))', 2, 1798878002337935, 1798878002670387);
INSERT INTO public.findings VALUES (5, 5, 1, 1, 'rollup', 'rollup:1:', 'null', NULL, 'active', 1798878002337935, NULL, '1 failing row with no anomaly of their own; amount must be greater than 0; fails on 4 of 24 rows', '["amount"]', 1, '{}', '[{"row":[{"field":"id","value":{"type":"integer","text":"19"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-3.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":20}]', 'orders.csv', NULL, 'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))', 2, 1798878002337935, 1798878002670387);
INSERT INTO public.findings VALUES (6, 4, 1, 2, 'record', 'ec7164c1cbf23f3b9d179ca038663d70', '["id"]', '\xd4375fb319df52e3d0b24491a352452779ba0092af9f506e79340e9074f122709629d7d1a1d48ce484f0abbe4b7b63e67916cd2514cd49505a7f56d4dc6b62005d6a4a26f086c448f81f847e44255e', 'active', 1798878002337935, NULL, 'buyer must have a value', '["buyer"]', 1, '{}', '[{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8}]', 'orders.csv', 8, 'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "buyer" IS NULL', 2, 1798878002337935, 1798878002670387);
INSERT INTO public.findings VALUES (7, 6, 1, 2, 'record', 'b92641c072da91320492656ce2d4c17e', '["id"]', '\x917086bbcc97b682dd883d552925fd399ef019504a61016596c98a95124ea7ed2c6f1103ae8af8116ab89f6481ad12b2cebec1b4d08c41c1e9f21398043b6bd623818c8c1e07354a7712fca607d6788e', 'invalid', 1798878002977501, 1, 'buyer must have a value', '["buyer"]', 1, '{}', '[{"row":[{"field":"id","value":{"type":"integer","text":"15"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"55.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":16}]', 'orders.csv', 16, 'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "buyer" IS NULL', 2, 1798878002337935, 1798878002670387);
INSERT INTO public.findings VALUES (8, 7, 1, 3, 'shape', 'shape:3:', 'null', NULL, 'active', 1798878002337935, NULL, 'the number of rows must be at least 100; found 24', '[]', NULL, '{"type":"integer","text":"24"}', 'null', 'orders.csv', NULL, '', 2, 1798878002337935, 1798878002670387);
INSERT INTO public.findings VALUES (9, 8, 1, 1, 'record', 'eb3bdd4bf34628c825cd4263c7c17877', '["id"]', '\x70d6a38951298c8e4a7509592f2445f527b2b64339d4a4400f3f6779353878b99e2d9e86f0163d21bd57a74f68e06e7a610d4d48ff50eab9c6a68abe25322ef2094928cb820f331036ef161917d2daea', 'active', 1798878002670387, NULL, 'amount must be greater than 0', '["amount"]', 1, '{}', '[{"row":[{"field":"id","value":{"type":"integer","text":"11"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"A''Aaaa"}},{"field":"amount","value":{"type":"decimal","text":"-1.25"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":12}]', 'orders.csv', 12, 'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))', 2, 1798878002670387, 1798878002670387);
INSERT INTO public.goose_db_version VALUES (1, 0, true, '2027-01-02 08:20:05.326222');
INSERT INTO public.goose_db_version VALUES (2, 1, true, '2027-01-02 08:20:05.329155');
INSERT INTO public.goose_db_version VALUES (3, 2, true, '2027-01-02 08:20:05.34479');
INSERT INTO public.goose_db_version VALUES (4, 3, true, '2027-01-02 08:20:05.353706');
INSERT INTO public.goose_db_version VALUES (5, 4, true, '2027-01-02 08:20:05.357779');
INSERT INTO public.grants VALUES (2, NULL, 1, 'triager');
INSERT INTO public.grants VALUES (NULL, 2, 1, 'editor');
INSERT INTO public.measurements VALUES (1, 6, 'b842a9b4fe66', '', 1798878002267272, '{"type":"integer","text":"3"}', 'null', false, false, NULL);
INSERT INTO public.measurements VALUES (2, 6, 'b842a9b4fe66', '', 1798878002267272, '{"type":"integer","text":"3"}', 'null', false, false, NULL);
INSERT INTO public.measurements VALUES (3, 13, 'b842a9b4fe66', '', 1798878002267272, '{"type":"integer","text":"24"}', 'null', false, false, NULL);
INSERT INTO public.measurements VALUES (4, 3, 'b842a9b4fe66', '', 1798878002267272, '{"type":"integer","text":"24"}', '{"low":100}', true, false, NULL);
INSERT INTO public.measurements VALUES (5, 13, 'b842a9b4fe66', '', 1798878002267272, '{"type":"integer","text":"24"}', 'null', false, false, NULL);
INSERT INTO public.measurements VALUES (6, 6, 'b842a9b4fe66', '', 1798878002620016, '{"type":"integer","text":"3"}', 'null', false, false, NULL);
INSERT INTO public.measurements VALUES (7, 3, 'b842a9b4fe66', '', 1798878002620016, '{"type":"integer","text":"24"}', '{"low":100}', true, false, NULL);
INSERT INTO public.measurements VALUES (8, 13, 'b842a9b4fe66', '', 1798878002620016, '{"type":"integer","text":"24"}', 'null', false, false, NULL);
INSERT INTO public.operation_log VALUES (1, 1, 1798878002340819, '', 'ended: success');
INSERT INTO public.operation_log VALUES (2, 2, 1798878002674968, '', 'ended: success');
INSERT INTO public.operation_log VALUES (3, 3, 1798878002747913, '', 'ended: success');
INSERT INTO public.operation_log VALUES (4, 4, 1798878003220566, '', 'ended: success');
INSERT INTO public.operation_log VALUES (5, 5, 1798878003276174, '', 'ended: success');
INSERT INTO public.operations VALUES (1, 1, NULL, 'scan', 'success', '{"type":"scan","select":"all","max_anomalies":3,"examples":10,"profile":"smart","infer":"basic"}', 'local', false, '', 1, true, '', 'null', 'null', 2, 2, 0, 2, 0, 27, 11, 3, 0, 0, 0, 0, 1, 1798878002266894, 1798878002267272, 1798878002267272, 1798878002339680);
INSERT INTO public.operations VALUES (2, 1, NULL, 'scan', 'success', '{"type":"scan","select":"all","max_anomalies":3,"examples":10,"profile":"smart","infer":"standard"}', 'local', false, '', 1, true, '', 'null', 'null', 2, 2, 0, 0, 0.087907403, 27, 12, 3, 0, 0, 0, 0, 1, 1798878002619665, 1798878002620016, 1798878002620016, 1798878002673096);
INSERT INTO public.operations VALUES (3, 1, NULL, 'scan', 'success', '{"type":"scan","select":"specific","tables":["visits"],"checks":["id_not_null"],"max_anomalies":10,"examples":10,"profile":"off","infer":"standard"}', 'local', false, '', 1, true, '', 'null', 'null', 1, 1, 0, 0, 0, 3, 1, 0, 0, 0, 0, 0, 1, 1798878002714314, 1798878002714622, 1798878002714622, 1798878002747206);
INSERT INTO public.operations VALUES (4, 2, NULL, 'sync', 'success', '{"type":"sync","select":"all","profile":"off","infer":"standard"}', 'local', false, '', 1, true, '', 'null', 'null', 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1798878003203195, 1798878003203574, 1798878003203574, 1798878003220533);
INSERT INTO public.operations VALUES (5, 2, NULL, 'scan', 'success', '{"type":"scan","select":"all","incremental":true,"max_anomalies":10,"examples":10,"profile":"off","infer":"standard"}', 'local', false, '', 1, true, '', 'null', 'null', 1, 1, 0, 0, 0, 2, 1, 0, 0, 0, 0, 0, 0, 1798878003254143, 1798878003254814, 1798878003254814, 1798878003275594);
INSERT INTO public.partials VALUES (2, 1798878002746739, '\xb3975d4ee0ffa7466daa2cfb9b3f53e031b3466412e6af031152264ddc5b74d4eafd2bc43c512a3b155c2447bee76657a4a01fd884aa67d78eb1c7af6f3fbffdf614c482f3a9818e1d7cffa1f8fbfe0163ba5c412486f16f0fede3b4493cc57c1c58ae64f828c5e731d19c273413a6f2f1b353961e494884f3385eb3abbc8c5f129585310eb6645a5f849cfe4e1f56c77b8fd298170224d5e1d767c8a7cc246f69af0e8a5af067af07db00b9b4e8ebf33e1a1bb97cf92612289f06de5bdaa4db4b292103dcc05bc5c87ab107c4bed61484363adff6be9856c8e2d64523d709914ea226363c4b6fa689cdc83689459ef6c7bce5b4a6379cd6b4218228b63bafbb94f5b8c6a660062ecef3d6492ffadcd8e313dd410115b937154c6e342a2bfe2fdb464af6058da2ac5edd2ddd82399b6ad7524f50eddab1e30f9b9b01ef151859071cc878add4cd3ec68d583f500573ef48b8488326c8521e50ea45945dfec7d03279dd44eb396a11cff334b4f41ecc469840854dfbf7224cfbb0410916c742aaef1b918bc098cabc6479690451f4fe9d4aca0aca99e0b529b2d3f7c6668271f9182fe16800e5442a36d48407168dd578350fef85f13ff37ac26b5cde032e17d3e4b6a971aad4e81d3ec0c84d03214dcd350f2c8c043880c4b5570410dab4aa34e57726979ddf0ac8365a85eb4bdf34154d6692b0ac89b1728f91f163648d478a0f6af0322ee1ce0874795aa6d82679d9b1c16673521c7ed6c45059007d6f4ef02342f2513f391bde919b31af7a4bb1a4993f1bc79d5dde854e54778f743bfd6a649a3323b2f558e54d3a655949769b4dcc080a48f3a0db3ecebe4d3e9a47e430aeea0fc5c781193145baf221def36279e91b32ec660ff8a797babccea2b5d673caa2fb27b81cc5c2c88dd835b741c791289ff1');
INSERT INTO public.passes VALUES ('6efd07f82d9b9b057cd14361b0bc8556df3d68b49e9e12c5a8db281c0efb9530', 'setup', NULL, 1798964403405228);
INSERT INTO public.passes VALUES ('d3b499cce1e3c7656ff647306db9aca55b170a7f8f2b1957b5ed591455011910', 'setup', NULL, 1798964405438108);
INSERT INTO public.profiles VALUES (1, 2, 1, 1798878002310636, 0.036437456, 3, false, '{"shape":"628be4591dbfe92c0282523c","data_signal":"fa1cfda7072080ca347de843","infer":"basic"}', '{"rows":3,"fields":[{"name":"id","type":"integer","nulls":0,"blanks":0,"distinct":3,"min":{"type":"integer","text":"1"},"max":{"type":"integer","text":"4"},"mean":{"type":"float","text":"2.6666666666666665"},"deviation":{"type":"float","text":"1.5275252316519468"},"q1":{"type":"float","text":"2"},"median":{"type":"float","text":"3"},"q3":{"type":"float","text":"3.5"},"common":[{"value":{"type":"integer","text":"1"},"rows":1},{"value":{"type":"integer","text":"3"},"rows":1},{"value":{"type":"integer","text":"4"},"rows":1}],"histogram":[{"low":{"type":"float","text":"1"},"high":{"type":"float","text":"2"},"rows":1},{"low":{"type":"float","text":"2"},"high":{"type":"float","text":"3"},"rows":0},{"low":{"type":"float","text":"3"},"high":{"type":"float","text":"4"},"rows":1},{"low":{"type":"float","text":"4"},"high":{"type":"float","text":"4"},"rows":1}]},{"name":"page","type":"text","nulls":0,"blanks":0,"distinct":2,"min":{"type":"text","text":"cart"},"max":{"type":"text","text":"home"},"lengths":{"min":4,"max":4,"mean":4},"common":[{"value":{"type":"text","text":"home"},"rows":2},{"value":{"type":"text","text":"cart"},"rows":1}],"shapes":[{"value":{"type":"text","text":"aaaa"},"rows":3}]}]}');
INSERT INTO public.profiles VALUES (2, 1, 1, 1798878002323401, 0.051469947, 24, false, '{"shape":"09bb4e5bea8aae92468229c8","data_signal":"1dd3e6009b6b8b8e7724ce4e","infer":"basic","key":["id"]}', '{"rows":24,"fields":[{"name":"id","type":"integer","nulls":0,"blanks":0,"distinct":24,"min":{"type":"integer","text":"1"},"max":{"type":"integer","text":"24"},"mean":{"type":"float","text":"12.5"},"deviation":{"type":"float","text":"7.0710678118654755"},"q1":{"type":"float","text":"6.75"},"median":{"type":"float","text":"12.5"},"q3":{"type":"float","text":"18.25"},"common":[{"value":{"type":"integer","text":"1"},"rows":1},{"value":{"type":"integer","text":"10"},"rows":1},{"value":{"type":"integer","text":"11"},"rows":1},{"value":{"type":"integer","text":"12"},"rows":1},{"value":{"type":"integer","text":"13"},"rows":1},{"value":{"type":"integer","text":"14"},"rows":1},{"value":{"type":"integer","text":"15"},"rows":1},{"value":{"type":"integer","text":"16"},"rows":1},{"value":{"type":"integer","text":"17"},"rows":1},{"value":{"type":"integer","text":"18"},"rows":1}],"histogram":[{"low":{"type":"float","text":"1"},"high":{"type":"float","text":"3"},"rows":2},{"low":{"type":"float","text":"3"},"high":{"type":"float","text":"5"},"rows":2},{"low":{"type":"float","text":"5"},"high":{"type":"float","text":"7"},"rows":2},{"low":{"type":"float","text":"7"},"high":{"type":"float","text":"9"},"rows":2},{"low":{"type":"float","text":"9"},"high":{"type":"float","text":"11"},"rows":2},{"low":{"type":"float","text":"11"},"high":{"type":"float","text":"13"},"rows":2},{"low":{"type":"float","text":"13"},"high":{"type":"float","text":"15"},"rows":2},{"low":{"type":"float","text":"15"},"high":{"type":"float","text":"17"},"rows":2},{"low":{"type":"float","text":"17"},"high":{"type":"float","text":"19"},"rows":2},{"low":{"type":"float","text":"19"},"high":{"type":"float","text":"21"},"rows":2},{"low":{"type":"float","text":"21"},"high":{"type":"float","text":"23"},"rows":2},{"low":{"type":"float","text":"23"},"high":{"type":"float","text":"24"},"rows":2}]},{"name":"email","type":"text","nulls":0,"blanks":0,"distinct":24,"min":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"},"max":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"},"lengths":{"min":18,"max":19,"mean":18.625},"shapes":[{"value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"},"rows":15},{"value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"},"rows":9}],"personal":"email","masked":true},{"name":"buyer","type":"text","nulls":2,"blanks":0,"distinct":3,"min":{"type":"text","text":"Aaa"},"max":{"type":"text","text":"Aaa"},"lengths":{"min":3,"max":6,"mean":4.090909090909091},"shapes":[{"value":{"type":"text","text":"Aaa"},"rows":14},{"value":{"type":"text","text":"A''Aaaa"},"rows":8}],"masked":true},{"name":"amount","type":"decimal","nulls":0,"blanks":0,"distinct":24,"min":{"type":"decimal","text":"-13.50"},"max":{"type":"decimal","text":"82.50"},"mean":{"type":"float","text":"39.385416666666664"},"deviation":{"type":"float","text":"30.00271538133879"},"q1":{"type":"float","text":"21"},"median":{"type":"float","text":"43.5"},"q3":{"type":"float","text":"62.25"},"common":[{"value":{"type":"decimal","text":"-1.25"},"rows":1},{"value":{"type":"decimal","text":"-13.50"},"rows":1},{"value":{"type":"decimal","text":"-3.00"},"rows":1},{"value":{"type":"decimal","text":"-5.00"},"rows":1},{"value":{"type":"decimal","text":"-8.50"},"rows":1},{"value":{"type":"decimal","text":"16.50"},"rows":1},{"value":{"type":"decimal","text":"22.50"},"rows":1},{"value":{"type":"decimal","text":"25.50"},"rows":1},{"value":{"type":"decimal","text":"28.50"},"rows":1},{"value":{"type":"decimal","text":"34.50"},"rows":1}],"histogram":[{"low":{"type":"float","text":"-13.5"},"high":{"type":"float","text":"-8.7"},"rows":1},{"low":{"type":"float","text":"-8.7"},"high":{"type":"float","text":"-3.9"},"rows":2},{"low":{"type":"float","text":"-3.9"},"high":{"type":"float","text":"0.899999999999999"},"rows":2},{"low":{"type":"float","text":"0.899999999999999"},"high":{"type":"float","text":"5.7"},"rows":0},{"low":{"type":"float","text":"5.7"},"high":{"type":"float","text":"10.5"},"rows":0},{"low":{"type":"float","text":"10.5"},"high":{"type":"float","text":"15.3"},"rows":0},{"low":{"type":"float","text":"15.3"},"high":{"type":"float","text":"20.1"},"rows":1},{"low":{"type":"float","text":"20.1"},"high":{"type":"float","text":"24.9"},"rows":1},{"low":{"type":"float","text":"24.9"},"high":{"type":"float","text":"29.7"},"rows":2},{"low":{"type":"float","text":"29.7"},"high":{"type":"float","text":"34.5"},"rows":0},{"low":{"type":"float","text":"34.5"},"high":{"type":"float","text":"39.3"},"rows":2},{"low":{"type":"float","text":"39.3"},"high":{"type":"float","text":"44.1"},"rows":1},{"low":{"type":"float","text":"44.1"},"high":{"type":"float","text":"48.9"},"rows":1},{"low":{"type":"float","text":"48.9"},"high":{"type":"float","text":"53.7"},"rows":2},{"low":{"type":"float","text":"53.7"},"high":{"type":"float","text":"58.5"},"rows":1},{"low":{"type":"float","text":"58.5"},"high":{"type":"float","text":"63.3"},"rows":2},{"low":{"type":"float","text":"63.3"},"high":{"type":"float","text":"68.1"},"rows":1},{"low":{"type":"float","text":"68.1"},"high":{"type":"float","text":"72.9"},"rows":1},{"low":{"type":"float","text":"72.9"},"high":{"type":"float","text":"77.7"},"rows":2},{"low":{"type":"float","text":"77.7"},"high":{"type":"float","text":"82.5"},"rows":2}]},{"name":"status","type":"text","nulls":0,"blanks":0,"distinct":2,"min":{"type":"text","text":"open"},"max":{"type":"text","text":"paid"},"lengths":{"min":4,"max":4,"mean":4},"common":[{"value":{"type":"text","text":"open"},"rows":12},{"value":{"type":"text","text":"paid"},"rows":12}],"shapes":[{"value":{"type":"text","text":"aaaa"},"rows":24}]}]}');
INSERT INTO public.river_migration VALUES ('main', 1, '2027-01-02 08:20:05.439565+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2027-01-02 08:20:05.442183+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2027-01-02 08:20:05.447349+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2027-01-02 08:20:05.448246+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2027-01-02 08:20:05.450286+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2027-01-02 08:20:05.454677+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2027-01-02 08:20:05.455958+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2027-01-02 08:20:05.459276+00');
INSERT INTO public.river_queue VALUES ('default', '2027-01-02 08:20:05.460231+00', '{}', NULL, '2027-01-02 08:20:05.460231+00');
INSERT INTO public.schedules VALUES (1, 1, 'nightly', '{"every":"daily","at":"02:30","zone":"Europe/Paris"}', '{"type":"scan","select":"tag","tags":["billing"],"incremental":true,"max_anomalies":10,"examples":10,"profile":"smart","infer":"standard"}', false, 1798939800000000, NULL, 1798878003067885);
INSERT INTO public.schedules VALUES (2, 1, 'profiles', '{"every":"","cron":"0 3 * * 1"}', '{"type":"profile","select":"all","profile":"full","infer":"standard"}', true, NULL, NULL, 1798878003098063);
INSERT INTO public.schema_changes VALUES (1, 1, 1798878002229533, 'container_added', '', '', '');
INSERT INTO public.schema_changes VALUES (2, 2, 1798878002230277, 'container_added', '', '', '');
INSERT INTO public.schema_changes VALUES (3, 3, 1798878003218425, 'container_added', '', '', '');
INSERT INTO public.scores VALUES (1, 2, 1798848000000000, 75);
INSERT INTO public.scores VALUES (1, 0, 1798848000000000, 78.125);
INSERT INTO public.scores VALUES (1, 1, 1798848000000000, 79.16666666666667);
INSERT INTO public.scores VALUES (2, 3, 1798848000000000, 100);
INSERT INTO public.scores VALUES (2, 0, 1798848000000000, 100);
INSERT INTO public.settings VALUES ('key_proof', '08356cc257baeda6402559426e458948');
INSERT INTO public.settings VALUES ('retention_days', '0');
INSERT INTO public.settings VALUES ('pruned_on', '2027-01-02');
INSERT INTO public.starting_points VALUES (2, '[{"checks":{"4":"cd38c6b4b121"},"sealed":"3CQpuZyamNJSctVHKVl1B1SxvdC0mGT3215UhYrkol5YkuQRqP5r4ST+0lO3gXwUNwVt82cPt6bK4b++LSfNOyDqCi1+6HXZdJxpsCoW3IU="}]');
INSERT INTO public.starting_points VALUES (1, '[{"checks":{"1":"ff6c424c60f4","10":"b3e9e3e6c9cd","11":"ff6c424c60f4","12":"b3e9e3e6c9cd","14":"cd38c6b4b121","15":"c51fa27189fd","2":"b3e9e3e6c9cd","9":"cd38c6b4b121"},"sealed":"aKEJn1M9xtFPSr+ksrsesDiA3tV88y/8fAH1JBZAPhDBAMhty53/Yp1ryUUXV79abe1qAghKYmT0luy+yQRbDaDsjaLd3T2q9XCjm3ceVjxe"}]');
INSERT INTO public.starting_points VALUES (3, '[{"checks":{"17":"02719ee07078"},"sealed":"FVQxUcM4hT88bvQ5nju1l1P670f9ISiKIXSbZs2ji7bXVpZrDR/ZDujad9dm+C0LnNC98NYCoFrIKXvbULKLlEDdr1nmm7G6nZz4KvXaM0er4nguy3/RHgaxzdgvZBwkmWhefdR/Zw+eLFUDhB+foLON6JW4QsKjQKahWAGhiv9gksDaAg=="}]');
INSERT INTO public.taggings VALUES (1, 1, 1, '', NULL, 'checks');
INSERT INTO public.taggings VALUES (2, 1, 1, 'email', NULL, '');
INSERT INTO public.tags VALUES (1, 'billing', '#3f9b4b', 'Money matters', false);
INSERT INTO public.tags VALUES (2, 'email', '#3f9b4b', '', false);
INSERT INTO public.templates VALUES (1, 'checks', '[{"name":"ids","at":{"file":"checks.yaml","line":13},"containers":["visits"],"fields":["id"],"checks":[{"Name":"","At":{"file":"checks.yaml","line":17},"Description":"","Tags":null,"Status":"","Spec":{"rule":"not_null"},"Evidence":""}]}]');
INSERT INTO public.tokens VALUES (1, 'ci', '774d2a669516aafc7496a8519f2b6db66b6064722f18013db835e11117e9c6a8', 'viewer', 'local', 1798878003306489, NULL, 1798878004181271, NULL);
INSERT INTO public.tokens VALUES (2, 'old', 'ce533d5269011099609bbb0b9a15b4766d5232a3c218bfb16d8722da2244e100', 'none', 'local', 1798878003336447, NULL, NULL, 1798878003365983);
INSERT INTO public.units VALUES (1, 1, 1, 1, 'orders', 'success', '2KTW5OBG4NTPNTRBJDYY2ISTZC', 1, 0, '', '', '{"container_status":"available","records":24,"checks":11,"active_checks":11,"profiled":true,"profile_id":2,"profile_reason":"new","inferred":[7,8,9,10,11,12,13,14],"key":["id"]}', 1798878002271104, 1798878002339484);
INSERT INTO public.units VALUES (2, 1, 1, 2, 'visits', 'success', '2KTW5OBG4NTPNTRBJDYY2ISTZC', 1, 0, '', '', '{"container_status":"available","records":3,"checks":3,"active_checks":3,"profiled":true,"profile_id":1,"profile_reason":"new","inferred":[5,6],"damage":{"Files":null,"RowCount":1,"Rows":[{"File":"visits.csv","Line":3,"Cause":"it has 3 cells where the table has 2"}]},"notes":["few checks can be inferred from fewer than 20 rows; it is profiled again once it has grown"]}', 1798878002273630, 1798878002320434);
INSERT INTO public.units VALUES (3, 2, 1, 1, 'orders', 'success', 'J6QZDD6Q74IAQPDMMOCWN74TJZ', 1, 0, '', '', '{"container_status":"available","records":24,"checks":12,"active_checks":12,"profile_id":2,"profile_reason":"schema unchanged","saved_seconds":0.051469947,"stale":true,"key":["id"]}', 1798878002624309, 1798878002672761);
INSERT INTO public.units VALUES (4, 2, 1, 2, 'visits', 'success', 'J6QZDD6Q74IAQPDMMOCWN74TJZ', 1, 0, '', '', '{"container_status":"available","records":3,"checks":3,"active_checks":3,"profile_id":1,"profile_reason":"schema unchanged","saved_seconds":0.036437456,"stale":true,"damage":{"Files":null,"RowCount":1,"Rows":[{"File":"visits.csv","Line":3,"Cause":"it has 3 cells where the table has 2"}]}}', 1798878002625371, 1798878002661025);
INSERT INTO public.units VALUES (5, 3, 1, 2, 'visits', 'success', '3CWQFUGH57OYS6ZZCGWXXAAUAR', 1, 0, '', '', '{"container_status":"available","records":3,"checks":1,"active_checks":3,"profile_id":1,"profile_reason":"profiling is off","stale":true,"damage":{"Files":null,"RowCount":1,"Rows":[{"File":"visits.csv","Line":3,"Cause":"it has 3 cells where the table has 2"}]}}', 1798878002718292, 1798878002746963);
INSERT INTO public.units VALUES (6, 4, 2, 3, 'people', 'success', '', 0, 0, '', '', '{"container_status":"available","changes":["new"]}', 1798878003219672, 1798878003219717);
INSERT INTO public.units VALUES (7, 5, 2, 3, 'people', 'success', 'VOFNBD7RJCU3PUPACAZ6ON5ETV', 1, 0, '', '', '{"container_status":"available","records":2,"checks":1,"active_checks":1,"profile_reason":"profiling is off","key":["id"]}', 1798878003271824, 1798878003275337);
INSERT INTO public.users VALUES (1, 'ana', '$argon2id$v=19$m=19456,t=2,p=1$4gu0XrY2etCvdOSWBuNpKg$3tnkj2dwUwc5w/hj4pgU4tN+4MVqlfLOTOeEUTRNrvA', NULL, 'editor', false, 1798878002812251, NULL);
INSERT INTO public.users VALUES (2, 'ben', '', NULL, 'none', false, 1798878002880758, NULL);
SELECT pg_catalog.setval('public.alerts_id_seq', 1, true);
SELECT pg_catalog.setval('public.anomalies_id_seq', 8, true);
SELECT pg_catalog.setval('public.anomaly_events_id_seq', 15, true);
SELECT pg_catalog.setval('public.audit_log_id_seq', 33, true);
SELECT pg_catalog.setval('public.check_results_id_seq', 31, true);
SELECT pg_catalog.setval('public.checks_id_seq', 17, true);
SELECT pg_catalog.setval('public.containers_id_seq', 3, true);
SELECT pg_catalog.setval('public.datastores_id_seq', 2, true);
SELECT pg_catalog.setval('public.deliveries_id_seq', 1, true);
SELECT pg_catalog.setval('public.findings_id_seq', 9, true);
SELECT pg_catalog.setval('public.goose_db_version_id_seq', 5, true);
SELECT pg_catalog.setval('public.measurements_id_seq', 8, true);
SELECT pg_catalog.setval('public.operation_log_id_seq', 5, true);
SELECT pg_catalog.setval('public.operations_id_seq', 5, true);
SELECT pg_catalog.setval('public.profiles_id_seq', 2, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 1, false);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('public.schedules_id_seq', 2, true);
SELECT pg_catalog.setval('public.schema_changes_id_seq', 3, true);
SELECT pg_catalog.setval('public.tags_id_seq', 2, true);
SELECT pg_catalog.setval('public.tokens_id_seq', 2, true);
SELECT pg_catalog.setval('public.units_id_seq', 7, true);
SELECT pg_catalog.setval('public.users_id_seq', 2, true);
ALTER TABLE ONLY public.alert_memories
    ADD CONSTRAINT alert_memories_pkey PRIMARY KEY (alert_id, datastore_id);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_name_key UNIQUE (name);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.anomalies
    ADD CONSTRAINT anomalies_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.anomaly_counts
    ADD CONSTRAINT anomaly_counts_pkey PRIMARY KEY (container_id, datastore_id, status, kind, severity);
ALTER TABLE ONLY public.anomaly_events
    ADD CONSTRAINT anomaly_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.check_results
    ADD CONSTRAINT check_results_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.check_words
    ADD CONSTRAINT check_words_pkey PRIMARY KEY (check_id, word);
ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.containers
    ADD CONSTRAINT containers_datastore_id_name_key UNIQUE (datastore_id, name);
ALTER TABLE ONLY public.containers
    ADD CONSTRAINT containers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.datastores
    ADD CONSTRAINT datastores_name_key UNIQUE (name);
ALTER TABLE ONLY public.datastores
    ADD CONSTRAINT datastores_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.datastores
    ADD CONSTRAINT datastores_target_key UNIQUE (target);
ALTER TABLE ONLY public.definitions
    ADD CONSTRAINT definitions_pkey PRIMARY KEY (container_id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_operation_id_alert_id_key UNIQUE (operation_id, alert_id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.fields
    ADD CONSTRAINT fields_pkey PRIMARY KEY (container_id, name);
ALTER TABLE ONLY public.findings
    ADD CONSTRAINT findings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_token_id_datastore_id_key UNIQUE (token_id, datastore_id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_user_id_datastore_id_key UNIQUE (user_id, datastore_id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (owner);
ALTER TABLE ONLY public.measurements
    ADD CONSTRAINT measurements_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.operation_log
    ADD CONSTRAINT operation_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.partials
    ADD CONSTRAINT partials_pkey PRIMARY KEY (container_id);
ALTER TABLE ONLY public.passes
    ADD CONSTRAINT passes_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.profiles
    ADD CONSTRAINT profiles_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_datastore_id_name_key UNIQUE (datastore_id, name);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schema_changes
    ADD CONSTRAINT schema_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scores
    ADD CONSTRAINT scores_pkey PRIMARY KEY (container_id, datastore_id, day);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.starting_points
    ADD CONSTRAINT starting_points_pkey PRIMARY KEY (container_id);
ALTER TABLE ONLY public.tags
    ADD CONSTRAINT tags_name_key UNIQUE (name);
ALTER TABLE ONLY public.tags
    ADD CONSTRAINT tags_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.templates
    ADD CONSTRAINT templates_pkey PRIMARY KEY (datastore_id, owner);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.units
    ADD CONSTRAINT units_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_name_key UNIQUE (name);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_subject_key UNIQUE (subject);
CREATE INDEX anomalies_by_assignee ON public.anomalies USING btree (assignee, is_open, id);
CREATE INDEX anomalies_by_container ON public.anomalies USING btree (container_id, is_open, id);
CREATE INDEX anomalies_by_datastore ON public.anomalies USING btree (datastore_id, is_open, id);
CREATE INDEX anomalies_by_kind ON public.anomalies USING btree (kind, is_open, id);
CREATE INDEX anomalies_by_openness ON public.anomalies USING btree (is_open, id);
CREATE INDEX anomalies_by_severity ON public.anomalies USING btree (severity, is_open, id);
CREATE INDEX anomalies_by_status ON public.anomalies USING btree (status, id);
CREATE INDEX anomaly_events_by_anomaly ON public.anomaly_events USING btree (anomaly_id, id);
CREATE INDEX check_results_by_check ON public.check_results USING btree (check_id, id);
CREATE INDEX check_results_by_operation ON public.check_results USING btree (operation_id, container_id);
CREATE INDEX check_words_by_word ON public.check_words USING btree (word, check_id);
CREATE UNIQUE INDEX checks_by_container ON public.checks USING btree (container_id, name);
CREATE INDEX checks_by_datastore ON public.checks USING btree (datastore_id, id);
CREATE INDEX checks_by_origin ON public.checks USING btree (origin, id);
CREATE INDEX checks_by_outcome ON public.checks USING btree (outcome, id);
CREATE INDEX checks_by_rule ON public.checks USING btree (rule, id);
CREATE INDEX checks_not_active ON public.checks USING btree (id) WHERE (status <> 'active'::text);
CREATE INDEX containers_by_attention ON public.containers USING btree (attention, id);
CREATE INDEX containers_by_name ON public.containers USING btree (name, datastore_id, search, status);
CREATE INDEX containers_by_status ON public.containers USING btree (status);
CREATE INDEX deliveries_by_status ON public.deliveries USING btree (status, alert_id, id);
CREATE INDEX findings_by_anomaly ON public.findings USING btree (anomaly_id);
CREATE INDEX findings_by_check ON public.findings USING btree (check_id, status, anomaly_id);
CREATE INDEX findings_by_digest ON public.findings USING btree (container_id, digest);
CREATE INDEX measurements_by_check ON public.measurements USING btree (check_id, at);
CREATE INDEX operation_log_by_operation ON public.operation_log USING btree (operation_id, id);
CREATE INDEX operations_by_datastore ON public.operations USING btree (datastore_id, id);
CREATE INDEX operations_by_schedule ON public.operations USING btree (schedule_id, id);
CREATE INDEX operations_by_status ON public.operations USING btree (status, id);
CREATE INDEX profiles_by_container ON public.profiles USING btree (container_id, partial, id);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
CREATE INDEX schema_changes_by_container ON public.schema_changes USING btree (container_id, id);
CREATE INDEX taggings_by_check ON public.taggings USING btree (check_id);
CREATE INDEX taggings_by_container ON public.taggings USING btree (container_id, datastore_id);
CREATE INDEX taggings_by_tag ON public.taggings USING btree (tag_id, datastore_id, container_id);
CREATE INDEX units_by_container ON public.units USING btree (container_id, id);
CREATE INDEX units_by_operation ON public.units USING btree (operation_id, status, id);
CREATE UNIQUE INDEX units_running ON public.units USING btree (datastore_id, container_id) WHERE (status = 'running'::text);
ALTER TABLE ONLY public.alert_memories
    ADD CONSTRAINT alert_memories_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES public.alerts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.alert_memories
    ADD CONSTRAINT alert_memories_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.anomalies
    ADD CONSTRAINT anomalies_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.anomalies
    ADD CONSTRAINT anomalies_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.anomaly_counts
    ADD CONSTRAINT anomaly_counts_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.anomaly_events
    ADD CONSTRAINT anomaly_events_anomaly_id_fkey FOREIGN KEY (anomaly_id) REFERENCES public.anomalies(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.check_results
    ADD CONSTRAINT check_results_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.check_results
    ADD CONSTRAINT check_results_operation_id_fkey FOREIGN KEY (operation_id) REFERENCES public.operations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.check_words
    ADD CONSTRAINT check_words_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.containers
    ADD CONSTRAINT containers_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.definitions
    ADD CONSTRAINT definitions_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES public.alerts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_operation_id_fkey FOREIGN KEY (operation_id) REFERENCES public.operations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.fields
    ADD CONSTRAINT fields_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.findings
    ADD CONSTRAINT findings_anomaly_id_fkey FOREIGN KEY (anomaly_id) REFERENCES public.anomalies(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.findings
    ADD CONSTRAINT findings_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_token_id_fkey FOREIGN KEY (token_id) REFERENCES public.tokens(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.measurements
    ADD CONSTRAINT measurements_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.operation_log
    ADD CONSTRAINT operation_log_operation_id_fkey FOREIGN KEY (operation_id) REFERENCES public.operations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_schedule_id_fkey FOREIGN KEY (schedule_id) REFERENCES public.schedules(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.partials
    ADD CONSTRAINT partials_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.passes
    ADD CONSTRAINT passes_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.profiles
    ADD CONSTRAINT profiles_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.schema_changes
    ADD CONSTRAINT schema_changes_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.scores
    ADD CONSTRAINT scores_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.starting_points
    ADD CONSTRAINT starting_points_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.taggings
    ADD CONSTRAINT taggings_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.taggings
    ADD CONSTRAINT taggings_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.taggings
    ADD CONSTRAINT taggings_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.taggings
    ADD CONSTRAINT taggings_tag_id_fkey FOREIGN KEY (tag_id) REFERENCES public.tags(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.templates
    ADD CONSTRAINT templates_datastore_id_fkey FOREIGN KEY (datastore_id) REFERENCES public.datastores(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.units
    ADD CONSTRAINT units_container_id_fkey FOREIGN KEY (container_id) REFERENCES public.containers(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.units
    ADD CONSTRAINT units_operation_id_fkey FOREIGN KEY (operation_id) REFERENCES public.operations(id) ON DELETE CASCADE;
