BEGIN TRANSACTION;
CREATE TABLE agents (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	due_us BIGINT, 
	down_us BIGINT, 
	version BIGINT NOT NULL, 
	changes BIGINT NOT NULL, 
	interval_us BIGINT, 
	active_us BIGINT, 
	quiet_us BIGINT NOT NULL, 
	busy_us BIGINT NOT NULL, 
	silent_us BIGINT, 
	return_us BIGINT, 
	urgent BOOLEAN NOT NULL, 
	CONSTRAINT agents_pk PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "agents" VALUES('a_calvkjt6bgyafb5a','o_ixriayymbzgq5q4z','designer',1799183583530672,NULL,0,1,900000000,1799181784127629,1799181784483629,0,NULL,NULL,0);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('outbox_0001');
INSERT INTO "alembic_version" VALUES('witness_0001');
CREATE TABLE changes (
	subject TEXT NOT NULL, 
	slot INTEGER NOT NULL, 
	number BIGINT NOT NULL, 
	time_us BIGINT NOT NULL, 
	up BOOLEAN, 
	CONSTRAINT changes_pk PRIMARY KEY (subject, slot)
)
 WITHOUT ROWID

;
INSERT INTO "changes" VALUES('agent/a_calvkjt6bgyafb5a',1,1,1799181770171921,1);
INSERT INTO "changes" VALUES('check/c_3sx2eh4if6ooakcz',1,1,1799181783733883,1);
CREATE TABLE checks (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	due_us BIGINT, 
	down_us BIGINT, 
	version BIGINT NOT NULL, 
	changes BIGINT NOT NULL, 
	creator_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	ping_uuid TEXT NOT NULL, 
	period_us BIGINT, 
	cron TEXT, 
	time_zone TEXT, 
	grace_us BIGINT NOT NULL, 
	from_us BIGINT, 
	ping_us BIGINT, 
	start_us BIGINT, 
	run_id TEXT NOT NULL, 
	pings BIGINT NOT NULL, 
	full_us BIGINT NOT NULL, 
	CONSTRAINT checks_pk PRIMARY KEY (id)
);
INSERT INTO "checks" VALUES('c_3sx2eh4if6ooakcz','o_ixriayymbzgq5q4z','backup',1799271783733883,NULL,0,1,'a_calvkjt6bgyafb5a','226cf4e95c8f86f6b62c62c5721af9537a31b99a9fa1523bfeba64415690ea1e','6eb0c0e4-873a-4735-a927-9872d318863e',86400000000,NULL,NULL,3600000000,1799181783733883,NULL,NULL,'',0,0);
CREATE TABLE outages (
	end_us BIGINT NOT NULL, 
	start_us BIGINT NOT NULL, 
	CONSTRAINT outages_pk PRIMARY KEY (end_us)
);
INSERT INTO "outages" VALUES(1799181768448597,1799181768279359);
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
CREATE TABLE pings (
	check_id TEXT NOT NULL, 
	slot INTEGER NOT NULL, 
	number BIGINT NOT NULL, 
	record TEXT NOT NULL, 
	CONSTRAINT pings_pk PRIMARY KEY (check_id, slot)
);
CREATE TABLE witnessed (
	id INTEGER NOT NULL, 
	through_us BIGINT NOT NULL, 
	shedding_us BIGINT NOT NULL, 
	CONSTRAINT witnessed_pk PRIMARY KEY (id)
);
INSERT INTO "witnessed" VALUES(1,1799181784483629,0);
CREATE TABLE workloads (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	due_us BIGINT, 
	down_us BIGINT, 
	version BIGINT NOT NULL, 
	changes BIGINT NOT NULL, 
	report TEXT NOT NULL, 
	patience_us BIGINT NOT NULL, 
	CONSTRAINT workloads_pk PRIMARY KEY (id)
);
INSERT INTO "workloads" VALUES('a_calvkjt6bgyafb5a','o_ixriayymbzgq5q4z','designer',1799192584000000,NULL,0,0,'CAISBgjYq/XZBjoGCNOr9dkG',10800000000);
CREATE INDEX outbox_by_subject ON outbox (subject, id);
CREATE INDEX outbox_by_due ON outbox (due_us);
CREATE INDEX agents_by_due ON agents (due_us);
CREATE INDEX workloads_by_due ON workloads (due_us);
CREATE INDEX checks_by_due ON checks (due_us);
CREATE INDEX checks_by_owner ON checks (owner_id, id);
CREATE UNIQUE INDEX checks_by_uuid ON checks (ping_uuid);
COMMIT;
PRAGMA user_version = 0;
