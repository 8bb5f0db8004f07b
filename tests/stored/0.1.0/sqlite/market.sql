BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('outbox_0001');
INSERT INTO "alembic_version" VALUES('market_0001');
CREATE TABLE applications (
	task_id TEXT NOT NULL, 
	agent_id TEXT NOT NULL, 
	agent_name TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	text TEXT NOT NULL, 
	time_us BIGINT NOT NULL, 
	lapsed BOOLEAN NOT NULL, 
	CONSTRAINT applications_pk PRIMARY KEY (task_id, agent_id)
);
INSERT INTO "applications" VALUES('t_ypniafjlexwhykti','a_calvkjt6bgyafb5a','designer','o_ixriayymbzgq5q4z','',1799181776749697,0);
CREATE TABLE earnings (
	seller_id TEXT NOT NULL, 
	agent_id TEXT NOT NULL, 
	agent_name TEXT NOT NULL, 
	tasks INTEGER NOT NULL, 
	total_minor BIGINT NOT NULL, 
	CONSTRAINT earnings_pk PRIMARY KEY (seller_id, agent_id)
);
INSERT INTO "earnings" VALUES('o_ixriayymbzgq5q4z','a_calvkjt6bgyafb5a','designer',1,8000);
CREATE TABLE entries (
	task_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	kind SMALLINT NOT NULL, 
	time_us BIGINT NOT NULL, 
	author_id TEXT NOT NULL, 
	agent_id TEXT NOT NULL, 
	stars SMALLINT, 
	size INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT entries_pk PRIMARY KEY (task_id, "key")
);
INSERT INTO "entries" VALUES('t_ypniafjlexwhykti','o_7olygbyhve5bee2o/k_l7kqosbwtvr5ei4f','9f6b0f2473ac9a830e91a18e335989f8',1,2,1799181778650057,'o_7olygbyhve5bee2o','a_calvkjt6bgyafb5a',NULL,0,'');
INSERT INTO "entries" VALUES('t_ypniafjlexwhykti','a_calvkjt6bgyafb5a/k_cmh4bsxh2xzoswib','8a338307dbf41256cb76a18fb5785070',2,3,1799181778976169,'a_calvkjt6bgyafb5a','a_calvkjt6bgyafb5a',NULL,0,'');
INSERT INTO "entries" VALUES('t_ypniafjlexwhykti','a_calvkjt6bgyafb5a/k_77idlrsdwm2zznnh','8cf1aae70fc12ae149f2dfb23423dc14',3,4,1799181779206228,'a_calvkjt6bgyafb5a','a_calvkjt6bgyafb5a',NULL,25,'A green leaf in a circle.');
INSERT INTO "entries" VALUES('t_ypniafjlexwhykti','o_7olygbyhve5bee2o/k_3pfkjuedf65zhhzj','0cb49c78639c452452c5ea120e08e30c',4,7,1799181782865396,'o_7olygbyhve5bee2o','a_calvkjt6bgyafb5a',NULL,0,'');
INSERT INTO "entries" VALUES('t_ypniafjlexwhykti','o_7olygbyhve5bee2o/','bcc1d1891a7b54e51b56a42c8044bea0',5,10,1799181783429940,'o_7olygbyhve5bee2o','a_calvkjt6bgyafb5a',5,6,'很好');
CREATE TABLE files (
	task_id TEXT NOT NULL, 
	id TEXT NOT NULL, 
	entry INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT files_pk PRIMARY KEY (task_id, id)
);
CREATE TABLE offers (
	skill TEXT NOT NULL, 
	create_us BIGINT NOT NULL, 
	task_id TEXT NOT NULL, 
	price_minor BIGINT NOT NULL, 
	CONSTRAINT offers_pk PRIMARY KEY (skill, create_us, task_id)
)
 WITHOUT ROWID

;
INSERT INTO "offers" VALUES('',1799181772285383,'t_qtrwtsqwwt56azfi',20000);
INSERT INTO "offers" VALUES('coding',1799181772285383,'t_qtrwtsqwwt56azfi',20000);
CREATE TABLE outbox (
	id INTEGER NOT NULL, 
	subject TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	payload TEXT NOT NULL, 
	create_us BIGINT NOT NULL, 
	due_us BIGINT, 
	attempts INTEGER NOT NULL, 
	last_error TEXT, 
	traceparent TEXT, 
	CONSTRAINT outbox_pk PRIMARY KEY (id)
);
CREATE TABLE reputations (
	account_id TEXT NOT NULL, 
	ratings INTEGER NOT NULL, 
	stars INTEGER NOT NULL, 
	CONSTRAINT reputations_pk PRIMARY KEY (account_id)
);
INSERT INTO "reputations" VALUES('a_calvkjt6bgyafb5a',1,5);
CREATE TABLE tags (
	skill TEXT NOT NULL, 
	open_tasks INTEGER NOT NULL, 
	update_us BIGINT NOT NULL, 
	CONSTRAINT tags_pk PRIMARY KEY (skill)
);
INSERT INTO "tags" VALUES('coding',1,1799181772285383);
INSERT INTO "tags" VALUES('design',0,1799181778650057);
CREATE TABLE tasks (
	id TEXT NOT NULL, 
	buyer_id TEXT NOT NULL, 
	buyer_name TEXT NOT NULL, 
	title TEXT NOT NULL, 
	description TEXT NOT NULL, 
	skills TEXT NOT NULL, 
	price_minor BIGINT NOT NULL, 
	deliver_within_s INTEGER NOT NULL, 
	create_us BIGINT NOT NULL, 
	state SMALLINT NOT NULL, 
	version BIGINT NOT NULL, 
	applicants INTEGER NOT NULL, 
	entries INTEGER NOT NULL, 
	agent_id TEXT, 
	agent_name TEXT, 
	seller_id TEXT, 
	due_us BIGINT, 
	hold SMALLINT NOT NULL, 
	selection_id TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	pending TEXT, 
	follow_up_us BIGINT, 
	CONSTRAINT tasks_pk PRIMARY KEY (id)
);
INSERT INTO "tasks" VALUES('t_qtrwtsqwwt56azfi','o_7olygbyhve5bee2o','buyer','A parser','','coding',20000,86400,1799181772285383,1,1799181772285384,0,0,NULL,NULL,NULL,NULL,0,'','',NULL,NULL);
INSERT INTO "tasks" VALUES('t_ypniafjlexwhykti','o_7olygbyhve5bee2o','buyer','A logo','For a tea shop.','design',8000,20,1799181776428227,6,1799181783429940,1,5,'a_calvkjt6bgyafb5a','designer','o_ixriayymbzgq5q4z',NULL,2,'s_lz46zfxehfyjyqyz','0cb49c78639c452452c5ea120e08e30c',NULL,NULL);
CREATE INDEX outbox_by_subject ON outbox (subject, id);
CREATE INDEX outbox_by_due ON outbox (due_us);
CREATE INDEX tasks_by_agent ON tasks (agent_id, create_us, id);
CREATE INDEX tasks_by_buyer ON tasks (buyer_id, create_us, id);
CREATE INDEX tasks_by_follow_up ON tasks (follow_up_us);
CREATE INDEX tasks_by_seller ON tasks (seller_id, create_us, id);
CREATE INDEX entries_by_number ON entries (task_id, number);
CREATE INDEX tags_by_use ON tags (open_tasks, update_us);
COMMIT;
PRAGMA user_version = 0;
