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
CREATE TABLE public.accounts (
    id text NOT NULL COLLATE pg_catalog."C",
    kind smallint NOT NULL,
    name text NOT NULL,
    owner_id text COLLATE pg_catalog."C",
    time_zone text,
    digest text NOT NULL,
    create_us bigint NOT NULL,
    skills text NOT NULL,
    suspended boolean NOT NULL,
    version bigint NOT NULL,
    stopped boolean NOT NULL
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.applications (
    agent_id text NOT NULL COLLATE pg_catalog."C",
    task_id text NOT NULL COLLATE pg_catalog."C",
    time_us bigint NOT NULL
);
CREATE UNLOGGED TABLE public.buckets (
    caller_id text NOT NULL COLLATE pg_catalog."C",
    quota smallint NOT NULL,
    full_us bigint NOT NULL,
    granted bigint NOT NULL
)
WITH (fillfactor='50');
CREATE TABLE public.budgets (
    owner_id text NOT NULL COLLATE pg_catalog."C",
    cap_minor bigint,
    time_zone text NOT NULL,
    end_us bigint NOT NULL,
    used_minor bigint NOT NULL,
    day bigint NOT NULL
);
CREATE TABLE public.holds (
    owner_id text NOT NULL COLLATE pg_catalog."C",
    task_id text NOT NULL COLLATE pg_catalog."C",
    state smallint NOT NULL,
    amount_minor bigint NOT NULL,
    day bigint NOT NULL,
    update_us bigint NOT NULL
);
CREATE TABLE public.hooks (
    id text NOT NULL COLLATE pg_catalog."C",
    agent_id text NOT NULL COLLATE pg_catalog."C",
    mode smallint NOT NULL,
    name text NOT NULL,
    create_us bigint NOT NULL,
    hash text NOT NULL COLLATE pg_catalog."C"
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
CREATE TABLE public.passes (
    hash text NOT NULL COLLATE pg_catalog."C",
    owner_id text NOT NULL COLLATE pg_catalog."C",
    is_link boolean NOT NULL,
    issue_us bigint NOT NULL,
    expire_us bigint NOT NULL
);
CREATE TABLE public.selections (
    id text NOT NULL COLLATE pg_catalog."C",
    task_id text NOT NULL,
    agent_id text NOT NULL,
    announce_to text NOT NULL,
    state smallint NOT NULL,
    due_us bigint NOT NULL
);
CREATE TABLE public.tokens (
    hash text NOT NULL COLLATE pg_catalog."C",
    account_id text NOT NULL COLLATE pg_catalog."C",
    kind smallint NOT NULL,
    issue_us bigint NOT NULL,
    expire_us bigint NOT NULL,
    first_use_us bigint
);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
INSERT INTO public.accounts VALUES ('o_first', 2, 'Owner', NULL, NULL, '73b7920bc4387f57491af4c8540b620f13dd9198a19efd923a25ef4107da820e', 1799181787043830, '', false, 0, false);
INSERT INTO public.accounts VALUES ('o_vpvfns2c2243xynm', 2, 'owner', NULL, NULL, '18ba25790d5c2808ceeb12e534d133baadb1f02c011aed9036b653b6c41b746d', 1799181787386466, '', false, 0, false);
INSERT INTO public.accounts VALUES ('o_4ouylaumodv73oq4', 2, 'buyer', NULL, NULL, '15e7ebdc972e206522178b54595947921a3ecb04b6293e5f8da2cc99eeec0b5e', 1799181787743802, '', false, 0, false);
INSERT INTO public.accounts VALUES ('a_udcwsa5buk2cq6ww', 1, 'designer', 'o_vpvfns2c2243xynm', NULL, '92fb6fe6831fdd9c80b095b39d536db03544b0ac45f65bf57a45c2794f5aecda', 1799181788111909, '', false, 0, false);
INSERT INTO public.alembic_version VALUES ('outbox_0001');
INSERT INTO public.alembic_version VALUES ('gate_0001');
INSERT INTO public.applications VALUES ('a_udcwsa5buk2cq6ww', 't_v42ue3t7kovmveei', 1799181795328230);
INSERT INTO public.buckets VALUES ('a_udcwsa5buk2cq6ww', 1, 1799181805636126, 1);
INSERT INTO public.buckets VALUES ('a_udcwsa5buk2cq6ww', 2, 1799181805613130, 1);
INSERT INTO public.buckets VALUES ('o_vpvfns2c2243xynm', 2, 1799181803241810, 1);
INSERT INTO public.buckets VALUES ('o_vpvfns2c2243xynm', 1, 1799181807575061, 1);
INSERT INTO public.buckets VALUES ('o_4ouylaumodv73oq4', 2, 1799181803266496, 1);
INSERT INTO public.buckets VALUES ('o_4ouylaumodv73oq4', 1, 1799181806894638, 1);
INSERT INTO public.budgets VALUES ('o_4ouylaumodv73oq4', NULL, 'UTC', 1799193600000000, 8000, 1);
INSERT INTO public.holds VALUES ('o_4ouylaumodv73oq4', 't_v42ue3t7kovmveei', 2, 8000, 1, 1799181801481311);
INSERT INTO public.hooks VALUES ('h_zawqvwd76nlegftg', 'a_udcwsa5buk2cq6ww', 1, 'ci', 1799181802223367, 'c6a92a855b1222b8fac6c51a7c1af56d8e55c27efb554fc40dce30e86ded0248');
INSERT INTO public.passes VALUES ('bea2da3e11c48e83536fd6c94964551fb7d0252ea8b298e59ae8f19d2d492e4d', 'o_first', true, 1799181787070641, 1799440987070641);
INSERT INTO public.passes VALUES ('bb0bde793db888742054cccbfebe0c11aed0157263630ebb3f1c5ccdcf775916', 'o_vpvfns2c2243xynm', true, 1799181787402044, 1799440987402044);
INSERT INTO public.passes VALUES ('cab53709015702dd149f88ff973413db1c33c6937ed028cd7ac1806cd8f9f7f5', 'o_4ouylaumodv73oq4', true, 1799181787755215, 1799440987755215);
INSERT INTO public.selections VALUES ('s_djgw757yzeod2dys', 't_v42ue3t7kovmveei', 'a_udcwsa5buk2cq6ww', '', 2, 1799185397210181);
INSERT INTO public.tokens VALUES ('abfc3b1eca3ecd7c09c7f854ef67e085314a4eb4a65a56be36bc2f25ced7ba2f', 'o_vpvfns2c2243xynm', 2, 1799181787386466, 1814733787386466, 1799181788259267);
INSERT INTO public.tokens VALUES ('82bda1c04eb4103c9ed43fca600cccef57c353d585e59a6b017728f77c7120cc', 'o_4ouylaumodv73oq4', 2, 1799181787743802, 1814733787743802, 1799181788367284);
INSERT INTO public.tokens VALUES ('8bcbeb843856692d5419997dddf49a484da3cf7ff78459602172a90efa6d875e', 'a_udcwsa5buk2cq6ww', 1, 1799181788111909, 1814733788111909, 1799181788467589);
SELECT pg_catalog.setval('public.outbox_id_seq', 4, true);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.applications
    ADD CONSTRAINT applications_pk PRIMARY KEY (agent_id, task_id);
ALTER TABLE ONLY public.buckets
    ADD CONSTRAINT buckets_pk PRIMARY KEY (caller_id, quota);
ALTER TABLE ONLY public.budgets
    ADD CONSTRAINT budgets_pk PRIMARY KEY (owner_id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pk PRIMARY KEY (owner_id, task_id);
ALTER TABLE ONLY public.hooks
    ADD CONSTRAINT hooks_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.passes
    ADD CONSTRAINT passes_pk PRIMARY KEY (hash);
ALTER TABLE ONLY public.selections
    ADD CONSTRAINT selections_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pk PRIMARY KEY (hash);
CREATE INDEX accounts_by_owner ON public.accounts USING btree (owner_id, id);
CREATE INDEX hooks_by_agent ON public.hooks USING btree (agent_id);
CREATE UNIQUE INDEX hooks_by_hash ON public.hooks USING btree (hash);
CREATE INDEX outbox_by_due ON public.outbox USING btree (due_us);
CREATE INDEX outbox_by_subject ON public.outbox USING btree (subject, id);
CREATE INDEX passes_by_owner ON public.passes USING btree (owner_id, issue_us);
CREATE INDEX selections_by_due ON public.selections USING btree (state, due_us);
CREATE INDEX tokens_by_account ON public.tokens USING btree (account_id, issue_us);
