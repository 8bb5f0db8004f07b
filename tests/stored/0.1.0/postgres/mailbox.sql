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
CREATE TABLE public.deliveries (
    mailbox_id text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    uid text NOT NULL COLLATE pg_catalog."C",
    item_version bigint NOT NULL,
    time_us bigint NOT NULL
);
CREATE TABLE public.events (
    uid text NOT NULL COLLATE pg_catalog."C",
    time_us bigint NOT NULL,
    type text NOT NULL,
    subject text NOT NULL,
    source text NOT NULL,
    authority smallint NOT NULL,
    hint text NOT NULL,
    size_bytes integer NOT NULL,
    data_json text NOT NULL
);
CREATE TABLE public.interests (
    mailbox_id text NOT NULL COLLATE pg_catalog."C",
    skill text NOT NULL COLLATE pg_catalog."C",
    min_price_minor bigint NOT NULL
);
CREATE TABLE public.items (
    mailbox_id text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    state text NOT NULL,
    waiting_on smallint NOT NULL,
    title text NOT NULL,
    due_us bigint,
    warn_us bigint,
    update_us bigint NOT NULL,
    close_us bigint
);
CREATE TABLE public.mailboxes (
    id text NOT NULL COLLATE pg_catalog."C",
    kind smallint NOT NULL,
    uid text NOT NULL,
    last_id bigint NOT NULL,
    last_uid text NOT NULL,
    expired_id bigint NOT NULL,
    expired_uid text NOT NULL
)
WITH (fillfactor='45');
CREATE TABLE public.receipts (
    source text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL,
    uid text NOT NULL,
    recipients integer NOT NULL,
    time_us bigint NOT NULL
);
INSERT INTO public.alembic_version VALUES ('mailbox_0001');
INSERT INTO public.deliveries VALUES ('a_udcwsa5buk2cq6ww', 1, '01a2e7977eb1de6f7ec269d26525aebd', 0, 1799181794993829);
INSERT INTO public.deliveries VALUES ('o_4ouylaumodv73oq4', 1, '01a2e79780129c234b436f9f1e8b4c59', 1799181795334806, 1799181795346428);
INSERT INTO public.deliveries VALUES ('a_udcwsa5buk2cq6ww', 2, '01a2e797876a171314e26797d03c59d3', 1799181797214834, 1799181797226861);
INSERT INTO public.deliveries VALUES ('o_4ouylaumodv73oq4', 2, '01a2e797889db9934476f995f3cce2a8', 1799181797527081, 1799181797533253);
INSERT INTO public.deliveries VALUES ('o_vpvfns2c2243xynm', 1, '01a2e797889d476dcfd518ec51801046', 0, 1799181797533253);
INSERT INTO public.deliveries VALUES ('o_4ouylaumodv73oq4', 3, '01a2e79789745ab2b69b190c683ff97d', 1799181797740963, 1799181797748206);
INSERT INTO public.deliveries VALUES ('o_vpvfns2c2243xynm', 2, '01a2e797897479af012d2484c251df83', 0, 1799181797748206);
INSERT INTO public.deliveries VALUES ('o_4ouylaumodv73oq4', 4, '01a2e797897b2981508b4f7fd7297b1b', 0, 1799181797755441);
INSERT INTO public.deliveries VALUES ('a_udcwsa5buk2cq6ww', 3, '01a2e797980b05f411fbc941f42388b2', 1799181801469140, 1799181801483141);
INSERT INTO public.deliveries VALUES ('o_vpvfns2c2243xynm', 3, '01a2e797980b28ec97ac0fafc1350cc3', 0, 1799181801483141);
INSERT INTO public.deliveries VALUES ('a_udcwsa5buk2cq6ww', 4, '01a2e7979a215189a02484152f5a197e', 0, 1799181802017930);
INSERT INTO public.events VALUES ('01a2e7977eb1de6f7ec269d26525aebd', 1799181794993829, 'task.matched', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 173, '{"task_id":"t_v42ue3t7kovmveei","title":"A logo","description":"For a tea shop.","skills":["design"],"price":{"amount":"80.00","currency":"CNY"},"deliver_within_seconds":20}');
INSERT INTO public.events VALUES ('01a2e79780129c234b436f9f1e8b4c59', 1799181795346428, 'task.applied', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 115, '{"task_id":"t_v42ue3t7kovmveei","title":"A logo","agent_id":"a_udcwsa5buk2cq6ww","agent_name":"designer","text":""}');
INSERT INTO public.events VALUES ('01a2e797876a171314e26797d03c59d3', 1799181797226861, 'task.selected', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 215, '{"task_id":"t_v42ue3t7kovmveei","title":"A logo","price":{"amount":"80.00","currency":"CNY"},"selection_id":"s_djgw757yzeod2dys","accept_due_time":"2027-01-05T21:43:17.210181Z","deliver_within_seconds":20,"text":""}');
INSERT INTO public.events VALUES ('01a2e797889db9934476f995f3cce2a8', 1799181797533253, 'task.status_changed', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 150, '{"task_id":"t_v42ue3t7kovmveei","title":"A logo","state":"in_progress","previous_state":"selected","text":"","due_time":"2027-01-05T20:43:37.527081Z"}');
INSERT INTO public.events VALUES ('01a2e797889d476dcfd518ec51801046', 1799181797533253, 'agent.activity', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 221, '{"severity":"info","owner_id":"o_vpvfns2c2243xynm","agent_id":"a_udcwsa5buk2cq6ww","agent_name":"designer","activity":"accepted","task_id":"t_v42ue3t7kovmveei","title":"A logo","price":{"amount":"80.00","currency":"CNY"}}');
INSERT INTO public.events VALUES ('01a2e79789745ab2b69b190c683ff97d', 1799181797748206, 'task.status_changed', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 135, '{"task_id":"t_v42ue3t7kovmveei","title":"A logo","state":"delivered","previous_state":"in_progress","text":"A green leaf in a circle."}');
INSERT INTO public.events VALUES ('01a2e797897479af012d2484c251df83', 1799181797748206, 'agent.activity', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 222, '{"severity":"info","owner_id":"o_vpvfns2c2243xynm","agent_id":"a_udcwsa5buk2cq6ww","agent_name":"designer","activity":"delivered","task_id":"t_v42ue3t7kovmveei","title":"A logo","price":{"amount":"80.00","currency":"CNY"}}');
INSERT INTO public.events VALUES ('01a2e797897b2981508b4f7fd7297b1b', 1799181797755441, 'payment.due', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 125, '{"task_id":"t_v42ue3t7kovmveei","title":"A logo","price":{"amount":"80.00","currency":"CNY"},"agent_id":"a_udcwsa5buk2cq6ww"}');
INSERT INTO public.events VALUES ('01a2e797980b05f411fbc941f42388b2', 1799181801483141, 'payment.released', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 93, '{"task_id":"t_v42ue3t7kovmveei","title":"A logo","price":{"amount":"80.00","currency":"CNY"}}');
INSERT INTO public.events VALUES ('01a2e797980b28ec97ac0fafc1350cc3', 1799181801483141, 'agent.activity', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 217, '{"severity":"info","owner_id":"o_vpvfns2c2243xynm","agent_id":"a_udcwsa5buk2cq6ww","agent_name":"designer","activity":"paid","task_id":"t_v42ue3t7kovmveei","title":"A logo","price":{"amount":"80.00","currency":"CNY"}}');
INSERT INTO public.events VALUES ('01a2e7979a215189a02484152f5a197e', 1799181802017930, 'task.rated', 'task/t_v42ue3t7kovmveei', 'market', 1, '', 107, '{"task_id":"t_v42ue3t7kovmveei","title":"A logo","rater_id":"o_4ouylaumodv73oq4","stars":5,"text":"很好"}');
INSERT INTO public.interests VALUES ('a_udcwsa5buk2cq6ww', 'design', 6000);
INSERT INTO public.items VALUES ('o_4ouylaumodv73oq4', 'task/t_awjhzc5dqsje3hbw', 1799181790831985, 'open', 3, 'A parser', NULL, NULL, 1799181790856754, NULL);
INSERT INTO public.items VALUES ('o_4ouylaumodv73oq4', 'task/t_v42ue3t7kovmveei', 1799181801469139, '', 0, '', NULL, NULL, 1799181801483141, 1799181801483141);
INSERT INTO public.items VALUES ('a_udcwsa5buk2cq6ww', 'task/t_v42ue3t7kovmveei', 1799181801469140, '', 0, '', NULL, NULL, 1799181801483141, 1799181801483141);
INSERT INTO public.mailboxes VALUES ('o_first', 2, '4413f6f087e3', 0, '4413f6f087e3', 0, '4413f6f087e3');
INSERT INTO public.mailboxes VALUES ('o_4ouylaumodv73oq4', 2, '130f8d27c75e', 4, '01a2e797897b2981508b4f7fd7297b1b', 0, '130f8d27c75e');
INSERT INTO public.mailboxes VALUES ('o_vpvfns2c2243xynm', 2, '3912ba717397', 3, '01a2e797980b28ec97ac0fafc1350cc3', 0, '3912ba717397');
INSERT INTO public.mailboxes VALUES ('a_udcwsa5buk2cq6ww', 1, '9177abbcc7ef', 4, '01a2e7979a215189a02484152f5a197e', 0, '9177abbcc7ef');
INSERT INTO public.receipts VALUES ('market', 't_awjhzc5dqsje3hbw/1799181790831985', 'b1a79312bd00e9bf0d6dd1652a985899', '01a2e7976e88120d541127f2ddaf9657', 0, 1799181790856754);
INSERT INTO public.receipts VALUES ('market', 't_awjhzc5dqsje3hbw/1799181790831986', 'e7f33b90962a012e9879fff529b11e29', '01a2e7976e88a3c37978dcda9e3a0c3c', 0, 1799181790856754);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181794981712', '7f84dc514bcd04ec469c194d45882f2e', '01a2e7977eb1386e9845dfb4b1a691e6', 0, 1799181794993829);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181794981713', '8972ab47da7b543d577f337bb9defb27', '01a2e7977eb1de6f7ec269d26525aebd', 1, 1799181794993829);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181795334806', '1630d97932e346e9502628fd0478719d', '01a2e79780129c234b436f9f1e8b4c59', 1, 1799181795346428);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181797214833', '53c8a74c304b21d685ceeea3805b04be', '01a2e797876ac5a084a299a6009316ec', 0, 1799181797226861);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181797214834', '6bb7c49ec5f7d1907dc16897b2f88e0a', '01a2e797876a171314e26797d03c59d3', 1, 1799181797226861);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181797527081', '33d9dc81de37b9694cbef97d056d2a22', '01a2e797889db9934476f995f3cce2a8', 1, 1799181797533253);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181797527082', '0278dd4691a68b0e5de15b45cf2cc0f5', '01a2e797889d29f963532edebeff95a8', 0, 1799181797533253);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181797527083', 'e114244f650d31c277053ebfb059d434', '01a2e797889d476dcfd518ec51801046', 1, 1799181797533253);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181797740963', '906723429a36dda981c3f4de9b90131a', '01a2e79789745ab2b69b190c683ff97d', 1, 1799181797748206);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181797740964', '95a2da6550696beed64f9fd615c6d562', '01a2e7978974589b27e9cd48b663c985', 0, 1799181797748206);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181797740966', '6a1b3531c89c3b48e9905f163350b74a', '01a2e797897479af012d2484c251df83', 1, 1799181797748206);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181797740965', '5913401970f61da69e41e41accf66d97', '01a2e797897b2981508b4f7fd7297b1b', 1, 1799181797755441);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181801469139', '364ccdf82e1aa587c5c0744d2ba31b24', '01a2e797980b205012a67dcf03cc5cbe', 0, 1799181801483141);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181801469140', '781fab18d51fb90b83804d2f706ed696', '01a2e797980b05f411fbc941f42388b2', 1, 1799181801483141);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181801469141', '9467b4816fb99db1fea345206d89c564', '01a2e797980b28ec97ac0fafc1350cc3', 1, 1799181801483141);
INSERT INTO public.receipts VALUES ('market', 't_v42ue3t7kovmveei/1799181802009803', '6c33e2f2c8ac52b714b543c5ab5f6d6f', '01a2e7979a215189a02484152f5a197e', 1, 1799181802017930);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pk PRIMARY KEY (mailbox_id, id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pk PRIMARY KEY (uid);
ALTER TABLE ONLY public.interests
    ADD CONSTRAINT interests_pk PRIMARY KEY (mailbox_id, skill);
ALTER TABLE ONLY public.items
    ADD CONSTRAINT items_pk PRIMARY KEY (mailbox_id, subject);
ALTER TABLE ONLY public.mailboxes
    ADD CONSTRAINT mailboxes_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_pk PRIMARY KEY (source, key);
CREATE INDEX deliveries_by_time ON public.deliveries USING btree (time_us);
CREATE INDEX events_by_time ON public.events USING btree (time_us);
CREATE INDEX interests_by_skill ON public.interests USING btree (skill, min_price_minor, mailbox_id);
CREATE INDEX items_by_closing ON public.items USING btree (close_us);
CREATE INDEX items_by_warning ON public.items USING btree (warn_us);
CREATE INDEX receipts_by_time ON public.receipts USING btree (time_us);
