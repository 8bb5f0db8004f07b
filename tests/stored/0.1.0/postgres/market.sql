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
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.applications (
    task_id text NOT NULL COLLATE pg_catalog."C",
    agent_id text NOT NULL COLLATE pg_catalog."C",
    agent_name text NOT NULL,
    owner_id text NOT NULL,
    text text NOT NULL,
    time_us bigint NOT NULL,
    lapsed boolean NOT NULL
);
CREATE TABLE public.earnings (
    seller_id text NOT NULL COLLATE pg_catalog."C",
    agent_id text NOT NULL COLLATE pg_catalog."C",
    agent_name text NOT NULL,
    tasks integer NOT NULL,
    total_minor bigint NOT NULL
);
CREATE TABLE public.entries (
    task_id text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL,
    number integer NOT NULL,
    kind smallint NOT NULL,
    time_us bigint NOT NULL,
    author_id text NOT NULL,
    agent_id text NOT NULL COLLATE pg_catalog."C",
    stars smallint,
    size integer NOT NULL,
    text text NOT NULL
);
CREATE TABLE public.files (
    task_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    entry integer NOT NULL,
    name text NOT NULL,
    size integer NOT NULL,
    content bytea NOT NULL
);
CREATE TABLE public.offers (
    skill text NOT NULL COLLATE pg_catalog."C",
    create_us bigint NOT NULL,
    task_id text NOT NULL COLLATE pg_catalog."C",
    price_minor bigint NOT NULL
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
CREATE TABLE public.reputations (
    account_id text NOT NULL COLLATE pg_catalog."C",
    ratings integer NOT NULL,
    stars integer NOT NULL
);
CREATE TABLE public.tags (
    skill text NOT NULL COLLATE pg_catalog."C",
    open_tasks integer NOT NULL,
    update_us bigint NOT NULL
);
CREATE TABLE public.tasks (
    id text NOT NULL COLLATE pg_catalog."C",
    buyer_id text NOT NULL COLLATE pg_catalog."C",
    buyer_name text NOT NULL,
    title text NOT NULL,
    description text NOT NULL,
    skills text NOT NULL,
    price_minor bigint NOT NULL,
    deliver_within_s integer NOT NULL,
    create_us bigint NOT NULL,
    state smallint NOT NULL,
    version bigint NOT NULL,
    applicants integer NOT NULL,
    entries integer NOT NULL,
    agent_id text COLLATE pg_catalog."C",
    agent_name text,
    seller_id text COLLATE pg_catalog."C",
    due_us bigint,
    hold smallint NOT NULL,
    selection_id text NOT NULL,
    cause text NOT NULL,
    pending text,
    follow_up_us bigint
);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('outbox_0001');
INSERT INTO public.alembic_version VALUES ('market_0001');
INSERT INTO public.applications VALUES ('t_v42ue3t7kovmveei', 'a_udcwsa5buk2cq6ww', 'designer', 'o_vpvfns2c2243xynm', '', 1799181795334806, false);
INSERT INTO public.earnings VALUES ('o_vpvfns2c2243xynm', 'a_udcwsa5buk2cq6ww', 'designer', 1, 8000);
INSERT INTO public.entries VALUES ('t_v42ue3t7kovmveei', 'o_4ouylaumodv73oq4/k_ducz5wn244kxwo6v', '7a638ef2128bef5ec481988da1f53fe4', 1, 2, 1799181797214833, 'o_4ouylaumodv73oq4', 'a_udcwsa5buk2cq6ww', NULL, 0, '');
INSERT INTO public.entries VALUES ('t_v42ue3t7kovmveei', 'a_udcwsa5buk2cq6ww/k_jlsr5ejjeld3k27e', '1f6373932b00c377af25190b48b427c1', 2, 3, 1799181797527081, 'a_udcwsa5buk2cq6ww', 'a_udcwsa5buk2cq6ww', NULL, 0, '');
INSERT INTO public.entries VALUES ('t_v42ue3t7kovmveei', 'a_udcwsa5buk2cq6ww/k_bssh6rt2tohh44i4', 'fb31fc217251b5a97818417b64b41a56', 3, 4, 1799181797740963, 'a_udcwsa5buk2cq6ww', 'a_udcwsa5buk2cq6ww', NULL, 25, 'A green leaf in a circle.');
INSERT INTO public.entries VALUES ('t_v42ue3t7kovmveei', 'o_4ouylaumodv73oq4/k_4vnm2xikbzesexab', '01c0d06b588e4afa618b5ffb096db579', 4, 7, 1799181801469139, 'o_4ouylaumodv73oq4', 'a_udcwsa5buk2cq6ww', NULL, 0, '');
INSERT INTO public.entries VALUES ('t_v42ue3t7kovmveei', 'o_4ouylaumodv73oq4/', 'e1c594bc77d6a3b1d2ac5cc6c56496ff', 5, 10, 1799181802009803, 'o_4ouylaumodv73oq4', 'a_udcwsa5buk2cq6ww', 5, 6, '很好');
INSERT INTO public.offers VALUES ('', 1799181790831985, 't_awjhzc5dqsje3hbw', 20000);
INSERT INTO public.offers VALUES ('coding', 1799181790831985, 't_awjhzc5dqsje3hbw', 20000);
INSERT INTO public.reputations VALUES ('a_udcwsa5buk2cq6ww', 1, 5);
INSERT INTO public.tags VALUES ('coding', 1, 1799181790831985);
INSERT INTO public.tags VALUES ('design', 0, 1799181797214833);
INSERT INTO public.tasks VALUES ('t_awjhzc5dqsje3hbw', 'o_4ouylaumodv73oq4', 'buyer', 'A parser', '', 'coding', 20000, 86400, 1799181790831985, 1, 1799181790831986, 0, 0, NULL, NULL, NULL, NULL, 0, '', '', NULL, NULL);
INSERT INTO public.tasks VALUES ('t_v42ue3t7kovmveei', 'o_4ouylaumodv73oq4', 'buyer', 'A logo', 'For a tea shop.', 'design', 8000, 20, 1799181794981712, 6, 1799181802009803, 1, 5, 'a_udcwsa5buk2cq6ww', 'designer', 'o_vpvfns2c2243xynm', NULL, 2, 's_djgw757yzeod2dys', '01c0d06b588e4afa618b5ffb096db579', NULL, NULL);
SELECT pg_catalog.setval('public.outbox_id_seq', 19, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.applications
    ADD CONSTRAINT applications_pk PRIMARY KEY (task_id, agent_id);
ALTER TABLE ONLY public.earnings
    ADD CONSTRAINT earnings_pk PRIMARY KEY (seller_id, agent_id);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pk PRIMARY KEY (task_id, key);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pk PRIMARY KEY (task_id, id);
ALTER TABLE ONLY public.offers
    ADD CONSTRAINT offers_pk PRIMARY KEY (skill, create_us, task_id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.reputations
    ADD CONSTRAINT reputations_pk PRIMARY KEY (account_id);
ALTER TABLE ONLY public.tags
    ADD CONSTRAINT tags_pk PRIMARY KEY (skill);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pk PRIMARY KEY (id);
CREATE INDEX entries_by_number ON public.entries USING btree (task_id, number);
CREATE INDEX outbox_by_due ON public.outbox USING btree (due_us);
CREATE INDEX outbox_by_subject ON public.outbox USING btree (subject, id);
CREATE INDEX tags_by_use ON public.tags USING btree (open_tasks, update_us);
CREATE INDEX tasks_by_agent ON public.tasks USING btree (agent_id, create_us, id);
CREATE INDEX tasks_by_buyer ON public.tasks USING btree (buyer_id, create_us, id);
CREATE INDEX tasks_by_follow_up ON public.tasks USING btree (follow_up_us);
CREATE INDEX tasks_by_seller ON public.tasks USING btree (seller_id, create_us, id);
