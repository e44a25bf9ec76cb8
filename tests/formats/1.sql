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
INSERT INTO "asks" VALUES(1,2,'permission','Bash','toolu_2be3dba456b94da9ae31981d9bfab863','echo cleared [outside the sandbox]','The command asks to run outside the sandbox.',0,1.79889483702149367326e+09,'always',1.79889483756108117104e+09,NULL,NULL,'echo cleared','{"command": "echo cleared", "dangerouslyDisableSandbox": true}');
INSERT INTO "asks" VALUES(2,2,'permission','Bash','toolu_f8236cb265bd43c1a209074fbb50df49','echo restarted [outside the sandbox]','The command asks to run outside the sandbox.',1,1.79889484073488187783e+09,NULL,NULL,NULL,NULL,'echo restarted','{"command": "echo restarted", "dangerouslyDisableSandbox": true}');
CREATE TABLE dependencies (
    task_id   BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT NOT NULL CHECK (parent_id <> task_id),
    met       INTEGER NOT NULL,
    tip       TEXT,
    PRIMARY KEY (task_id, parent_id)
);
INSERT INTO "dependencies" VALUES(3,1,1,'2fce337afd195fa13cada294fbecb8f2c77d2462');
INSERT INTO "dependencies" VALUES(3,2,0,'e738fd9353289ac46861b5ea64b64db61ad2ae56');
CREATE TABLE entries (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    at      DOUBLE PRECISION NOT NULL,
    kind    TEXT NOT NULL,
    data    TEXT NOT NULL
);
INSERT INTO "entries" VALUES(1,1,1.79889483184024477008e+09,'prompt','{"text":"Validate signup input","uuid":"e6b2df6e-5f70-41c8-ac91-582cfabb891f","context":"(The compiled context.)"}');
INSERT INTO "entries" VALUES(2,1,1.79889483185229277608e+09,'tool','{"id": "toolu_9453b829c432499dbd0da9b15ac09589", "name": "Write", "input": {"file_path": "signup.py", "content": "VALID = True\n"}}');
INSERT INTO "entries" VALUES(3,1,1.79889483194579744345e+09,'tool_result','{"id": "toolu_9453b829c432499dbd0da9b15ac09589", "text": "File created successfully at: signup.py (file state is current in your context \u2014 no need to Read it back)", "is_error": false}');
INSERT INTO "entries" VALUES(4,1,1.79889483196991634365e+09,'tool','{"id": "toolu_bf1ce3f19935474fa344852d7e0c8399", "name": "mcp__sparetime__report", "input": {"outcome": "done", "summary": "Signup is validated.", "learned": ["Addresses are lower case."]}}');
INSERT INTO "entries" VALUES(5,1,1.79889483206634402277e+09,'tool_result','{"id": "toolu_bf1ce3f19935474fa344852d7e0c8399", "text": "{\"ok\":true}", "is_error": false}');
INSERT INTO "entries" VALUES(6,1,1.79889483224947500233e+09,'text','{"text": "Done.", "uuid": "939a9d59-7af2-4d1d-b6e0-48aad5327047"}');
INSERT INTO "entries" VALUES(7,1,1.79889483388591098784e+09,'check','{"command": "test -e signup.py", "exit_code": 0, "text": ""}');
INSERT INTO "entries" VALUES(8,2,1.79889483699952530864e+09,'prompt','{"text":"Clear the cache","uuid":"1a38f087-c8ad-4c8d-ba42-d2a3a087b0fa","context":"(The compiled context.)"}');
INSERT INTO "entries" VALUES(9,2,1.79889483700577783578e+09,'tool','{"id": "toolu_2be3dba456b94da9ae31981d9bfab863", "name": "Bash", "input": {"command": "echo cleared", "dangerouslyDisableSandbox": true}}');
INSERT INTO "entries" VALUES(10,2,1.79889484061289978023e+09,'tool_result','{"id": "toolu_2be3dba456b94da9ae31981d9bfab863", "text": "cleared", "is_error": false}');
INSERT INTO "entries" VALUES(11,2,1.7988948407175912857e+09,'tool','{"id": "toolu_f8236cb265bd43c1a209074fbb50df49", "name": "Bash", "input": {"command": "echo restarted", "dangerouslyDisableSandbox": true}}');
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
INSERT INTO "events" VALUES(1,1,1.79889482844193410874e+09,'operator','add','pending','Validate signup input',NULL);
INSERT INTO "events" VALUES(2,1,1.79889483082849669457e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(3,1,1.79889483389553833008e+09,'runner','finish','done','',NULL);
INSERT INTO "events" VALUES(4,2,1.79889483435420489314e+09,'operator','add','pending','Clear the cache',NULL);
INSERT INTO "events" VALUES(5,2,1.79889483621824741365e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(6,2,1.79889483702218294148e+09,'runner','ask',NULL,'Bash: echo cleared',NULL);
INSERT INTO "events" VALUES(7,2,1.79889483720538425441e+09,'runner','stall','unfinished','Bash: echo cleared','{"reason": "permission"}');
INSERT INTO "events" VALUES(8,2,1.79889483756139016146e+09,'operator','answered',NULL,'always: Bash: echo cleared',NULL);
INSERT INTO "events" VALUES(9,2,1.79889483756269216536e+09,'operator','answer','pending','',NULL);
INSERT INTO "events" VALUES(10,2,1.79889483939463090894e+09,'runner','run','running','Resumed on laptop.',NULL);
INSERT INTO "events" VALUES(11,2,1.79889484073543763163e+09,'runner','ask',NULL,'Bash: echo restarted',NULL);
INSERT INTO "events" VALUES(12,2,1.79889484089804673199e+09,'runner','stall','unfinished','Bash: echo restarted','{"reason": "permission"}');
INSERT INTO "events" VALUES(13,2,1.79889484125844955446e+09,'operator','message',NULL,'Mind the sessions: café is live',NULL);
INSERT INTO "events" VALUES(14,3,1.79889484138410735126e+09,'operator','add','pending','Write the release notes',NULL);
INSERT INTO "events" VALUES(15,4,1.79889484152356696122e+09,'operator','add','pending','Check the links',NULL);
INSERT INTO "events" VALUES(16,5,1.79889484163450026513e+09,'operator','add','pending','A mistake',NULL);
INSERT INTO "events" VALUES(17,5,1.79889484170982861524e+09,'operator','remove',NULL,'A mistake','{"dir": "/srv/shop"}');
INSERT INTO "events" VALUES(18,6,1.7988948420237960815e+09,'operator','add','proposed','Back off between sync retries',NULL);
INSERT INTO "events" VALUES(19,NULL,1.79889484216445851329e+09,'operator','hold',NULL,'You paused it; `sparetime resume` lets it go on.','{"hold": "operator"}');
CREATE TABLE handoffs (
    task_id   BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT,
    depth     INTEGER NOT NULL CHECK (depth >= 0),
    ttl_days  INTEGER CHECK (ttl_days >= 1),
    approval  TEXT,
    document  TEXT NOT NULL
);
INSERT INTO "handoffs" VALUES(6,NULL,0,3000,'It needed approval where it came from.','{"id": "6d222d51-9491-4f8e-b512-c08f3bcb7a1d", "created": {"\u0000": "2026-06-25T14:03:07.120455+00:00"}, "source_agent": "research", "target_agent": "developer", "task_type": "fix", "risk_level": "low", "requires_approval": true, "workflow_mode": "semi-auto", "status": "pending-approval", "summary": "Back off between sync retries", "ttl_days": 3000, "payload": {"context_refs": [], "priority": "normal"}, "result": {"output": null, "completed_by": null, "completed_at": null}, "history": [{"timestamp": {"\u0000": "2026-06-25T14:03:07.120455+00:00"}, "status": "submitted", "actor": "research", "note": "queued"}], "alert_state": {"first_alerted_at": null, "last_alerted_at": null, "alert_count": 0}, "retry_policy": {"next_retry_at": null, "retry_count": 0}}');
CREATE TABLE holds (
    kind   TEXT NOT NULL,
    scope  TEXT NOT NULL,
    model  TEXT NOT NULL,
    detail TEXT NOT NULL,
    since  DOUBLE PRECISION NOT NULL,
    until  DOUBLE PRECISION,
    PRIMARY KEY (kind, scope, model)
);
INSERT INTO "holds" VALUES('operator','','','You paused it; `sparetime resume` lets it go on.',1.7988948421642692089e+09,NULL);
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
INSERT INTO "memos" VALUES('policy:default','{"version": 4, "meter": {"five_hour": [0.1, 1798909228.0], "seven_day": [0.1, 1799326828.0], "read_at": [1798894840.7287645, 1798894840.7287645, 1798894831.857175], "replies": [0.0, 0.0704], "base": [1798894840.7287645, [0.1, 1798909228.0], [0.1, 1799326828.0]], "user_at": [null, null], "risen": [0.5, 0.07142857142857142], "agents": [0.1012105636464225, 0.05, 0.0006036258497691578, 0.0]}, "habits": {"used": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "seen": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.248, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "surprise": [-0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018311125256549859, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941, -0.0018380298475984941], "excess": 0.0, "errors": [0.0, 0.4, 0.14, 1.0], "hour": [499693, 3.226132388095822e-05, 0.004676584841176521, 0]}, "uptime": 1.0}');
INSERT INTO "memos" VALUES('notified:laptop','11');
INSERT INTO "memos" VALUES('start:default','[[1798894840.7287645, null, 2, "forecast", 0, 30, 70], 1799243428.0]');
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
INSERT INTO "messages" VALUES(1,2,NULL,'follow-up','operator',1.79889484125661015508e+09,NULL,0,'Mind the sessions: café is live');
CREATE TABLE migrations (
    version    INTEGER PRIMARY KEY,
    applied_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "migrations" VALUES(1,1.79889482842687678338e+09);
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
INSERT INTO "readings" VALUES(1,'default',1.79889483185717511176e+09,'run',0.1,1798909228.0,0.1,1799326828.0,0.1,0.0,NULL);
INSERT INTO "readings" VALUES(2,'default',1.79889483700939702983e+09,'run',0.1,1798909228.0,0.1,1799326828.0,0.0,0.0,NULL);
INSERT INTO "readings" VALUES(3,'default',1.79889484072876453405e+09,'run',0.1,1798909228.0,0.1,1799326828.0,0.0,0.0,NULL);
CREATE TABLE rules (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    signature  TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "rules" VALUES(1,'/srv/shop','Bash','echo cleared [outside the sandbox]',1.79889483756204771993e+09);
CREATE TABLE runners (
    name    TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    login   TEXT NOT NULL,
    slots   INTEGER NOT NULL,
    serving INTEGER NOT NULL,
    seen_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "runners" VALUES('laptop~00aedfc1cf','laptop','default',2,0,1.79889483934087800976e+09);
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
INSERT INTO "runs" VALUES(1,1,'laptop~00aedfc1cf','laptop','default',NULL,0,NULL,1.79889483083270382878e+09,1.79889483389488887788e+09,'finish',NULL,3300,9.00000000000000105471e-03);
INSERT INTO "runs" VALUES(2,2,'laptop~00aedfc1cf','laptop','default',NULL,0,NULL,1.79889483621840810777e+09,1.79889483720477700232e+09,'stall','ask',1100,0.003);
INSERT INTO "runs" VALUES(3,2,'laptop~00aedfc1cf','laptop','default',NULL,0,NULL,1.79889483939481806748e+09,1.79889484089740204816e+09,'stall','ask',1100,0.003);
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
INSERT INTO "task_keys" VALUES('046630c8-cc77-4e80-b7ed-dd3b8b268164',1);
INSERT INTO "task_keys" VALUES('bf6f3199-5eca-4ac6-b5b4-02bac830530a',2);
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
INSERT INTO "tasks" VALUES(1,'b8c91ca5-65e5-459e-a0a1-c06ee2adfa5f','done',NULL,NULL,'Validate signup input','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'api,bug',NULL,NULL,NULL,0,0,0,1.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,'test -e signup.py',0,120,NULL,NULL,'/srv/shop','main','sparetime/1',NULL,0,'e738fd9353289ac46861b5ea64b64db61ad2ae56','2fce337afd195fa13cada294fbecb8f2c77d2462',0,1,1,0,'046630c8-cc77-4e80-b7ed-dd3b8b268164',1,1,0,0,0,NULL,2.8993508139992627548e+00,3300,0.009,9.00000000000000105471e-03,1.79889482844098687166e+09,1.79889483389523601526e+09,1.79889483082794213297e+09,1.79889483389513802529e+09,'{"learned": ["Addresses are lower case."], "attention": [], "outcome": "done", "summary": "Signup is validated."}','Signup is validated.','Validate signup input');
INSERT INTO "tasks" VALUES(2,'6b96da8c-fee9-477a-8dd4-2e249934fbe9','unfinished','permission','Bash: echo restarted','Clear the cache','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,4.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/2',NULL,0,'e738fd9353289ac46861b5ea64b64db61ad2ae56','e738fd9353289ac46861b5ea64b64db61ad2ae56',0,0,0,0,'bf6f3199-5eca-4ac6-b5b4-02bac830530a',1,1,1,0,0,NULL,2.12487624799905461259e+00,2200,0.006,0.006,1.79889483435332512856e+09,1.79889484125707197186e+09,1.7988948362176880836e+09,NULL,NULL,NULL,'Clear the cache');
INSERT INTO "tasks" VALUES(3,'f32c575d-8ab0-4e4f-81eb-54a9027c06ea','pending',NULL,NULL,'Write the release notes','/srv/shop','laptop',2,'spare',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,14.0,0,NULL,1,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/3',NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.7988948413831515312e+09,1.7988948413831515312e+09,NULL,NULL,NULL,NULL,'Write the release notes');
INSERT INTO "tasks" VALUES(4,'0eeec82e-ea65-4daf-a290-d94e714f7e96','pending',NULL,NULL,'Check the links','/srv/shop','laptop',3,'spare',4071265200.0,'0 3 * * 1','Etc/UTC','',NULL,NULL,NULL,0,0,0,15.0,0,4071265200.0,0,NULL,NULL,'observer','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/4',NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79889484152255606655e+09,1.79889484152255606655e+09,NULL,NULL,NULL,NULL,'Check the links');
INSERT INTO "tasks" VALUES(6,'6d222d51-9491-4f8e-b512-c08f3bcb7a1d','proposed',NULL,NULL,'Back off between sync retries','/srv/home/.claude/projects/developer','laptop',3,'manual',NULL,NULL,NULL,'','research','developer','fix',0,0,0,18.0,0,NULL,0,'/srv/home/.claude/projects/developer',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.78239618712045502658e+09,1.78239618712045502658e+09,NULL,NULL,NULL,NULL,'Wait between retries.');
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
