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
INSERT INTO "asks" VALUES(1,2,'permission','Bash','toolu_5834719863194f199bad43233753bb3e','echo cleared [outside the sandbox]','The command asks to run outside the sandbox.',0,1.79889418065577697753e+09,'always',1.798894181248052597e+09,NULL,NULL,'echo cleared','{"command": "echo cleared", "dangerouslyDisableSandbox": true}');
INSERT INTO "asks" VALUES(2,2,'permission','Bash','toolu_e99c5dbc53954b21a8a7d75042c81012','echo restarted [outside the sandbox]','The command asks to run outside the sandbox.',1,1.79889418542564940455e+09,NULL,NULL,NULL,NULL,'echo restarted','{"command": "echo restarted", "dangerouslyDisableSandbox": true}');
CREATE TABLE dependencies (
    task_id   BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT NOT NULL CHECK (parent_id <> task_id),
    met       INTEGER NOT NULL,
    tip       TEXT,
    PRIMARY KEY (task_id, parent_id)
);
INSERT INTO "dependencies" VALUES(3,1,1,'2a36abad28c60b64aa26660b62960aba33059325');
INSERT INTO "dependencies" VALUES(3,2,0,'84dc05cec10f578fef1ed6ddc92e045a9d2c021e');
CREATE TABLE entries (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    at      DOUBLE PRECISION NOT NULL,
    kind    TEXT NOT NULL,
    data    TEXT NOT NULL
);
INSERT INTO "entries" VALUES(1,1,1.79889417182710123063e+09,'prompt','{"text":"Validate signup input","uuid":"30fd16e0-ed4d-4e17-a021-6a5134d571b6","context":"(The compiled context.)"}');
INSERT INTO "entries" VALUES(2,1,1.79889417184823489186e+09,'tool','{"id": "toolu_6164a8bedddc4656a51e21a9fd9abcf6", "name": "Write", "input": {"file_path": "signup.py", "content": "VALID = True\n"}}');
INSERT INTO "entries" VALUES(3,1,1.79889417200913262363e+09,'tool_result','{"id": "toolu_6164a8bedddc4656a51e21a9fd9abcf6", "text": "File created successfully at: signup.py (file state is current in your context \u2014 no need to Read it back)", "is_error": false}');
INSERT INTO "entries" VALUES(4,1,1.79889417206316399571e+09,'tool','{"id": "toolu_8d688c0c581c46c692ba21b23cd6742d", "name": "mcp__sparetime__report", "input": {"outcome": "done", "summary": "Signup is validated.", "learned": ["Addresses are lower case."]}}');
INSERT INTO "entries" VALUES(5,1,1.79889417211757540702e+09,'tool_result','{"id": "toolu_8d688c0c581c46c692ba21b23cd6742d", "text": "{\"ok\":true}", "is_error": false}');
INSERT INTO "entries" VALUES(6,1,1.79889417215366911881e+09,'text','{"text": "Done.", "uuid": "645eff4f-7024-42fc-b87c-8b6e8d6347a5"}');
INSERT INTO "entries" VALUES(7,1,1.79889417508326792715e+09,'check','{"command": "test -e signup.py", "exit_code": 0, "text": ""}');
INSERT INTO "entries" VALUES(8,2,1.79889418062079834933e+09,'prompt','{"text":"Clear the cache","uuid":"c8c953ac-e733-4930-a55f-a2d46b5c01d8","context":"(The compiled context.)"}');
INSERT INTO "entries" VALUES(9,2,1.79889418063201498979e+09,'tool','{"id": "toolu_5834719863194f199bad43233753bb3e", "name": "Bash", "input": {"command": "echo cleared", "dangerouslyDisableSandbox": true}}');
INSERT INTO "entries" VALUES(10,2,1.79889418534342288968e+09,'tool_result','{"id": "toolu_5834719863194f199bad43233753bb3e", "text": "cleared", "is_error": false}');
INSERT INTO "entries" VALUES(11,2,1.79889418540101194386e+09,'tool','{"id": "toolu_e99c5dbc53954b21a8a7d75042c81012", "name": "Bash", "input": {"command": "echo restarted", "dangerouslyDisableSandbox": true}}');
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
INSERT INTO "events" VALUES(1,1,1.79889416659111213685e+09,'operator','add','pending','Validate signup input',NULL);
INSERT INTO "events" VALUES(2,1,1.79889417017448520657e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(3,1,1.7988941751143090725e+09,'runner','finish','done','',NULL);
INSERT INTO "events" VALUES(4,2,1.7988941756394369602e+09,'operator','add','pending','Clear the cache',NULL);
INSERT INTO "events" VALUES(5,2,1.79889417908639430996e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(6,2,1.79889418065612578388e+09,'runner','ask',NULL,'Bash: echo cleared',NULL);
INSERT INTO "events" VALUES(7,2,1.79889418091613459589e+09,'runner','stall','unfinished','Bash: echo cleared','{"reason": "permission"}');
INSERT INTO "events" VALUES(8,2,1.79889418124821662899e+09,'operator','answered',NULL,'always: Bash: echo cleared',NULL);
INSERT INTO "events" VALUES(9,2,1.79889418125016093252e+09,'operator','answer','pending','',NULL);
INSERT INTO "events" VALUES(10,2,1.79889418415188574794e+09,'runner','run','running','Resumed on laptop.',NULL);
INSERT INTO "events" VALUES(11,2,1.798894185427721262e+09,'runner','ask',NULL,'Bash: echo restarted',NULL);
INSERT INTO "events" VALUES(12,2,1.79889418560554218296e+09,'runner','stall','unfinished','Bash: echo restarted','{"reason": "permission"}');
INSERT INTO "events" VALUES(13,2,1.79889418595320463179e+09,'operator','message',NULL,'Mind the sessions: café is live',NULL);
INSERT INTO "events" VALUES(14,3,1.79889418607936763761e+09,'operator','add','pending','Write the release notes',NULL);
INSERT INTO "events" VALUES(15,4,1.79889418630695271496e+09,'operator','add','pending','Check the links',NULL);
INSERT INTO "events" VALUES(16,5,1.79889418642994856835e+09,'operator','add','pending','A mistake',NULL);
INSERT INTO "events" VALUES(17,5,1.79889418659657144543e+09,'operator','remove',NULL,'A mistake','{"dir": "/srv/shop"}');
INSERT INTO "events" VALUES(18,6,1.79889418697252202036e+09,'operator','add','proposed','Back off between sync retries',NULL);
INSERT INTO "events" VALUES(19,NULL,1.79889418708277893073e+09,'operator','hold',NULL,'You paused it; `sparetime resume` lets it go on.','{"hold": "operator"}');
CREATE TABLE handoffs (
    task_id   BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT,
    depth     INTEGER NOT NULL CHECK (depth >= 0),
    ttl_days  INTEGER CHECK (ttl_days >= 1),
    approval  TEXT,
    document  TEXT NOT NULL
);
INSERT INTO "handoffs" VALUES(6,NULL,0,3000,'It needed approval where it came from.','{"id": "4d79e03b-56af-4d57-a812-0d5178de1819", "created": {"\u0000": "2026-06-25T14:03:07.120455+00:00"}, "source_agent": "research", "target_agent": "developer", "task_type": "fix", "risk_level": "low", "requires_approval": true, "workflow_mode": "semi-auto", "status": "pending-approval", "summary": "Back off between sync retries", "ttl_days": 3000, "payload": {"context_refs": [], "priority": "normal"}, "result": {"output": null, "completed_by": null, "completed_at": null}, "history": [{"timestamp": {"\u0000": "2026-06-25T14:03:07.120455+00:00"}, "status": "submitted", "actor": "research", "note": "queued"}], "alert_state": {"first_alerted_at": null, "last_alerted_at": null, "alert_count": 0}, "retry_policy": {"next_retry_at": null, "retry_count": 0}}');
CREATE TABLE holds (
    kind   TEXT NOT NULL,
    scope  TEXT NOT NULL,
    model  TEXT NOT NULL,
    detail TEXT NOT NULL,
    since  DOUBLE PRECISION NOT NULL,
    until  DOUBLE PRECISION,
    PRIMARY KEY (kind, scope, model)
);
INSERT INTO "holds" VALUES('operator','','','You paused it; `sparetime resume` lets it go on.',1.79889418708269095423e+09,NULL);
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
INSERT INTO "memos" VALUES('policy:default','{"version": 4, "meter": {"five_hour": [0.1, 1798908566.0], "seven_day": [0.1, 1799326166.0], "read_at": [1798894185.411581, 1798894185.411581, 1798894171.853885], "replies": [0.0, 0.0704], "base": [1798894185.411581, [0.1, 1798908566.0], [0.1, 1799326166.0]], "user_at": [null, null], "risen": [0.5, 0.07142857142857142], "agents": [0.10175969978173574, 0.05, 0.0008770509375396382, 0.0]}, "habits": {"used": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0006, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "seen": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.044, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "surprise": [-0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0011052874351481785, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216, -0.0018380296986864216], "excess": 0.0, "errors": [0.0, 0.4, 0.14, 1.0], "hour": [499692, 0.0030094860815802938, 0.21013777752161852, 0]}, "uptime": 1.0}');
INSERT INTO "memos" VALUES('notified:laptop','11');
INSERT INTO "memos" VALUES('start:default','[[1798894185.411581, null, 2, "forecast", 0, 30, 70], 1799242766.0]');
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
INSERT INTO "messages" VALUES(1,2,NULL,'follow-up','operator',1.79889418595237016674e+09,NULL,0,'Mind the sessions: café is live');
CREATE TABLE migrations (
    version    INTEGER PRIMARY KEY,
    applied_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "migrations" VALUES(1,1.79889416656783151628e+09);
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
INSERT INTO "readings" VALUES(1,'default',1.79889417185388493535e+09,'run',0.1,1798908566.0,0.1,1799326166.0,0.1,0.0,NULL);
INSERT INTO "readings" VALUES(2,'default',1.79889418064415812495e+09,'run',0.1,1798908566.0,0.1,1799326166.0,0.0,0.0,NULL);
INSERT INTO "readings" VALUES(3,'default',1.79889418541158103937e+09,'run',0.1,1798908566.0,0.1,1799326166.0,0.0,0.0,NULL);
CREATE TABLE rules (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    signature  TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "rules" VALUES(1,'/srv/shop','Bash','echo cleared [outside the sandbox]',1.79889418124838948247e+09);
CREATE TABLE runners (
    name    TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    login   TEXT NOT NULL,
    slots   INTEGER NOT NULL,
    serving INTEGER NOT NULL,
    seen_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "runners" VALUES('laptop~004a06e2cb','laptop','default',2,0,1.79889418412047171597e+09);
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
INSERT INTO "runs" VALUES(1,1,'laptop~004a06e2cb','laptop','default',NULL,0,NULL,1.79889417017464852332e+09,1.79889417511344933513e+09,'finish',NULL,3300,9.00000000000000105471e-03);
INSERT INTO "runs" VALUES(2,2,'laptop~004a06e2cb','laptop','default',NULL,0,NULL,1.79889417909886145585e+09,1.79889418091470551486e+09,'stall','ask',1100,0.003);
INSERT INTO "runs" VALUES(3,2,'laptop~004a06e2cb','laptop','default',NULL,0,NULL,1.79889418415207028392e+09,1.79889418560497689244e+09,'stall','ask',1100,0.003);
CREATE TABLE tags (
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    tag     TEXT NOT NULL,
    PRIMARY KEY (task_id, tag)
);
INSERT INTO "tags" VALUES(1,'api');
INSERT INTO "tags" VALUES(1,'bug');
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
INSERT INTO "task_keys" VALUES('160a2c06-65d2-46db-8b38-7d1983976482',1);
INSERT INTO "task_keys" VALUES('8209c18c-4020-42e8-9dbf-7b0c7e653151',2);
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
INSERT INTO "tasks" VALUES(1,'3fc9e683-5b4b-4b17-a7e0-e346705756bc','done',NULL,NULL,'Validate signup input','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'api,bug',NULL,NULL,NULL,0,0,0,1.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,'test -e signup.py',0,120,NULL,NULL,'/srv/shop','main','sparetime/1',NULL,0,'84dc05cec10f578fef1ed6ddc92e045a9d2c021e','2a36abad28c60b64aa26660b62960aba33059325',0,1,1,0,'160a2c06-65d2-46db-8b38-7d1983976482',1,1,0,0,0,NULL,4.62603282199961540754e+00,3300,0.009,9.00000000000000105471e-03,1.79889416659018373488e+09,1.79889417511399674412e+09,1.79889417017254328728e+09,1.79889417511387848854e+09,'{"learned": ["Addresses are lower case."], "attention": [], "outcome": "done", "summary": "Signup is validated."}','Signup is validated.','Validate signup input');
INSERT INTO "tasks" VALUES(2,'a97f544c-41f4-4a4b-b405-b20b7ab5b900','unfinished','permission','Bash: echo restarted','Clear the cache','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,4.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/2',NULL,0,'84dc05cec10f578fef1ed6ddc92e045a9d2c021e','84dc05cec10f578fef1ed6ddc92e045a9d2c021e',0,0,0,0,'8209c18c-4020-42e8-9dbf-7b0c7e653151',1,1,1,0,0,NULL,2.78780723199997737538e+00,2200,0.006,0.006,1.79889417563211870187e+09,1.79889418595301985742e+09,1.79889417908586573603e+09,NULL,NULL,NULL,'Clear the cache');
INSERT INTO "tasks" VALUES(3,'2c101b64-9236-473d-aadf-d4c10ad23930','pending',NULL,NULL,'Write the release notes','/srv/shop','laptop',2,'spare',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,14.0,0,NULL,1,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/3',NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79889418607622504232e+09,1.79889418607622504232e+09,NULL,NULL,NULL,NULL,'Write the release notes');
INSERT INTO "tasks" VALUES(4,'7219f0b6-465a-454d-ba21-0f594e6bd84e','pending',NULL,NULL,'Check the links','/srv/shop','laptop',3,'spare',4071265200.0,'0 3 * * 1','Etc/UTC','',NULL,NULL,NULL,0,0,0,15.0,0,4071265200.0,0,NULL,NULL,'observer','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/4',NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79889418630587220185e+09,1.79889418630587220185e+09,NULL,NULL,NULL,NULL,'Check the links');
INSERT INTO "tasks" VALUES(6,'4d79e03b-56af-4d57-a812-0d5178de1819','proposed',NULL,NULL,'Back off between sync retries','/srv/home/.claude/projects/developer','laptop',3,'manual',NULL,NULL,NULL,'','research','developer','fix',0,0,0,18.0,0,NULL,0,'/srv/home/.claude/projects/developer',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.78239618712045502658e+09,1.78239618712045502658e+09,NULL,NULL,NULL,NULL,'Wait between retries.');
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
