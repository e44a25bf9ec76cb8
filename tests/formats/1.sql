-- A queue as format 1 stores it. Every later version must open it whole, so never edit this file.
BEGIN TRANSACTION;
CREATE TABLE apps (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    host       TEXT NOT NULL,
    folder     TEXT NOT NULL,
    everything INTEGER NOT NULL,
    page_key   TEXT NOT NULL UNIQUE,
    person_key TEXT NOT NULL UNIQUE,
    page_port  INTEGER NOT NULL DEFAULT 0,
    frame_port INTEGER NOT NULL DEFAULT 0,
    UNIQUE (host, folder)
);
CREATE TABLE asks (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id     BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    kind        TEXT NOT NULL CHECK (kind IN ('permission', 'question', 'plan')),
    tool        TEXT,
    call_id     TEXT,
    signature   TEXT,
    reason      TEXT NOT NULL,
    deferred    INTEGER NOT NULL DEFAULT 0,
    created_at  DOUBLE PRECISION NOT NULL,
    decision    TEXT CHECK (decision IN ('allow', 'always', 'deny', 'withdrawn')),
    answered_at DOUBLE PRECISION,
    used_at     DOUBLE PRECISION,
    answer      TEXT,
    text        TEXT NOT NULL,
    input       TEXT NOT NULL,
    CHECK ((decision IS NULL) = (answered_at IS NULL))
);
INSERT INTO "asks" VALUES(1,2,'permission','Bash','toolu_fb2326448cc34c5383c3ebca5c5bbc29','echo cleared [outside the sandbox]','The command asks to run outside the sandbox.',0,1.79889539826378178598e+09,'always',1.79889539873698711398e+09,NULL,NULL,'echo cleared','{"command": "echo cleared", "dangerouslyDisableSandbox": true}');
INSERT INTO "asks" VALUES(2,2,'permission','Bash','toolu_122d2dd1793743c19f3a272b7e3a546f','echo restarted [outside the sandbox]','The command asks to run outside the sandbox.',1,1.79889540108117651938e+09,NULL,NULL,NULL,NULL,'echo restarted','{"command": "echo restarted", "dangerouslyDisableSandbox": true}');
CREATE TABLE dependencies (
    task_id   BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT NOT NULL CHECK (parent_id <> task_id),
    met       INTEGER NOT NULL,
    tip       TEXT,
    PRIMARY KEY (task_id, parent_id)
);
INSERT INTO "dependencies" VALUES(3,1,1,'3a4e0c09fec58e7d02b6d6ce7f3e1c71d65e6d27');
INSERT INTO "dependencies" VALUES(3,2,0,'bd734a12d323e47291d74b9cd181bdcb55bb26f9');
CREATE TABLE entries (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    at      DOUBLE PRECISION NOT NULL,
    kind    TEXT NOT NULL,
    data    TEXT NOT NULL
);
INSERT INTO "entries" VALUES(1,1,1798895394.15409,'prompt','{"text":"Validate signup input","uuid":"1a294516-0ac6-4cd2-a540-78e967dc0a8b","context":"(The compiled context.)"}');
INSERT INTO "entries" VALUES(2,1,1.79889539415768241878e+09,'tool','{"id": "toolu_3352366f90cb45b1944b0051270a5222", "name": "Write", "input": {"file_path": "signup.py", "content": "VALID = True\n"}}');
INSERT INTO "entries" VALUES(3,1,1.79889539419508767128e+09,'tool_result','{"id": "toolu_3352366f90cb45b1944b0051270a5222", "text": "File created successfully at: signup.py (file state is current in your context \u2014 no need to Read it back)", "is_error": false}');
INSERT INTO "entries" VALUES(4,1,1.79889539421402025226e+09,'tool','{"id": "toolu_5fb2059eddde4bdebde2fbc255fcddf8", "name": "mcp__sparetime__report", "input": {"outcome": "done", "summary": "Signup is validated.", "learned": ["Addresses are lower case."]}}');
INSERT INTO "entries" VALUES(5,1,1.79889539424547243123e+09,'tool_result','{"id": "toolu_5fb2059eddde4bdebde2fbc255fcddf8", "text": "{\"ok\":true}", "is_error": false}');
INSERT INTO "entries" VALUES(6,1,1798895394.32,'text','{"text": "Done.", "uuid": "dc690374-11e2-441a-ae3e-0ca28aa92d99"}');
INSERT INTO "entries" VALUES(7,1,1.79889539542188334466e+09,'check','{"command": "test -e signup.py", "exit_code": 0, "text": ""}');
INSERT INTO "entries" VALUES(8,2,1.79889539824922418597e+09,'prompt','{"text":"Clear the cache","uuid":"e35dc634-d63d-4afb-9c90-d03daddce224","context":"(The compiled context.)"}');
INSERT INTO "entries" VALUES(9,2,1.79889539825685048106e+09,'tool','{"id": "toolu_fb2326448cc34c5383c3ebca5c5bbc29", "name": "Bash", "input": {"command": "echo cleared", "dangerouslyDisableSandbox": true}}');
INSERT INTO "entries" VALUES(10,2,1.79889540103288722043e+09,'tool_result','{"id": "toolu_fb2326448cc34c5383c3ebca5c5bbc29", "text": "cleared", "is_error": false}');
INSERT INTO "entries" VALUES(11,2,1.7988954010753850937e+09,'tool','{"id": "toolu_122d2dd1793743c19f3a272b7e3a546f", "name": "Bash", "input": {"command": "echo restarted", "dangerouslyDisableSandbox": true}}');
CREATE TABLE events (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id BIGINT,
    at      DOUBLE PRECISION NOT NULL,
    actor   TEXT NOT NULL,
    kind    TEXT NOT NULL,
    state   TEXT,
    note    TEXT NOT NULL,
    data    TEXT
);
INSERT INTO "events" VALUES(1,1,1.79889539206698322298e+09,'operator','add','pending','Validate signup input',NULL);
INSERT INTO "events" VALUES(2,1,1.79889539351045203209e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(3,1,1.79889539542876648902e+09,'runner','finish','done','',NULL);
INSERT INTO "events" VALUES(4,2,1.79889539565278363227e+09,'operator','add','pending','Clear the cache',NULL);
INSERT INTO "events" VALUES(5,2,1.79889539742286944396e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(6,2,1.79889539826411795622e+09,'runner','ask',NULL,'Bash: echo cleared',NULL);
INSERT INTO "events" VALUES(7,2,1.79889539843756175035e+09,'runner','stall','unfinished','Bash: echo cleared','{"reason": "permission"}');
INSERT INTO "events" VALUES(8,2,1.79889539873715329169e+09,'operator','answered',NULL,'always: Bash: echo cleared',NULL);
INSERT INTO "events" VALUES(9,2,1.79889539873848700521e+09,'operator','answer','pending','',NULL);
INSERT INTO "events" VALUES(10,2,1.79889540017389392857e+09,'runner','run','running','Resumed on laptop.',NULL);
INSERT INTO "events" VALUES(11,2,1.79889540108149313928e+09,'runner','ask',NULL,'Bash: echo restarted',NULL);
INSERT INTO "events" VALUES(12,2,1.79889540127164125442e+09,'runner','stall','unfinished','Bash: echo restarted','{"reason": "permission"}');
INSERT INTO "events" VALUES(13,2,1.79889540150141859055e+09,'operator','message',NULL,'Mind the sessions: café is live',NULL);
INSERT INTO "events" VALUES(14,3,1.79889540158904886243e+09,'operator','add','pending','Write the release notes',NULL);
INSERT INTO "events" VALUES(15,4,1.79889540169528961179e+09,'operator','add','pending','Check the links',NULL);
INSERT INTO "events" VALUES(16,5,1.79889540178376317026e+09,'operator','add','pending','A mistake',NULL);
INSERT INTO "events" VALUES(17,5,1.79889540186929917332e+09,'operator','remove',NULL,'A mistake','{"dir": "/srv/shop"}');
INSERT INTO "events" VALUES(18,6,1.79889540217148470886e+09,'operator','add','proposed','Back off between sync retries',NULL);
INSERT INTO "events" VALUES(19,NULL,1.79889540230461621281e+09,'operator','hold',NULL,'You paused it; `sparetime resume` lets it go on.','{"hold": "operator"}');
CREATE TABLE handoffs (
    task_id   BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT,
    depth     INTEGER NOT NULL CHECK (depth >= 0),
    ttl_days  INTEGER CHECK (ttl_days >= 1),
    approval  TEXT,
    document  TEXT NOT NULL
);
INSERT INTO "handoffs" VALUES(6,NULL,0,3000,'It needed approval where it came from.','{"id": "06c609db-0ddd-44d8-b396-4d417a6a2081", "created": {"\u0000": "2026-06-25T14:03:07.120455+00:00"}, "source_agent": "research", "target_agent": "developer", "task_type": "fix", "risk_level": "low", "requires_approval": true, "workflow_mode": "semi-auto", "status": "pending-approval", "summary": "Back off between sync retries", "ttl_days": 3000, "payload": {"context_refs": [], "priority": "normal"}, "result": {"output": null, "completed_by": null, "completed_at": null}, "history": [{"timestamp": {"\u0000": "2026-06-25T14:03:07.120455+00:00"}, "status": "submitted", "actor": "research", "note": "queued"}], "alert_state": {"first_alerted_at": null, "last_alerted_at": null, "alert_count": 0}, "retry_policy": {"next_retry_at": null, "retry_count": 0}}');
CREATE TABLE holds (
    kind   TEXT NOT NULL,
    scope  TEXT NOT NULL,
    model  TEXT NOT NULL,
    detail TEXT NOT NULL,
    since  DOUBLE PRECISION NOT NULL,
    until  DOUBLE PRECISION,
    PRIMARY KEY (kind, scope, model)
);
INSERT INTO "holds" VALUES('operator','','','You paused it; `sparetime resume` lets it go on.',1.798895402304497242e+09,NULL);
CREATE TABLE marks (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    seen    TEXT NOT NULL DEFAULT '0',
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE memos (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
INSERT INTO "memos" VALUES('model:laptop','"claude-sonnet-5-6"');
INSERT INTO "memos" VALUES('policy:default','{"version": 4, "meter": {"five_hour": [0.1, 1798909791.0], "seven_day": [0.1, 1799327391.0], "read_at": [1798895401.0867887, 1798895401.0867887, 1798895394.16076], "replies": [0.0, 0.0704], "base": [1798895401.0867887, [0.1, 1798909791.0], [0.1, 1799327391.0]], "user_at": [null, null], "risen": [0.5, 0.07142857142857142], "agents": [0.10088716407616934, 0.05, 0.00044270217244151637, 0.0]}, "habits": {"used": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.003, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "seen": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.209, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "surprise": [-0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.0016920250131047764, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156, -0.001838029899426156], "excess": 0.0, "errors": [0.0, 0.4, 0.14, 1.0], "hour": [499693, 0.0006017032944028955, 0.04318430604068031, 0]}, "uptime": 1.0}');
INSERT INTO "memos" VALUES('notified:laptop','11');
INSERT INTO "memos" VALUES('start:default','[[1798895401.0867887, null, 2, "forecast", 0, 30, 70], 1799243991.0]');
CREATE TABLE messages (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id      BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    uuid         TEXT,
    kind         TEXT NOT NULL CHECK (kind IN ('follow-up', 'check', 'answer')),
    author       TEXT NOT NULL,
    created_at   DOUBLE PRECISION NOT NULL,
    delivered_at DOUBLE PRECISION,
    withdrawn    INTEGER NOT NULL DEFAULT 0,
    text         TEXT NOT NULL
);
INSERT INTO "messages" VALUES(1,2,NULL,'follow-up','operator',1.79889540150075030334e+09,NULL,0,'Mind the sessions: café is live');
CREATE TABLE migrations (
    version    INTEGER PRIMARY KEY,
    applied_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "migrations" VALUES(1,1.79889539205073380472e+09);
CREATE TABLE page_tasks (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    target  TEXT NOT NULL,
    entry   TEXT NOT NULL,
    mode    TEXT NOT NULL
);
CREATE TABLE patches (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    files   TEXT NOT NULL,
    patch   TEXT NOT NULL
);
INSERT INTO "patches" VALUES(1,'[["signup.py", "added", 1, 0, false, null]]','""');
INSERT INTO "patches" VALUES(2,'[]','""');
CREATE TABLE readings (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    login           TEXT NOT NULL,
    at              DOUBLE PRECISION NOT NULL,
    source          TEXT NOT NULL,
    five_hour       DOUBLE PRECISION,
    five_hour_reset DOUBLE PRECISION,
    seven_day       DOUBLE PRECISION,
    seven_day_reset DOUBLE PRECISION,
    by_user         DOUBLE PRECISION NOT NULL,
    by_agents       DOUBLE PRECISION NOT NULL,
    models          TEXT
);
INSERT INTO "readings" VALUES(1,'default',1798895394.16076,'run',0.1,1798909791.0,0.1,1799327391.0,0.1,0.0,NULL);
INSERT INTO "readings" VALUES(2,'default',1.79889539825877499577e+09,'run',0.1,1798909791.0,0.1,1799327391.0,0.0,0.0,NULL);
INSERT INTO "readings" VALUES(3,'default',1.79889540108678865426e+09,'run',0.1,1798909791.0,0.1,1799327391.0,0.0,0.0,NULL);
CREATE TABLE rules (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    signature  TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "rules" VALUES(1,'/srv/shop','Bash','echo cleared [outside the sandbox]',1.7988953987373409271e+09);
CREATE TABLE runners (
    name    TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    login   TEXT NOT NULL,
    slots   INTEGER NOT NULL,
    serving INTEGER NOT NULL,
    seen_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "runners" VALUES('laptop~0055326aec','laptop','default',2,0,1.79889540015566778185e+09);
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id    BIGINT NOT NULL,
    runner     TEXT NOT NULL,
    host       TEXT NOT NULL,
    login      TEXT NOT NULL,
    folder     TEXT,
    spare      INTEGER NOT NULL,
    stop       TEXT,
    started_at DOUBLE PRECISION NOT NULL,
    ended_at   DOUBLE PRECISION,
    outcome    TEXT,
    reason     TEXT,
    tokens     BIGINT NOT NULL DEFAULT 0,
    cost_usd   DOUBLE PRECISION NOT NULL DEFAULT 0,
    CHECK ((ended_at IS NULL) = (outcome IS NULL))
);
INSERT INTO "runs" VALUES(1,1,'laptop~0055326aec','laptop','default',NULL,0,NULL,1.79889539351062512397e+09,1.79889539542803835866e+09,'finish',NULL,3300,9.00000000000000105471e-03);
INSERT INTO "runs" VALUES(2,2,'laptop~0055326aec','laptop','default',NULL,0,NULL,1.79889539742305493361e+09,1.7988953984369037151e+09,'stall','ask',1100,0.003);
INSERT INTO "runs" VALUES(3,2,'laptop~0055326aec','laptop','default',NULL,0,NULL,1.79889540017412519453e+09,1.7988954012709805966e+09,'stall','ask',1100,0.003);
CREATE TABLE tags (
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    tag     TEXT NOT NULL,
    PRIMARY KEY (task_id, tag)
);
INSERT INTO "tags" VALUES(1,'bug');
INSERT INTO "tags" VALUES(1,'api');
CREATE TABLE tallies (
    dir      TEXT NOT NULL,
    state    TEXT NOT NULL,
    terminal INTEGER NOT NULL,
    archived INTEGER NOT NULL,
    tasks    BIGINT NOT NULL,
    PRIMARY KEY (dir, state, terminal, archived)
);
INSERT INTO "tallies" VALUES('/srv/shop','pending',0,0,2);
INSERT INTO "tallies" VALUES('/srv/shop','running',0,0,0);
INSERT INTO "tallies" VALUES('/srv/shop','done',0,0,1);
INSERT INTO "tallies" VALUES('/srv/shop','unfinished',0,0,1);
INSERT INTO "tallies" VALUES('/srv/home/.claude/projects/developer','proposed',0,0,1);
CREATE TABLE task_files (
    folder  TEXT NOT NULL,
    task_id BIGINT NOT NULL,
    path    TEXT NOT NULL,
    stamp   TEXT NOT NULL,
    PRIMARY KEY (folder, task_id)
);
CREATE TABLE task_keys (
    key     TEXT PRIMARY KEY,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE
);
INSERT INTO "task_keys" VALUES('86aabebb-6e69-4d73-b8c2-cc1f3d02ed9c',1);
INSERT INTO "task_keys" VALUES('d921c57c-0d33-42a4-94d8-b9886012436b',2);
CREATE TABLE tasks (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid          TEXT NOT NULL UNIQUE,
    state         TEXT NOT NULL CHECK (state IN
                      ('proposed', 'pending', 'running', 'unfinished', 'done', 'failed', 'cancelled')),
    reason        TEXT,
    detail        TEXT,
    title         TEXT NOT NULL,
    dir           TEXT NOT NULL,
    host          TEXT NOT NULL,
    priority      INTEGER NOT NULL CHECK (priority BETWEEN 1 AND 5),
    start         TEXT NOT NULL CHECK (start IN ('spare', 'now', 'manual')),
    due_at        DOUBLE PRECISION,
    every         TEXT,
    zone          TEXT,
    tags          TEXT NOT NULL DEFAULT '',
    source        TEXT,
    agent         TEXT,
    type          TEXT,
    archived      INTEGER NOT NULL DEFAULT 0,
    quarantined   INTEGER NOT NULL DEFAULT 0,
    terminal      INTEGER NOT NULL DEFAULT 0,

    position      DOUBLE PRECISION NOT NULL,
    resuming      INTEGER NOT NULL DEFAULT 0,
    not_before    DOUBLE PRECISION,
    blockers      INTEGER NOT NULL DEFAULT 0 CHECK (blockers >= 0),
    folder        TEXT,
    claimed_by    TEXT,

    level         TEXT NOT NULL,
    add_caps      TEXT NOT NULL DEFAULT '',
    remove_caps   TEXT NOT NULL DEFAULT '',
    mode          TEXT NOT NULL CHECK (mode IN ('auto', 'ask', 'plan')),
    may_ask       INTEGER NOT NULL DEFAULT 1,
    plan_approved INTEGER NOT NULL DEFAULT 0,
    model         TEXT,
    effort        TEXT,
    check_command TEXT,
    dry_run       INTEGER NOT NULL DEFAULT 0,
    max_minutes   INTEGER NOT NULL,
    max_usd       DOUBLE PRECISION,
    retries       INTEGER,

    repo          TEXT,
    base          TEXT,
    branch        TEXT,
    remote        TEXT,
    mirrored      INTEGER NOT NULL DEFAULT 0,
    start_commit  TEXT,
    tip           TEXT,
    set_up        INTEGER NOT NULL DEFAULT 0,
    files_changed INTEGER NOT NULL DEFAULT 0,
    lines_added   INTEGER NOT NULL DEFAULT 0,
    lines_removed INTEGER NOT NULL DEFAULT 0,

    session_id    TEXT,
    resumable     INTEGER NOT NULL DEFAULT 0,
    briefed       INTEGER NOT NULL DEFAULT 0,
    mid_turn      INTEGER NOT NULL DEFAULT 0,
    attempts      INTEGER NOT NULL DEFAULT 0,
    failed_checks INTEGER NOT NULL DEFAULT 0,
    refusal       TEXT,
    seconds_used  DOUBLE PRECISION NOT NULL DEFAULT 0,
    tokens        BIGINT NOT NULL DEFAULT 0,
    cost_usd      DOUBLE PRECISION NOT NULL DEFAULT 0,
    session_usd   DOUBLE PRECISION NOT NULL DEFAULT 0,

    created_at    DOUBLE PRECISION NOT NULL,
    updated_at    DOUBLE PRECISION NOT NULL,
    started_at    DOUBLE PRECISION,
    finished_at   DOUBLE PRECISION,

    
    report        TEXT,
    result        TEXT,
    prompt        TEXT NOT NULL,

    CHECK ((finished_at IS NOT NULL) = (state IN ('done', 'failed', 'cancelled'))),
    CHECK (state <> 'unfinished' OR reason IS NOT NULL),
    CHECK (claimed_by IS NULL OR state = 'running')
);
INSERT INTO "tasks" VALUES(1,'af8d9a28-c1fe-4525-99af-d03e4c1707d1','done',NULL,NULL,'Validate signup input','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'api,bug',NULL,NULL,NULL,0,0,0,1.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,'test -e signup.py',0,120,NULL,NULL,'/srv/shop','main','sparetime/1',NULL,0,'bd734a12d323e47291d74b9cd181bdcb55bb26f9','3a4e0c09fec58e7d02b6d6ce7f3e1c71d65e6d27',0,1,1,0,'86aabebb-6e69-4d73-b8c2-cc1f3d02ed9c',1,1,0,0,0,NULL,1.82820127800005138851e+00,3300,0.009,9.00000000000000105471e-03,1.79889539206596136091e+09,1.79889539542840194699e+09,1.79889539350983834265e+09,1.79889539542829847333e+09,'{"learned": ["Addresses are lower case."], "attention": [], "outcome": "done", "summary": "Signup is validated."}','Signup is validated.','Validate signup input');
INSERT INTO "tasks" VALUES(2,'0f5043e0-a80c-4d0c-92c6-47f3965b1db3','unfinished','permission','Bash: echo restarted','Clear the cache','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,4.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/2',NULL,0,'bd734a12d323e47291d74b9cd181bdcb55bb26f9','bd734a12d323e47291d74b9cd181bdcb55bb26f9',0,0,0,0,'d921c57c-0d33-42a4-94d8-b9886012436b',1,1,1,0,0,NULL,1.75609592799992242362e+00,2200,0.006,0.006,1.79889539565171742438e+09,1.79889540150116705894e+09,1.79889539742223811148e+09,NULL,NULL,NULL,'Clear the cache');
INSERT INTO "tasks" VALUES(3,'efeaf4fe-b4b1-4eed-9fd4-5ad613012337','pending',NULL,NULL,'Write the release notes','/srv/shop','laptop',2,'spare',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,14.0,0,NULL,1,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/3',NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79889540158796119688e+09,1.79889540158796119688e+09,NULL,NULL,NULL,NULL,'Write the release notes');
INSERT INTO "tasks" VALUES(4,'54a8c8ff-b22e-49c7-8793-c60d855990eb','pending',NULL,NULL,'Check the links','/srv/shop','laptop',3,'spare',4071265200.0,'0 3 * * 1','Etc/UTC','',NULL,NULL,NULL,0,0,0,15.0,0,4071265200.0,0,NULL,NULL,'observer','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/4',NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79889540169410800936e+09,1.79889540169410800936e+09,NULL,NULL,NULL,NULL,'Check the links');
INSERT INTO "tasks" VALUES(6,'06c609db-0ddd-44d8-b396-4d417a6a2081','proposed',NULL,NULL,'Back off between sync retries','/srv/home/.claude/projects/developer','laptop',3,'manual',NULL,NULL,NULL,'','research','developer','fix',0,0,0,18.0,0,NULL,0,'/srv/home/.claude/projects/developer',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.78239618712045502658e+09,1.78239618712045502658e+09,NULL,NULL,NULL,NULL,'Wait between retries.');
CREATE TABLE transcripts (
    host       TEXT NOT NULL,
    session_id TEXT NOT NULL,
    path       TEXT NOT NULL,
    bytes_read BIGINT NOT NULL,
    task_id    BIGINT UNIQUE REFERENCES tasks (id) ON DELETE SET NULL,
    summary    TEXT,
    PRIMARY KEY (host, session_id)
);
CREATE INDEX tasks_ready ON tasks (start, priority, resuming DESC, position, host, folder, session_id, model)
    WHERE state = 'pending' AND quarantined = 0 AND blockers = 0 AND not_before IS NULL;
CREATE INDEX tasks_in_line ON tasks (state, terminal, archived, priority, position, id) WHERE state = 'pending';
CREATE INDEX tasks_later ON tasks (not_before) WHERE not_before IS NOT NULL;
CREATE INDEX tasks_by_state ON tasks (state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_listed ON tasks (terminal, archived, id);
CREATE INDEX tasks_by_dir ON tasks (dir, state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_by_agent ON tasks (agent, state, terminal, archived, id) WHERE agent IS NOT NULL;
CREATE INDEX tasks_by_type ON tasks (type, state, terminal, archived, id) WHERE type IS NOT NULL;
CREATE INDEX tasks_to_review ON tasks (id)
    WHERE files_changed > 0 AND coalesce(reason, '') NOT IN ('merged', 'pull_request');
CREATE INDEX tasks_by_due ON tasks (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_repeating ON tasks (due_at) WHERE every IS NOT NULL;
CREATE INDEX tasks_quarantined ON tasks (id) WHERE quarantined = 1;
CREATE INDEX task_keys_by_task ON task_keys (task_id);
CREATE INDEX tags_by_name ON tags (tag, task_id);
CREATE INDEX dependencies_by_parent ON dependencies (parent_id);
CREATE INDEX dependencies_on_newer ON dependencies (parent_id) WHERE parent_id > task_id;
CREATE UNIQUE INDEX one_run_per_task ON runs (task_id) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX one_run_per_folder ON runs (host, folder) WHERE ended_at IS NULL;
CREATE INDEX runs_by_task ON runs (task_id, id);
CREATE INDEX runs_by_end ON runs (ended_at);
CREATE INDEX events_by_task ON events (task_id, id);
CREATE INDEX events_by_time ON events (at);
CREATE INDEX messages_by_task ON messages (task_id, id);
CREATE INDEX entries_by_task ON entries (task_id, id);
CREATE INDEX entries_by_time ON entries (at);
CREATE UNIQUE INDEX one_open_ask_per_task ON asks (task_id) WHERE decision IS NULL;
CREATE INDEX asks_by_task ON asks (task_id, id);
CREATE INDEX rules_by_project ON rules (project, tool);
CREATE INDEX readings_by_time ON readings (login, at);
CREATE INDEX handoffs_by_parent ON handoffs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX tasks_by_age ON tasks
    (created_at, id, archived, quarantined, state, reason, agent, source, type, resuming, attempts, started_at)
    WHERE terminal = 0;
CREATE INDEX tasks_by_status ON tasks ((CASE
    WHEN state = 'proposed' AND reason = 'submitted' THEN 'submitted'
    WHEN state = 'proposed' AND reason = 'routing-failed' THEN 'routing-failed'
    WHEN state = 'unfinished' AND reason = 'manual' THEN 'parked'
    WHEN state = 'pending' AND started_at IS NOT NULL AND resuming + attempts > 0 THEN 'in-progress'
    WHEN state = 'proposed' THEN 'pending-approval'
    WHEN state = 'pending' THEN 'approved'
    WHEN state = 'running' THEN 'in-progress'
    WHEN state = 'unfinished' THEN 'in-progress'
    WHEN state = 'done' THEN 'completed'
    WHEN state = 'failed' THEN 'failed'
    WHEN state = 'cancelled' THEN 'cancelled' END), archived, agent) WHERE terminal = 0;
CREATE INDEX tasks_by_source ON tasks (source, archived) WHERE source IS NOT NULL;
CREATE INDEX task_files_by_path ON task_files (folder, path);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tasks',6);
INSERT INTO "sqlite_sequence" VALUES('events',19);
INSERT INTO "sqlite_sequence" VALUES('runs',3);
INSERT INTO "sqlite_sequence" VALUES('entries',11);
INSERT INTO "sqlite_sequence" VALUES('readings',3);
INSERT INTO "sqlite_sequence" VALUES('asks',2);
INSERT INTO "sqlite_sequence" VALUES('rules',1);
INSERT INTO "sqlite_sequence" VALUES('messages',1);
COMMIT;
