BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('mailbox_0001');
CREATE TABLE deliveries (
	mailbox_id TEXT NOT NULL, 
	id BIGINT NOT NULL, 
	uid TEXT NOT NULL, 
	item_version BIGINT NOT NULL, 
	time_us BIGINT NOT NULL, 
	CONSTRAINT deliveries_pk PRIMARY KEY (mailbox_id, id)
);
INSERT INTO "deliveries" VALUES('a_calvkjt6bgyafb5a',1,'01a2e7973638467053aa386fb9fa7782',0,1799181776440435);
INSERT INTO "deliveries" VALUES('o_7olygbyhve5bee2o',1,'01a2e79737730cdd7d3762849d596aa3',1799181776749697,1799181776755987);
INSERT INTO "deliveries" VALUES('a_calvkjt6bgyafb5a',2,'01a2e7973ee5ba11c00fb2b1ec364af4',1799181778650058,1799181778661315);
INSERT INTO "deliveries" VALUES('o_7olygbyhve5bee2o',2,'01a2e7974025405f77265ecee49c79db',1799181778976169,1799181778981474);
INSERT INTO "deliveries" VALUES('o_ixriayymbzgq5q4z',1,'01a2e7974025b8101f2db12e899bf320',0,1799181778981474);
INSERT INTO "deliveries" VALUES('o_7olygbyhve5bee2o',3,'01a2e797410b4611bb52998ffcb5b868',1799181779206228,1799181779211034);
INSERT INTO "deliveries" VALUES('o_ixriayymbzgq5q4z',2,'01a2e797410bc8997221a3336f9284dd',0,1799181779211034);
INSERT INTO "deliveries" VALUES('o_7olygbyhve5bee2o',4,'01a2e797411085513e9a74bef46792b2',0,1799181779216423);
INSERT INTO "deliveries" VALUES('a_calvkjt6bgyafb5a',3,'01a2e7974f59daa87d943da556f2d3b9',1799181782865397,1799181782873945);
INSERT INTO "deliveries" VALUES('o_ixriayymbzgq5q4z',3,'01a2e7974f59bd5b27e4c5ee99c2b10a',0,1799181782873945);
INSERT INTO "deliveries" VALUES('a_calvkjt6bgyafb5a',4,'01a2e797518b0cb449a2c90239ed1d52',0,1799181783435897);
CREATE TABLE events (
	uid TEXT NOT NULL, 
	time_us BIGINT NOT NULL, 
	type TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	source TEXT NOT NULL, 
	authority SMALLINT NOT NULL, 
	hint TEXT NOT NULL, 
	size_bytes INTEGER NOT NULL, 
	data_json TEXT NOT NULL, 
	CONSTRAINT events_pk PRIMARY KEY (uid)
);
INSERT INTO "events" VALUES('01a2e7973638467053aa386fb9fa7782',1799181776440435,'task.matched','task/t_ypniafjlexwhykti','market',1,'',173,'{"task_id":"t_ypniafjlexwhykti","title":"A logo","description":"For a tea shop.","skills":["design"],"price":{"amount":"80.00","currency":"CNY"},"deliver_within_seconds":20}');
INSERT INTO "events" VALUES('01a2e79737730cdd7d3762849d596aa3',1799181776755987,'task.applied','task/t_ypniafjlexwhykti','market',1,'',115,'{"task_id":"t_ypniafjlexwhykti","title":"A logo","agent_id":"a_calvkjt6bgyafb5a","agent_name":"designer","text":""}');
INSERT INTO "events" VALUES('01a2e7973ee5ba11c00fb2b1ec364af4',1799181778661315,'task.selected','task/t_ypniafjlexwhykti','market',1,'',215,'{"task_id":"t_ypniafjlexwhykti","title":"A logo","price":{"amount":"80.00","currency":"CNY"},"selection_id":"s_lz46zfxehfyjyqyz","accept_due_time":"2027-01-05T21:42:58.646521Z","deliver_within_seconds":20,"text":""}');
INSERT INTO "events" VALUES('01a2e7974025405f77265ecee49c79db',1799181778981474,'task.status_changed','task/t_ypniafjlexwhykti','market',1,'',150,'{"task_id":"t_ypniafjlexwhykti","title":"A logo","state":"in_progress","previous_state":"selected","text":"","due_time":"2027-01-05T20:43:18.976169Z"}');
INSERT INTO "events" VALUES('01a2e7974025b8101f2db12e899bf320',1799181778981474,'agent.activity','task/t_ypniafjlexwhykti','market',1,'',221,'{"severity":"info","owner_id":"o_ixriayymbzgq5q4z","agent_id":"a_calvkjt6bgyafb5a","agent_name":"designer","activity":"accepted","task_id":"t_ypniafjlexwhykti","title":"A logo","price":{"amount":"80.00","currency":"CNY"}}');
INSERT INTO "events" VALUES('01a2e797410b4611bb52998ffcb5b868',1799181779211034,'task.status_changed','task/t_ypniafjlexwhykti','market',1,'',135,'{"task_id":"t_ypniafjlexwhykti","title":"A logo","state":"delivered","previous_state":"in_progress","text":"A green leaf in a circle."}');
INSERT INTO "events" VALUES('01a2e797410bc8997221a3336f9284dd',1799181779211034,'agent.activity','task/t_ypniafjlexwhykti','market',1,'',222,'{"severity":"info","owner_id":"o_ixriayymbzgq5q4z","agent_id":"a_calvkjt6bgyafb5a","agent_name":"designer","activity":"delivered","task_id":"t_ypniafjlexwhykti","title":"A logo","price":{"amount":"80.00","currency":"CNY"}}');
INSERT INTO "events" VALUES('01a2e797411085513e9a74bef46792b2',1799181779216423,'payment.due','task/t_ypniafjlexwhykti','market',1,'',125,'{"task_id":"t_ypniafjlexwhykti","title":"A logo","price":{"amount":"80.00","currency":"CNY"},"agent_id":"a_calvkjt6bgyafb5a"}');
INSERT INTO "events" VALUES('01a2e7974f59daa87d943da556f2d3b9',1799181782873945,'payment.released','task/t_ypniafjlexwhykti','market',1,'',93,'{"task_id":"t_ypniafjlexwhykti","title":"A logo","price":{"amount":"80.00","currency":"CNY"}}');
INSERT INTO "events" VALUES('01a2e7974f59bd5b27e4c5ee99c2b10a',1799181782873945,'agent.activity','task/t_ypniafjlexwhykti','market',1,'',217,'{"severity":"info","owner_id":"o_ixriayymbzgq5q4z","agent_id":"a_calvkjt6bgyafb5a","agent_name":"designer","activity":"paid","task_id":"t_ypniafjlexwhykti","title":"A logo","price":{"amount":"80.00","currency":"CNY"}}');
INSERT INTO "events" VALUES('01a2e797518b0cb449a2c90239ed1d52',1799181783435897,'task.rated','task/t_ypniafjlexwhykti','market',1,'',107,'{"task_id":"t_ypniafjlexwhykti","title":"A logo","rater_id":"o_7olygbyhve5bee2o","stars":5,"text":"很好"}');
CREATE TABLE interests (
	mailbox_id TEXT NOT NULL, 
	skill TEXT NOT NULL, 
	min_price_minor BIGINT NOT NULL, 
	CONSTRAINT interests_pk PRIMARY KEY (mailbox_id, skill)
)
 WITHOUT ROWID

;
INSERT INTO "interests" VALUES('a_calvkjt6bgyafb5a','design',6000);
CREATE TABLE items (
	mailbox_id TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	state TEXT NOT NULL, 
	waiting_on SMALLINT NOT NULL, 
	title TEXT NOT NULL, 
	due_us BIGINT, 
	warn_us BIGINT, 
	update_us BIGINT NOT NULL, 
	close_us BIGINT, 
	CONSTRAINT items_pk PRIMARY KEY (mailbox_id, subject)
);
INSERT INTO "items" VALUES('o_7olygbyhve5bee2o','task/t_qtrwtsqwwt56azfi',1799181772285383,'open',3,'A parser',NULL,NULL,1799181772305013,NULL);
INSERT INTO "items" VALUES('o_7olygbyhve5bee2o','task/t_ypniafjlexwhykti',1799181782865396,'',0,'',NULL,NULL,1799181782873945,1799181782873945);
INSERT INTO "items" VALUES('a_calvkjt6bgyafb5a','task/t_ypniafjlexwhykti',1799181782865397,'',0,'',NULL,NULL,1799181782873945,1799181782873945);
CREATE TABLE mailboxes (
	id TEXT NOT NULL, 
	kind SMALLINT NOT NULL, 
	uid TEXT NOT NULL, 
	last_id BIGINT NOT NULL, 
	last_uid TEXT NOT NULL, 
	expired_id BIGINT NOT NULL, 
	expired_uid TEXT NOT NULL, 
	CONSTRAINT mailboxes_pk PRIMARY KEY (id)
);
INSERT INTO "mailboxes" VALUES('o_first',2,'3401dfe0b3a2',0,'3401dfe0b3a2',0,'3401dfe0b3a2');
INSERT INTO "mailboxes" VALUES('o_ixriayymbzgq5q4z',2,'150962bc29db',3,'01a2e7974f59bd5b27e4c5ee99c2b10a',0,'150962bc29db');
INSERT INTO "mailboxes" VALUES('o_7olygbyhve5bee2o',2,'d0a31b38301c',4,'01a2e797411085513e9a74bef46792b2',0,'d0a31b38301c');
INSERT INTO "mailboxes" VALUES('a_calvkjt6bgyafb5a',1,'8dea73e37bf4',4,'01a2e797518b0cb449a2c90239ed1d52',0,'8dea73e37bf4');
CREATE TABLE receipts (
	source TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	uid TEXT NOT NULL, 
	recipients INTEGER NOT NULL, 
	time_us BIGINT NOT NULL, 
	CONSTRAINT receipts_pk PRIMARY KEY (source, "key")
);
INSERT INTO "receipts" VALUES('market','t_qtrwtsqwwt56azfi/1799181772285383','e9fec2e8196f683d3ab55694d99f6c41','01a2e7972611e327a76c0e7f6b9821f4',0,1799181772305013);
INSERT INTO "receipts" VALUES('market','t_qtrwtsqwwt56azfi/1799181772285384','ab56e136e5b7120184c9c8fddeae51c5','01a2e7972611f53cfd7d72f6bfdb882e',0,1799181772305013);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181776428227','9647ba5e1856938eb612883cd2ae606f','01a2e79736386b5b6732942443cdd428',0,1799181776440435);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181776428228','8c80e3bcfe2313adbd97870d86cd2315','01a2e7973638467053aa386fb9fa7782',1,1799181776440435);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181776749697','db771ff277d0cdb8191675f1123a717a','01a2e79737730cdd7d3762849d596aa3',1,1799181776755987);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181778650057','3e8c45f34f020a324b8c204efce0b036','01a2e7973ee561ada6b31e8fe387be0b',0,1799181778661315);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181778650058','5b12e6aa799df0654bd7d9fc93ffd4a0','01a2e7973ee5ba11c00fb2b1ec364af4',1,1799181778661315);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181778976169','63f704639c95fbd4c8ec56cd2cbc405e','01a2e7974025405f77265ecee49c79db',1,1799181778981474);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181778976170','1664ed322675e27df643d9685d4951e0','01a2e7974025f44425f72cdb00c6ca07',0,1799181778981474);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181778976171','f4d3fe44ed078d13d71e37cd6d4bffd5','01a2e7974025b8101f2db12e899bf320',1,1799181778981474);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181779206228','5b41c2a6c486653013bebc5fbb86785f','01a2e797410b4611bb52998ffcb5b868',1,1799181779211034);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181779206229','58be2cd12216861b50ec274738604f28','01a2e797410b1728982711a348321891',0,1799181779211034);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181779206231','cf0865222d98c1b436890a110cc949af','01a2e797410bc8997221a3336f9284dd',1,1799181779211034);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181779206230','bd9f3f1a6eef20258ba9af1709b63580','01a2e797411085513e9a74bef46792b2',1,1799181779216423);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181782865396','1f093e994bef2b481c3829fe5287c50b','01a2e7974f59a8ee1283965b03cf8450',0,1799181782873945);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181782865397','4d25bd0b1bc4f0b8a701bedbb0c02dc1','01a2e7974f59daa87d943da556f2d3b9',1,1799181782873945);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181782865398','e60cc1772aa123d86085ca27137d9723','01a2e7974f59bd5b27e4c5ee99c2b10a',1,1799181782873945);
INSERT INTO "receipts" VALUES('market','t_ypniafjlexwhykti/1799181783429940','516a8861ea626a78a6bbd7694dcf305d','01a2e797518b0cb449a2c90239ed1d52',1,1799181783435897);
CREATE INDEX interests_by_skill ON interests (skill, min_price_minor, mailbox_id);
CREATE INDEX events_by_time ON events (time_us);
CREATE INDEX deliveries_by_time ON deliveries (time_us);
CREATE INDEX receipts_by_time ON receipts (time_us);
CREATE INDEX items_by_warning ON items (warn_us);
CREATE INDEX items_by_closing ON items (close_us);
COMMIT;
PRAGMA user_version = 0;
