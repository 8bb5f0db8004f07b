BEGIN TRANSACTION;
CREATE TABLE events (
            place INTEGER PRIMARY KEY,
            id INTEGER NOT NULL,
            uid TEXT NOT NULL UNIQUE,
            type TEXT NOT NULL,
            subject TEXT NOT NULL,
            item_version INTEGER NOT NULL,
            state TEXT NOT NULL DEFAULT 'in_hand',  -- Or 'settled', or 'dead'.
            attempts INTEGER NOT NULL DEFAULT 0,
            add_at REAL NOT NULL,
            due_at REAL NOT NULL DEFAULT 0,  -- When it is to be handed over next. 0 until it was.
            end_at REAL,  -- When it left the hand.
            alone INTEGER NOT NULL DEFAULT 0,  -- A handler failed on a batch that held it.
            fault TEXT,  -- How a handler last failed on it alone, as JSON.
            json TEXT NOT NULL
        );
INSERT INTO "events" VALUES(1,1,'01a2e7977eb1de6f7ec269d26525aebd','task.matched','task/t_v42ue3t7kovmveei',0,'settled',1,1.7991817950872416496e+09,1.79918299508988976474e+09,1.79918179534558176995e+09,0,NULL,'{"id": 1, "uid": "01a2e7977eb1de6f7ec269d26525aebd", "type": "task.matched", "time": "2027-01-05T20:43:14.993829Z", "subject": "task/t_v42ue3t7kovmveei", "source": "market", "authority": "platform", "data": {"task_id": "t_v42ue3t7kovmveei", "title": "A logo", "description": "For a tea shop.", "skills": ["design"], "price": {"amount": "80.00", "currency": "CNY"}, "deliver_within_seconds": 20}}');
INSERT INTO "events" VALUES(2,2,'01a2e797876a171314e26797d03c59d3','task.selected','task/t_v42ue3t7kovmveei',1799181797214834,'settled',1,1.79918179732501864434e+09,1.79918299732726287847e+09,1799181797.74825,0,NULL,'{"id": 2, "uid": "01a2e797876a171314e26797d03c59d3", "type": "task.selected", "time": "2027-01-05T20:43:17.226861Z", "subject": "task/t_v42ue3t7kovmveei", "source": "market", "authority": "platform", "data": {"task_id": "t_v42ue3t7kovmveei", "title": "A logo", "price": {"amount": "80.00", "currency": "CNY"}, "selection_id": "s_djgw757yzeod2dys", "accept_due_time": "2027-01-05T21:43:17.210181Z", "deliver_within_seconds": 20, "text": ""}, "item_version": 1799181797214834}');
INSERT INTO "events" VALUES(3,3,'01a2e797980b05f411fbc941f42388b2','payment.released','task/t_v42ue3t7kovmveei',1799181801469140,'in_hand',1,1.79918180264316868782e+09,1.79918300264617085455e+09,NULL,0,NULL,'{"id": 3, "uid": "01a2e797980b05f411fbc941f42388b2", "type": "payment.released", "time": "2027-01-05T20:43:21.483141Z", "subject": "task/t_v42ue3t7kovmveei", "source": "market", "authority": "platform", "data": {"task_id": "t_v42ue3t7kovmveei", "title": "A logo", "price": {"amount": "80.00", "currency": "CNY"}}, "item_version": 1799181801469140}');
INSERT INTO "events" VALUES(4,4,'01a2e7979a215189a02484152f5a197e','task.rated','task/t_v42ue3t7kovmveei',0,'in_hand',1,1.79918180264316868782e+09,1.79918300264617085455e+09,NULL,0,NULL,'{"id": 4, "uid": "01a2e7979a215189a02484152f5a197e", "type": "task.rated", "time": "2027-01-05T20:43:22.017930Z", "subject": "task/t_v42ue3t7kovmveei", "source": "market", "authority": "platform", "data": {"task_id": "t_v42ue3t7kovmveei", "title": "A logo", "rater_id": "o_4ouylaumodv73oq4", "stars": 5, "text": "很好"}}');
CREATE TABLE memory (name TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "memory" VALUES('boot_at','1799176395.5775287');
INSERT INTO "memory" VALUES('calls_held_until','0');
INSERT INTO "memory" VALUES('cursor','"4.9177abbcc7ef84152f5a197e"');
INSERT INTO "memory" VALUES('doubt','null');
INSERT INTO "memory" VALUES('gap','null');
INSERT INTO "memory" VALUES('interval_s','900');
INSERT INTO "memory" VALUES('polled_at','1799181802.6293688');
INSERT INTO "memory" VALUES('polls_held_until','0');
INSERT INTO "memory" VALUES('progress_at','1799181802.5350718');
INSERT INTO "memory" VALUES('reads_held_until','0');
INSERT INTO "memory" VALUES('reported','{"backlog": 2, "waiting_since_time": "2027-01-05T20:43:22Z", "last_success_time": "2027-01-05T20:43:17Z"}');
INSERT INTO "memory" VALUES('settled_at','1799181797.74825');
INSERT INTO "memory" VALUES('signed_out','false');
CREATE TABLE once (
            key TEXT PRIMARY KEY,
            start_at REAL NOT NULL,
            exit INTEGER,  -- NULL until the outcome is known.
            pid INTEGER,
            birth TEXT  -- Tells that process from a later one with the same id.
        ) WITHOUT ROWID;
CREATE TABLE timers (
            id TEXT PRIMARY KEY,
            prompt TEXT NOT NULL,
            due_at REAL NOT NULL,
            every_s REAL,  -- With neither this nor cron, it fires once.
            cron TEXT,
            zone TEXT,
            offset_s INTEGER NOT NULL,
            expire_at REAL,
            max_runs INTEGER,
            pid INTEGER,
            birth TEXT,  -- Tells that process from a later one with the same id.
            runs INTEGER NOT NULL,
            paused INTEGER NOT NULL
        );
INSERT INTO "timers" VALUES('tm_f83aee7a35','报告',2.05838180243786120411e+09,259200000.0,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0);
CREATE TABLE waits (
            id TEXT PRIMARY KEY,
            target TEXT NOT NULL,
            note TEXT NOT NULL,
            add_at REAL NOT NULL,
            recheck_at REAL,  -- NULL once it has passed, or the wait has ended.
            end_at REAL,
            reason TEXT,  -- Why it ended.
            event_uid TEXT  -- The event that carries its note.
        );
INSERT INTO "waits" VALUES('w_90f6f4c67d','external/ci','交付',1.79918180253461313248e+09,NULL,NULL,NULL,NULL);
CREATE INDEX events_by_id ON events (id);
CREATE INDEX events_by_state ON events (state, end_at, due_at);
CREATE INDEX events_by_item ON events (subject, item_version) WHERE item_version > 0;
CREATE INDEX timers_by_due ON timers (due_at) WHERE NOT paused;
CREATE INDEX timers_by_expiry ON timers (expire_at) WHERE paused;
CREATE INDEX timers_by_process ON timers (pid, birth) WHERE pid IS NOT NULL;
CREATE INDEX waits_by_target ON waits (target) WHERE end_at IS NULL;
CREATE INDEX waits_by_recheck ON waits (recheck_at) WHERE recheck_at IS NOT NULL;
CREATE INDEX waits_by_event ON waits (event_uid) WHERE event_uid IS NOT NULL;
COMMIT;
PRAGMA user_version = 1;
