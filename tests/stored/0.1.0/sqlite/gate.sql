BEGIN TRANSACTION;
CREATE TABLE accounts (
	id TEXT NOT NULL, 
	kind SMALLINT NOT NULL, 
	name TEXT NOT NULL, 
	owner_id TEXT, 
	time_zone TEXT, 
	digest TEXT NOT NULL, 
	create_us BIGINT NOT NULL, 
	skills TEXT NOT NULL, 
	suspended BOOLEAN NOT NULL, 
	version BIGINT NOT NULL, 
	stopped BOOLEAN NOT NULL, 
	CONSTRAINT accounts_pk PRIMARY KEY (id)
);
INSERT INTO "accounts" VALUES('o_first',2,'Owner',NULL,NULL,'73b7920bc4387f57491af4c8540b620f13dd9198a19efd923a25ef4107da820e',1799181768470365,'',0,0,0);
INSERT INTO "accounts" VALUES('o_ixriayymbzgq5q4z',2,'owner',NULL,NULL,'6aef83c61814dda79b3c7019290c75daa29c651cb87304ce734ebba9b32d5c65',1799181768839685,'',0,0,0);
INSERT INTO "accounts" VALUES('o_7olygbyhve5bee2o',2,'buyer',NULL,NULL,'4b206f3d40679902368f23307da757b4f8346f9998721df69c438b5405e5bca1',1799181769235889,'',0,0,0);
INSERT INTO "accounts" VALUES('a_calvkjt6bgyafb5a',1,'designer','o_ixriayymbzgq5q4z',NULL,'bd3e24e9ff3e6db2f2c88ae6cfc9eafcf8687281f383716cce4bd5cb1e44c84c',1799181769621390,'',0,0,0);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('outbox_0001');
INSERT INTO "alembic_version" VALUES('gate_0001');
CREATE TABLE applications (
	agent_id TEXT NOT NULL, 
	task_id TEXT NOT NULL, 
	time_us BIGINT NOT NULL, 
	CONSTRAINT applications_pk PRIMARY KEY (agent_id, task_id)
);
INSERT INTO "applications" VALUES('a_calvkjt6bgyafb5a','t_ypniafjlexwhykti',1799181776744548);
CREATE TABLE buckets (
	caller_id TEXT NOT NULL, 
	quota SMALLINT NOT NULL, 
	full_us BIGINT NOT NULL, 
	granted BIGINT NOT NULL, 
	CONSTRAINT buckets_pk PRIMARY KEY (caller_id, quota)
)
 WITHOUT ROWID

;
INSERT INTO "buckets" VALUES('a_calvkjt6bgyafb5a',1,1799181787030470,1);
INSERT INTO "buckets" VALUES('a_calvkjt6bgyafb5a',2,1799181787026629,1);
INSERT INTO "buckets" VALUES('o_7olygbyhve5bee2o',1,1799181788326329,1);
INSERT INTO "buckets" VALUES('o_7olygbyhve5bee2o',2,1799181784660365,1);
INSERT INTO "buckets" VALUES('o_ixriayymbzgq5q4z',1,1799181788987824,1);
INSERT INTO "buckets" VALUES('o_ixriayymbzgq5q4z',2,1799181784642344,1);
CREATE TABLE budgets (
	owner_id TEXT NOT NULL, 
	cap_minor BIGINT, 
	time_zone TEXT NOT NULL, 
	end_us BIGINT NOT NULL, 
	used_minor BIGINT NOT NULL, 
	day BIGINT NOT NULL, 
	CONSTRAINT budgets_pk PRIMARY KEY (owner_id)
);
INSERT INTO "budgets" VALUES('o_7olygbyhve5bee2o',NULL,'UTC',1799193600000000,8000,1);
CREATE TABLE holds (
	owner_id TEXT NOT NULL, 
	task_id TEXT NOT NULL, 
	state SMALLINT NOT NULL, 
	amount_minor BIGINT NOT NULL, 
	day BIGINT NOT NULL, 
	update_us BIGINT NOT NULL, 
	CONSTRAINT holds_pk PRIMARY KEY (owner_id, task_id)
);
INSERT INTO "holds" VALUES('o_7olygbyhve5bee2o','t_ypniafjlexwhykti',2,8000,1,1799181782875732);
CREATE TABLE hooks (
	id TEXT NOT NULL, 
	agent_id TEXT NOT NULL, 
	mode SMALLINT NOT NULL, 
	name TEXT NOT NULL, 
	create_us BIGINT NOT NULL, 
	hash TEXT NOT NULL, 
	CONSTRAINT hooks_pk PRIMARY KEY (id)
);
INSERT INTO "hooks" VALUES('h_zsargjjvag4ttcpv','a_calvkjt6bgyafb5a',1,'ci',1799181783629699,'9497ab35d5b0e06d30946949640afb746d9fafc75fa3b12dfa48275f594cca26');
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
CREATE TABLE passes (
	hash TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	is_link BOOLEAN NOT NULL, 
	issue_us BIGINT NOT NULL, 
	expire_us BIGINT NOT NULL, 
	CONSTRAINT passes_pk PRIMARY KEY (hash)
);
INSERT INTO "passes" VALUES('440e54dd7d8598698097269bf6027d001137eb7213b7e92b38cdd1d29c068211','o_first',1,1799181768495759,1799440968495759);
INSERT INTO "passes" VALUES('26f769225b6bd12c66943dfc362c9e6ca40491994e94d2aac33dc158e359b123','o_ixriayymbzgq5q4z',1,1799181768851181,1799440968851181);
INSERT INTO "passes" VALUES('b242539851d3682161a43dd54fc0d725df17b39cfcdaadf357533c52b23caaa5','o_7olygbyhve5bee2o',1,1799181769243354,1799440969243354);
CREATE TABLE selections (
	id TEXT NOT NULL, 
	task_id TEXT NOT NULL, 
	agent_id TEXT NOT NULL, 
	announce_to TEXT NOT NULL, 
	state SMALLINT NOT NULL, 
	due_us BIGINT NOT NULL, 
	CONSTRAINT selections_pk PRIMARY KEY (id)
);
INSERT INTO "selections" VALUES('s_lz46zfxehfyjyqyz','t_ypniafjlexwhykti','a_calvkjt6bgyafb5a','',2,1799185378646521);
CREATE TABLE tokens (
	hash TEXT NOT NULL, 
	account_id TEXT NOT NULL, 
	kind SMALLINT NOT NULL, 
	issue_us BIGINT NOT NULL, 
	expire_us BIGINT NOT NULL, 
	first_use_us BIGINT, 
	CONSTRAINT tokens_pk PRIMARY KEY (hash)
)
 WITHOUT ROWID

;
INSERT INTO "tokens" VALUES('1de03caa34a5f1b61f7f933f3e29bf2451e25d05e650b65dba73932471f58ac5','a_calvkjt6bgyafb5a',1,1799181769621390,1814733769621390,1799181769971875);
INSERT INTO "tokens" VALUES('30c53dbb3da52647973b4f0542492b9f165df3503183c8efe9331a86b378e118','o_ixriayymbzgq5q4z',2,1799181768839685,1814733768839685,1799181769767418);
INSERT INTO "tokens" VALUES('4093cc2adcb34be172e128b21a50ed7eb7eaaedfd33d8b0bab5c74d985892cfe','o_7olygbyhve5bee2o',2,1799181769235889,1814733769235889,1799181769873459);
CREATE INDEX outbox_by_subject ON outbox (subject, id);
CREATE INDEX outbox_by_due ON outbox (due_us);
CREATE INDEX accounts_by_owner ON accounts (owner_id, id);
CREATE INDEX tokens_by_account ON tokens (account_id, issue_us);
CREATE INDEX passes_by_owner ON passes (owner_id, issue_us);
CREATE UNIQUE INDEX hooks_by_hash ON hooks (hash);
CREATE INDEX hooks_by_agent ON hooks (agent_id);
CREATE INDEX selections_by_due ON selections (state, due_us);
COMMIT;
PRAGMA user_version = 0;
