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
INSERT INTO "asks" VALUES(1,2,'permission','Bash','toolu_bdc00728435445829092da41cf8302dc','echo cleared [outside the sandbox]','The command asks to run outside the sandbox.',0,1.79888931276312541958e+09,'always',1.79888931310393476487e+09,NULL,NULL,'echo cleared','{"command": "echo cleared", "dangerouslyDisableSandbox": true}');
INSERT INTO "asks" VALUES(2,2,'permission','Bash','toolu_f1570d7e4da24c75a078b3dc9ffa0734','echo restarted [outside the sandbox]','The command asks to run outside the sandbox.',1,1.7988893150353896618e+09,NULL,NULL,NULL,NULL,'echo restarted','{"command": "echo restarted", "dangerouslyDisableSandbox": true}');
CREATE TABLE dependencies (
    task_id   BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT NOT NULL CHECK (parent_id <> task_id),
    met       INTEGER NOT NULL,
    tip       TEXT,
    PRIMARY KEY (task_id, parent_id)
);
INSERT INTO "dependencies" VALUES(3,1,1,'96a1ac1d52476fc2a520dd7e7d9150d07d0063f6');
INSERT INTO "dependencies" VALUES(3,2,0,'540e39fac049ae748e4afb087c1df49d20547a65');
CREATE TABLE entries (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    at      DOUBLE PRECISION NOT NULL,
    kind    TEXT NOT NULL,
    data    TEXT NOT NULL
);
INSERT INTO "entries" VALUES(1,1,1.79888930982411789898e+09,'prompt','{"text":"Validate signup input","uuid":"4f5726dd-724c-40e6-93de-6ef246257caa","context":"(The compiled context.)"}');
INSERT INTO "entries" VALUES(2,1,1.79888930982540035247e+09,'tool','{"id": "toolu_d46585cce47343c0a735c6f40d55e914", "name": "Write", "input": {"file_path": "signup.py", "content": "VALID = True\n"}}');
INSERT INTO "entries" VALUES(3,1,1.79888930985231041909e+09,'tool_result','{"id": "toolu_d46585cce47343c0a735c6f40d55e914", "text": "File created successfully at: signup.py (file state is current in your context \u2014 no need to Read it back)", "is_error": false}');
INSERT INTO "entries" VALUES(4,1,1.79888930986601114272e+09,'tool','{"id": "toolu_8ed6ecdf33fb425dbb78c9ad295aa0f4", "name": "mcp__sparetime__report", "input": {"outcome": "done", "summary": "Signup is validated.", "learned": ["Addresses are lower case."]}}');
INSERT INTO "entries" VALUES(5,1,1.79888930988170075413e+09,'tool_result','{"id": "toolu_8ed6ecdf33fb425dbb78c9ad295aa0f4", "text": "{\"ok\":true}", "is_error": false}');
INSERT INTO "entries" VALUES(6,1,1.79888930989315390593e+09,'text','{"text": "Done.", "uuid": "286bb42c-fba3-44f8-a3fb-70f88bb6fc42"}');
INSERT INTO "entries" VALUES(7,1,1.798889310560151577e+09,'check','{"command": "test -e signup.py", "exit_code": 0, "text": ""}');
INSERT INTO "entries" VALUES(8,2,1.79888931274821686745e+09,'prompt','{"text":"Clear the cache","uuid":"97a0315b-79d4-466a-95fb-70658e60d3c4","context":"(The compiled context.)"}');
INSERT INTO "entries" VALUES(9,2,1.79888931275408983233e+09,'tool','{"id": "toolu_bdc00728435445829092da41cf8302dc", "name": "Bash", "input": {"command": "echo cleared", "dangerouslyDisableSandbox": true}}');
INSERT INTO "entries" VALUES(10,2,1.79888931499993181229e+09,'tool_result','{"id": "toolu_bdc00728435445829092da41cf8302dc", "text": "cleared", "is_error": false}');
INSERT INTO "entries" VALUES(11,2,1.79888931503205299375e+09,'tool','{"id": "toolu_f1570d7e4da24c75a078b3dc9ffa0734", "name": "Bash", "input": {"command": "echo restarted", "dangerouslyDisableSandbox": true}}');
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
INSERT INTO "events" VALUES(1,1,1.79888930793415284157e+09,'operator','add','pending','Validate signup input',NULL);
INSERT INTO "events" VALUES(2,1,1.79888930934829211231e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(3,1,1.79888931056853151324e+09,'runner','finish','done','',NULL);
INSERT INTO "events" VALUES(4,2,1.79888931085053300857e+09,'operator','add','pending','Clear the cache',NULL);
INSERT INTO "events" VALUES(5,2,1.79888931222760224343e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(6,2,1.79888931276370525364e+09,'runner','ask',NULL,'Bash: echo cleared',NULL);
INSERT INTO "events" VALUES(7,2,1.7988893128294348717e+09,'runner','stall','unfinished','Bash: echo cleared','{"reason": "permission"}');
INSERT INTO "events" VALUES(8,2,1.79888931310410046578e+09,'operator','answered',NULL,'always: Bash: echo cleared',NULL);
INSERT INTO "events" VALUES(9,2,1.79888931310471391678e+09,'operator','answer','pending','',NULL);
INSERT INTO "events" VALUES(10,2,1.79888931444356393808e+09,'runner','run','running','Resumed on laptop.',NULL);
INSERT INTO "events" VALUES(11,2,1.79888931503580427168e+09,'runner','ask',NULL,'Bash: echo restarted',NULL);
INSERT INTO "events" VALUES(12,2,1.79888931511190414431e+09,'runner','stall','unfinished','Bash: echo restarted','{"reason": "permission"}');
INSERT INTO "events" VALUES(13,2,1.79888931531007790565e+09,'operator','message',NULL,'Mind the sessions: café is live',NULL);
INSERT INTO "events" VALUES(14,3,1.79888931538395738596e+09,'operator','add','pending','Write the release notes',NULL);
INSERT INTO "events" VALUES(15,4,1.79888931547911739344e+09,'operator','add','pending','Check the links',NULL);
INSERT INTO "events" VALUES(16,5,1.79888931555849456789e+09,'operator','add','pending','A mistake',NULL);
INSERT INTO "events" VALUES(17,5,1.79888931563107800489e+09,'operator','remove',NULL,'A mistake','{"dir": "/srv/shop"}');
INSERT INTO "events" VALUES(18,6,1.79888931586945366859e+09,'operator','add','proposed','Back off between sync retries',NULL);
INSERT INTO "events" VALUES(19,NULL,1.79888931595752954483e+09,'operator','hold',NULL,'You paused it; `sparetime resume` lets it go on.','{"hold": "operator"}');
CREATE TABLE handoffs (
    task_id   BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT,
    depth     INTEGER NOT NULL CHECK (depth >= 0),
    ttl_days  INTEGER CHECK (ttl_days >= 1),
    approval  TEXT,
    document  TEXT NOT NULL
);
INSERT INTO "handoffs" VALUES(6,NULL,0,3000,'It needed approval where it came from.','{"id": "fc972322-131b-4fb2-93ee-c58821acedf4", "created": {"\u0000": "2026-06-25T14:03:07.120455+00:00"}, "source_agent": "research", "target_agent": "developer", "task_type": "fix", "risk_level": "low", "requires_approval": true, "workflow_mode": "semi-auto", "status": "pending-approval", "summary": "Back off between sync retries", "ttl_days": 3000, "payload": {"context_refs": [], "priority": "normal"}, "result": {"output": null, "completed_by": null, "completed_at": null}, "history": [{"timestamp": {"\u0000": "2026-06-25T14:03:07.120455+00:00"}, "status": "submitted", "actor": "research", "note": "queued"}], "alert_state": {"first_alerted_at": null, "last_alerted_at": null, "alert_count": 0}, "retry_policy": {"next_retry_at": null, "retry_count": 0}}');
CREATE TABLE holds (
    kind   TEXT NOT NULL,
    scope  TEXT NOT NULL,
    model  TEXT NOT NULL,
    detail TEXT NOT NULL,
    since  DOUBLE PRECISION NOT NULL,
    until  DOUBLE PRECISION,
    PRIMARY KEY (kind, scope, model)
);
INSERT INTO "holds" VALUES('operator','','','You paused it; `sparetime resume` lets it go on.',1.79888931595741891856e+09,NULL);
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
INSERT INTO "memos" VALUES('policy:default','{"version": 4, "meter": {"five_hour": [0.1, 1798903707.0], "seven_day": [0.1, 1799321307.0], "read_at": [1798889315.0376759, 1798889315.0376759, 1798889309.8277287], "replies": [0.0, 0.0704], "base": [1798889315.0376759, [0.1, 1798903707.0], [0.1, 1799321307.0]], "user_at": [null, null], "risen": [0.5, 0.07142857142857142], "agents": [0.1005374437570572, 0.05, 0.0002683969394262273, 0.0]}, "habits": {"used": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0019, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "seen": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.131, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "surprise": [-0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.0014163204017141147, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189, -0.001838029924186189], "excess": 0.0, "errors": [0.0, 0.4, 0.14, 1.0], "hour": [499691, 0.0017315396979283436, 0.12018330123123214, 0]}, "uptime": 1.0}');
INSERT INTO "memos" VALUES('notified:laptop','11');
INSERT INTO "memos" VALUES('start:default','[[1798889315.0376759, null, 2, "forecast", 0, 30, 70], 1799237907.0]');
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
INSERT INTO "messages" VALUES(1,2,NULL,'follow-up','operator',1.79888931530966806413e+09,NULL,0,'Mind the sessions: café is live');
CREATE TABLE migrations (
    version    INTEGER PRIMARY KEY,
    applied_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "migrations" VALUES(1,1.79888930792642641066e+09);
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
INSERT INTO "readings" VALUES(1,'default',1.79888930982772874832e+09,'run',0.1,1798903707.0,0.1,1799321307.0,0.1,0.0,NULL);
INSERT INTO "readings" VALUES(2,'default',1.79888931275606966022e+09,'run',0.1,1798903707.0,0.1,1799321307.0,0.0,0.0,NULL);
INSERT INTO "readings" VALUES(3,'default',1.7988893150376758576e+09,'run',0.1,1798903707.0,0.1,1799321307.0,0.0,0.0,NULL);
CREATE TABLE rules (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    signature  TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "rules" VALUES(1,'/srv/shop','Bash','echo cleared [outside the sandbox]',1798889313.10427);
CREATE TABLE runners (
    name    TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    login   TEXT NOT NULL,
    slots   INTEGER NOT NULL,
    serving INTEGER NOT NULL,
    seen_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "runners" VALUES('laptop~00b62919d2','laptop','default',2,0,1.79888931442095541951e+09);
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
INSERT INTO "runs" VALUES(1,1,'laptop~00b62919d2','laptop','default',NULL,0,NULL,1.79888930934843516346e+09,1.79888931056800580022e+09,'finish',NULL,3300,9.00000000000000105471e-03);
INSERT INTO "runs" VALUES(2,2,'laptop~00b62919d2','laptop','default',NULL,0,NULL,1.79888931222786569589e+09,1.79888931282840251919e+09,'stall','ask',1100,0.003);
INSERT INTO "runs" VALUES(3,2,'laptop~00b62919d2','laptop','default',NULL,0,NULL,1.79888931444369220731e+09,1.79888931511115503312e+09,'stall','ask',1100,0.003);
CREATE TABLE tags (
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    tag     TEXT NOT NULL,
    PRIMARY KEY (task_id, tag)
);
INSERT INTO "tags" VALUES(1,'bug');
INSERT INTO "tags" VALUES(1,'api');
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
INSERT INTO "task_keys" VALUES('2acc9df8-74b4-435d-ab5a-b41ed76f4bbd',1);
INSERT INTO "task_keys" VALUES('3a73603d-5050-4864-bdf0-070c6f9f2a83',2);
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
INSERT INTO "tasks" VALUES(1,'383989e5-b3e6-49c9-873a-470803f12c5e','done',NULL,NULL,'Validate signup input','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'api,bug',NULL,NULL,NULL,0,0,0,1.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,'test -e signup.py',0,120,NULL,NULL,'/srv/shop','main','sparetime/1',NULL,0,'540e39fac049ae748e4afb087c1df49d20547a65','96a1ac1d52476fc2a520dd7e7d9150d07d0063f6',0,1,1,0,'2acc9df8-74b4-435d-ab5a-b41ed76f4bbd',1,1,0,0,0,NULL,1.15580944799967255676e+00,3300,0.009,9.00000000000000105471e-03,1.79888930793332934383e+09,1.79888931056831216813e+09,1.79888930934797430035e+09,1.79888931056829714776e+09,'{"learned": ["Addresses are lower case."], "attention": [], "outcome": "done", "summary": "Signup is validated."}','Signup is validated.','Validate signup input');
INSERT INTO "tasks" VALUES(2,'96b24c39-1abf-43e3-8c44-34a4b6039e56','unfinished','permission','Bash: echo restarted','Clear the cache','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,4.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/2',NULL,0,'540e39fac049ae748e4afb087c1df49d20547a65','540e39fac049ae748e4afb087c1df49d20547a65',0,0,0,0,'3a73603d-5050-4864-bdf0-070c6f9f2a83',1,1,1,0,0,NULL,1.12007150000135879963e+00,2200,0.006,0.006,1.79888931084966611868e+09,1.79888931530997943876e+09,1.79888931222661614412e+09,NULL,NULL,NULL,'Clear the cache');
INSERT INTO "tasks" VALUES(3,'cb464179-ac06-4268-ac46-93236abc2d06','pending',NULL,NULL,'Write the release notes','/srv/shop','laptop',2,'spare',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,14.0,0,NULL,1,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/3',NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79888931538312530516e+09,1.79888931538408708573e+09,NULL,NULL,NULL,NULL,'Write the release notes');
INSERT INTO "tasks" VALUES(4,'716d5fb6-2c9a-49a9-93c3-433129158547','pending',NULL,NULL,'Check the links','/srv/shop','laptop',3,'spare',4071265200.0,'0 3 * * 1','Etc/UTC','',NULL,NULL,NULL,0,0,0,15.0,0,4071265200.0,0,NULL,NULL,'observer','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/4',NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79888931547821593281e+09,1798889315.47936,NULL,NULL,NULL,NULL,'Check the links');
INSERT INTO "tasks" VALUES(6,'fc972322-131b-4fb2-93ee-c58821acedf4','proposed',NULL,NULL,'Back off between sync retries','/srv/home/.claude/projects/developer','laptop',3,'manual',NULL,NULL,NULL,'','research','developer','fix',0,0,0,18.0,0,NULL,0,'/srv/home/.claude/projects/developer',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.78239618712045502658e+09,1.78239618712045502658e+09,NULL,NULL,NULL,NULL,'Wait between retries.');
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
CREATE INDEX tasks_by_state ON tasks (state, terminal, archived, id);
CREATE INDEX tasks_listed ON tasks (terminal, archived, id);
CREATE INDEX tasks_by_dir ON tasks (dir, state, terminal, archived, id);
CREATE INDEX tasks_by_agent ON tasks (agent, state, terminal, archived, id) WHERE agent IS NOT NULL;
CREATE INDEX tasks_by_type ON tasks (type, state, terminal, archived, id) WHERE type IS NOT NULL;
CREATE INDEX tasks_to_review ON tasks (id) WHERE files_changed > 0 AND coalesce(reason, '') <> 'merged';
CREATE INDEX tasks_by_due ON tasks (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_quarantined ON tasks (id) WHERE quarantined = 1;
CREATE INDEX task_keys_by_task ON task_keys (task_id);
CREATE INDEX tags_by_name ON tags (tag, task_id);
CREATE INDEX dependencies_by_parent ON dependencies (parent_id);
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
