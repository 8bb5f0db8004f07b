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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.agents (
    id text NOT NULL COLLATE pg_catalog."C",
    owner_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    due_us bigint,
    down_us bigint,
    version bigint NOT NULL,
    changes bigint NOT NULL,
    interval_us bigint,
    active_us bigint,
    quiet_us bigint NOT NULL,
    busy_us bigint NOT NULL,
    silent_us bigint,
    return_us bigint,
    urgent boolean NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.changes (
    subject text NOT NULL COLLATE pg_catalog."C",
    slot integer NOT NULL,
    number bigint NOT NULL,
    time_us bigint NOT NULL,
    up boolean
);
CREATE TABLE public.checks (
    id text NOT NULL COLLATE pg_catalog."C",
    owner_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    due_us bigint,
    down_us bigint,
    version bigint NOT NULL,
    changes bigint NOT NULL,
    creator_id text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL,
    ping_uuid text NOT NULL COLLATE pg_catalog."C",
    period_us bigint,
    cron text,
    time_zone text,
    grace_us bigint NOT NULL,
    from_us bigint,
    ping_us bigint,
    start_us bigint,
    run_id text NOT NULL,
    pings bigint NOT NULL,
    full_us bigint NOT NULL
);
CREATE TABLE public.outages (
    end_us bigint NOT NULL,
    start_us bigint NOT NULL
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    payload text NOT NULL,
    create_us bigint NOT NULL,
    due_us bigint,
    attempts integer NOT NULL,
    last_error text,
    traceparent text
);
CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;
CREATE TABLE public.pings (
    check_id text NOT NULL COLLATE pg_catalog."C",
    slot integer NOT NULL,
    number bigint NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.witnessed (
    id integer NOT NULL,
    through_us bigint NOT NULL,
    shedding_us bigint NOT NULL
);
CREATE TABLE public.workloads (
    id text NOT NULL COLLATE pg_catalog."C",
    owner_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    due_us bigint,
    down_us bigint,
    version bigint NOT NULL,
    changes bigint NOT NULL,
    report text NOT NULL,
    patience_us bigint NOT NULL
);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
INSERT INTO public.agents VALUES ('a_udcwsa5buk2cq6ww', 'o_vpvfns2c2243xynm', 'designer', 1799183602118552, NULL, 0, 1, 900000000, 1799181802720744, 1799181803114744, 0, NULL, NULL, false);
INSERT INTO public.alembic_version VALUES ('outbox_0001');
INSERT INTO public.alembic_version VALUES ('witness_0001');
INSERT INTO public.changes VALUES ('agent/a_udcwsa5buk2cq6ww', 1, 1, 1799181788689068, true);
INSERT INTO public.changes VALUES ('check/c_vafu76tdiiint3i3', 1, 1, 1799181802330780, true);
INSERT INTO public.checks VALUES ('c_vafu76tdiiint3i3', 'o_vpvfns2c2243xynm', 'backup', 1799271802330780, NULL, 0, 1, 'a_udcwsa5buk2cq6ww', '569523fff2eb36714974aedfee72aac7339770f36f838422c2506044390caaf9', 'e907d19f-fccb-43f0-976c-5c019578bc86', 86400000000, NULL, NULL, 3600000000, 1799181802330780, NULL, NULL, '', 0, 0);
INSERT INTO public.outages VALUES (1799181787031414, 1799181786824258);
INSERT INTO public.witnessed VALUES (1, 1799181803114744, 0);
INSERT INTO public.workloads VALUES ('a_udcwsa5buk2cq6ww', 'o_vpvfns2c2243xynm', 'designer', 1799192602000000, NULL, 0, 0, 'CAISBgjqq/XZBjoGCOWr9dkG', 10800000000);
SELECT pg_catalog.setval('public.outbox_id_seq', 1, false);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pk PRIMARY KEY (subject, slot);
ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.outages
    ADD CONSTRAINT outages_pk PRIMARY KEY (end_us);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.pings
    ADD CONSTRAINT pings_pk PRIMARY KEY (check_id, slot);
ALTER TABLE ONLY public.witnessed
    ADD CONSTRAINT witnessed_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.workloads
    ADD CONSTRAINT workloads_pk PRIMARY KEY (id);
CREATE INDEX agents_by_due ON public.agents USING btree (due_us);
CREATE INDEX checks_by_due ON public.checks USING btree (due_us);
CREATE INDEX checks_by_owner ON public.checks USING btree (owner_id, id);
CREATE UNIQUE INDEX checks_by_uuid ON public.checks USING btree (ping_uuid);
CREATE INDEX outbox_by_due ON public.outbox USING btree (due_us);
CREATE INDEX outbox_by_subject ON public.outbox USING btree (subject, id);
CREATE INDEX workloads_by_due ON public.workloads USING btree (due_us);
