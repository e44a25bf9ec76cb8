-- A queue in every state, as version 0.1.0 stored it. 1-every-state.json is its `ls --all --json`.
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
INSERT INTO "asks" VALUES(1,5,'question',NULL,NULL,NULL,'',0,1.79891454570703554155e+09,NULL,NULL,NULL,NULL,'Which database?','{}');
CREATE TABLE dependencies (
    task_id   BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT NOT NULL CHECK (parent_id <> task_id),
    met       INTEGER NOT NULL,
    tip       TEXT,
    PRIMARY KEY (task_id, parent_id)
);
INSERT INTO "dependencies" VALUES(9,4,0,NULL);
CREATE TABLE entries (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    at      DOUBLE PRECISION NOT NULL,
    kind    TEXT NOT NULL,
    data    TEXT NOT NULL
);
INSERT INTO "entries" VALUES(1,1,1.7989145400666670799e+09,'prompt','{"text": "Follow the script\n\nSCRIPT:[{\"tool\": \"Write\", \"input\": {\"file_path\": \"a.py\", \"content\": \"a = 1\\n\"}}]", "uuid": "35023fc7-6876-43ed-9617-86abde802e6b", "context": "<!-- Sparetime context | task: 1 | level: craftsman | generated: 2027-01-02T18:28:59+00:00 -->\n\n# Agent session\n\nSparetime started you on a queued task. The run is unattended: nobody is watching it. When you need to know what a file holds, read it; do not guess.\n\n## queue-worker CLI\n\nFollow-up work can be queued with the `mcp__sparetime__queue_task` tool, not from the shell.\n\n## Context files\n\nThe files below share 24,000 characters. The behavior rules outrank any prompt.\n\n### Agent identity\n(file not found)\n\n### Project context\n(file not found)\n\n### Behavior rules\n(file not found)\n\n### Working procedures\n(file not found)\n\n### Learned project facts\n(file not found)\n\n### Recent session history\n(none yet)\n\n## Automation level: craftsman\n\n### Allowed\n- Delete files in the workspace (`delete_files`)\n- Read git history, status and diffs (`git_read`)\n- Install packages from the registries that this machine uses (`net_packages`)\n- Read files (`read_files`)\n- Run shell commands, such as tests and builds (`run_shell`)\n- Leave an episode in the project''s memory (`write_agent_memory`)\n- Propose facts for the project''s memory (`write_agent_proposed`)\n- Leave a briefing for the user (`write_briefing`)\n- Stop and ask the user a question (`write_checkpoint`)\n- Show changes as a diff in a dry run (`write_dryrun`)\n- Create and edit files in the workspace (`write_files`)\n\n### Not allowed\n- Push the task''s own branch and open a pull request for it (`git_push`)\n- Stage and commit on the task''s own branch (`git_stage_commit`)\n- Reach any host on the network (`net_full`)\n- Run deploy scripts, with the user''s SSH and cloud keys (`run_deploy_scripts`)\n- Edit the project''s semantic and procedural memory directly (`write_agent_direct`)\n\nThese limits are enforced. Anything beyond them, listed or not, is put to the user as an ask, and the task may wait hours for the answer. Try such a step only if the task needs it, and never work around a refusal.\n\n## Output conventions\n\n- At the end, call `mcp__sparetime__report` once, with `outcome` (done, partial or failed), `summary` (what you did), `learned` (a list of lasting facts about the project, often empty) and `attention` (a list of things that the user should look at). Say done only if all of it is done.\n- Do not write into `.agent/`. Sparetime keeps those records from your report.\n- When only the user can decide something, ask with `AskUserQuestion`. Decide the rest yourself.\n- You work in a private copy, on the branch `sparetime/1`. Uncommitted work is saved to that branch for you.\n- The shell can write only here and in `$TMPDIR`, so install packages locally, as into a virtual environment. Delete any build output and scratch files of yours that git does not ignore.\n- Git is read-only to you, `git stash`, `restore`, `mv` and `rm` included. Change the files themselves, and get an old version with `git show`.\n\n## Your task\n\n"}');
INSERT INTO "entries" VALUES(2,1,1.79891454006828856466e+09,'tool','{"id": "toolu_f8ed01fd31304407bbdc4d2264a98248", "name": "Write", "input": {"file_path": "a.py", "content": "a = 1\n"}}');
INSERT INTO "entries" VALUES(3,1,1.79891454010175228113e+09,'tool_result','{"id": "toolu_f8ed01fd31304407bbdc4d2264a98248", "text": "File created successfully at: a.py (file state is current in your context \u2014 no need to Read it back)", "is_error": false}');
INSERT INTO "entries" VALUES(4,1,1.79891454011658477778e+09,'text','{"text": "done", "uuid": "450fb15b-167a-4225-963c-f17444c52506"}');
INSERT INTO "entries" VALUES(5,2,1.79891454253386378291e+09,'prompt','{"text": "Follow the script\n\nSCRIPT:[{\"tool\": \"Write\", \"input\": {\"file_path\": \"b.py\", \"content\": \"b = 1\\n\"}}]", "uuid": "effce2e1-b1ef-4e19-9921-7207b5d3a67a", "context": "<!-- Sparetime context | task: 2 | level: craftsman | generated: 2027-01-02T18:29:02+00:00 -->\n\n# Agent session\n\nSparetime started you on a queued task. The run is unattended: nobody is watching it. When you need to know what a file holds, read it; do not guess.\n\n## queue-worker CLI\n\nFollow-up work can be queued with the `mcp__sparetime__queue_task` tool, not from the shell.\n\n## Context files\n\nThe files below share 24,000 characters. The behavior rules outrank any prompt.\n\n### Agent identity\n(file not found)\n\n### Project context\n(file not found)\n\n### Behavior rules\n(file not found)\n\n### Working procedures\n(file not found)\n\n### Learned project facts\n(file not found)\n\n### Recent session history\n(none yet)\n\n## Automation level: craftsman\n\n### Allowed\n- Delete files in the workspace (`delete_files`)\n- Read git history, status and diffs (`git_read`)\n- Install packages from the registries that this machine uses (`net_packages`)\n- Read files (`read_files`)\n- Run shell commands, such as tests and builds (`run_shell`)\n- Leave an episode in the project''s memory (`write_agent_memory`)\n- Propose facts for the project''s memory (`write_agent_proposed`)\n- Leave a briefing for the user (`write_briefing`)\n- Stop and ask the user a question (`write_checkpoint`)\n- Show changes as a diff in a dry run (`write_dryrun`)\n- Create and edit files in the workspace (`write_files`)\n\n### Not allowed\n- Push the task''s own branch and open a pull request for it (`git_push`)\n- Stage and commit on the task''s own branch (`git_stage_commit`)\n- Reach any host on the network (`net_full`)\n- Run deploy scripts, with the user''s SSH and cloud keys (`run_deploy_scripts`)\n- Edit the project''s semantic and procedural memory directly (`write_agent_direct`)\n\nThese limits are enforced. Anything beyond them, listed or not, is put to the user as an ask, and the task may wait hours for the answer. Try such a step only if the task needs it, and never work around a refusal.\n\n## Output conventions\n\n- At the end, call `mcp__sparetime__report` once, with `outcome` (done, partial or failed), `summary` (what you did), `learned` (a list of lasting facts about the project, often empty) and `attention` (a list of things that the user should look at). Say done only if all of it is done.\n- Do not write into `.agent/`. Sparetime keeps those records from your report.\n- When only the user can decide something, ask with `AskUserQuestion`. Decide the rest yourself.\n- You work in a private copy, on the branch `sparetime/2`. Uncommitted work is saved to that branch for you.\n- The shell can write only here and in `$TMPDIR`, so install packages locally, as into a virtual environment. Delete any build output and scratch files of yours that git does not ignore.\n- Git is read-only to you, `git stash`, `restore`, `mv` and `rm` included. Change the files themselves, and get an old version with `git show`.\n\n## Your task\n\n"}');
INSERT INTO "entries" VALUES(6,2,1.79891454253654503817e+09,'tool','{"id": "toolu_dcc60406a35f4444ac14c4e89caa7750", "name": "Write", "input": {"file_path": "b.py", "content": "b = 1\n"}}');
INSERT INTO "entries" VALUES(7,2,1.79891454257149648659e+09,'tool_result','{"id": "toolu_dcc60406a35f4444ac14c4e89caa7750", "text": "File created successfully at: b.py (file state is current in your context \u2014 no need to Read it back)", "is_error": false}');
INSERT INTO "entries" VALUES(8,2,1.79891454258635759356e+09,'text','{"text": "done", "uuid": "d584eb60-d8dd-4f1d-9728-c247ae6a9e40"}');
INSERT INTO "entries" VALUES(9,3,1.79891454479837083818e+09,'prompt','{"text": "Follow the script\n\nSCRIPT:[{\"tool\": \"Write\", \"input\": {\"file_path\": \"c.py\", \"content\": \"c = 1\\n\"}}]", "uuid": "b439119d-30b3-4fd1-8871-9ada0ac088d2", "context": "<!-- Sparetime context | task: 3 | level: craftsman | generated: 2027-01-02T18:29:04+00:00 -->\n\n# Agent session\n\nSparetime started you on a queued task. The run is unattended: nobody is watching it. When you need to know what a file holds, read it; do not guess.\n\n## queue-worker CLI\n\nFollow-up work can be queued with the `mcp__sparetime__queue_task` tool, not from the shell.\n\n## Context files\n\nThe files below share 24,000 characters. The behavior rules outrank any prompt.\n\n### Agent identity\n(file not found)\n\n### Project context\n(file not found)\n\n### Behavior rules\n(file not found)\n\n### Working procedures\n(file not found)\n\n### Learned project facts\n(file not found)\n\n### Recent session history\n(none yet)\n\n## Automation level: craftsman\n\n### Allowed\n- Delete files in the workspace (`delete_files`)\n- Read git history, status and diffs (`git_read`)\n- Install packages from the registries that this machine uses (`net_packages`)\n- Read files (`read_files`)\n- Run shell commands, such as tests and builds (`run_shell`)\n- Leave an episode in the project''s memory (`write_agent_memory`)\n- Propose facts for the project''s memory (`write_agent_proposed`)\n- Leave a briefing for the user (`write_briefing`)\n- Stop and ask the user a question (`write_checkpoint`)\n- Show changes as a diff in a dry run (`write_dryrun`)\n- Create and edit files in the workspace (`write_files`)\n\n### Not allowed\n- Push the task''s own branch and open a pull request for it (`git_push`)\n- Stage and commit on the task''s own branch (`git_stage_commit`)\n- Reach any host on the network (`net_full`)\n- Run deploy scripts, with the user''s SSH and cloud keys (`run_deploy_scripts`)\n- Edit the project''s semantic and procedural memory directly (`write_agent_direct`)\n\nThese limits are enforced. Anything beyond them, listed or not, is put to the user as an ask, and the task may wait hours for the answer. Try such a step only if the task needs it, and never work around a refusal.\n\n## Output conventions\n\n- At the end, call `mcp__sparetime__report` once, with `outcome` (done, partial or failed), `summary` (what you did), `learned` (a list of lasting facts about the project, often empty) and `attention` (a list of things that the user should look at). Say done only if all of it is done.\n- Do not write into `.agent/`. Sparetime keeps those records from your report.\n- When only the user can decide something, ask with `AskUserQuestion`. Decide the rest yourself.\n- You work in a private copy, on the branch `sparetime/3`. Uncommitted work is saved to that branch for you.\n- The shell can write only here and in `$TMPDIR`, so install packages locally, as into a virtual environment. Delete any build output and scratch files of yours that git does not ignore.\n- Git is read-only to you, `git stash`, `restore`, `mv` and `rm` included. Change the files themselves, and get an old version with `git show`.\n\n## Your task\n\n"}');
INSERT INTO "entries" VALUES(10,3,1.79891454480226516731e+09,'tool','{"id": "toolu_27144d359b7344e5b951212d9f6b6465", "name": "Write", "input": {"file_path": "c.py", "content": "c = 1\n"}}');
INSERT INTO "entries" VALUES(11,3,1.79891454483350443846e+09,'tool_result','{"id": "toolu_27144d359b7344e5b951212d9f6b6465", "text": "File created successfully at: c.py (file state is current in your context \u2014 no need to Read it back)", "is_error": false}');
INSERT INTO "entries" VALUES(12,3,1.79891454485098576548e+09,'text','{"text": "done", "uuid": "2adea510-a328-4e63-9b92-f7a3971ad10e"}');
INSERT INTO "entries" VALUES(13,6,1.79891454753565311428e+09,'prompt','{"text": "Follow the script\n\nSCRIPT:[{\"tool\": \"Bash\", \"input\": {\"command\": \"echo 1 >> log; sleep 4\"}}, {\"tool\": \"Bash\", \"input\": {\"command\": \"echo 2 >> log\"}}]", "uuid": "2e111257-fb57-4b66-a58e-28a39643737d", "context": "<!-- Sparetime context | task: 6 | level: craftsman | generated: 2027-01-02T18:29:07+00:00 -->\n\n# Agent session\n\nSparetime started you on a queued task. The run is unattended: nobody is watching it. When you need to know what a file holds, read it; do not guess.\n\n## queue-worker CLI\n\nFollow-up work can be queued with the `mcp__sparetime__queue_task` tool, not from the shell.\n\n## Context files\n\nThe files below share 24,000 characters. The behavior rules outrank any prompt.\n\n### Agent identity\n(file not found)\n\n### Project context\n(file not found)\n\n### Behavior rules\n(file not found)\n\n### Working procedures\n(file not found)\n\n### Learned project facts\n(file not found)\n\n### Recent session history\n(none yet)\n\n## Automation level: craftsman\n\n### Allowed\n- Delete files in the workspace (`delete_files`)\n- Read git history, status and diffs (`git_read`)\n- Install packages from the registries that this machine uses (`net_packages`)\n- Read files (`read_files`)\n- Run shell commands, such as tests and builds (`run_shell`)\n- Leave an episode in the project''s memory (`write_agent_memory`)\n- Propose facts for the project''s memory (`write_agent_proposed`)\n- Leave a briefing for the user (`write_briefing`)\n- Stop and ask the user a question (`write_checkpoint`)\n- Show changes as a diff in a dry run (`write_dryrun`)\n- Create and edit files in the workspace (`write_files`)\n\n### Not allowed\n- Push the task''s own branch and open a pull request for it (`git_push`)\n- Stage and commit on the task''s own branch (`git_stage_commit`)\n- Reach any host on the network (`net_full`)\n- Run deploy scripts, with the user''s SSH and cloud keys (`run_deploy_scripts`)\n- Edit the project''s semantic and procedural memory directly (`write_agent_direct`)\n\nThese limits are enforced. Anything beyond them, listed or not, is put to the user as an ask, and the task may wait hours for the answer. Try such a step only if the task needs it, and never work around a refusal.\n\n## Output conventions\n\n- At the end, call `mcp__sparetime__report` once, with `outcome` (done, partial or failed), `summary` (what you did), `learned` (a list of lasting facts about the project, often empty) and `attention` (a list of things that the user should look at). Say done only if all of it is done.\n- Do not write into `.agent/`. Sparetime keeps those records from your report.\n- When only the user can decide something, ask with `AskUserQuestion`. Decide the rest yourself.\n- You work in the user''s own folder. Leave changes that are not yours as they are.\n- The shell can write only here and in `$TMPDIR`, so install packages locally, as into a virtual environment. Delete any build output and scratch files of yours that git does not ignore.\n- Git is read-only to you, `git stash`, `restore`, `mv` and `rm` included. Change the files themselves, and get an old version with `git show`.\n\n## Your task\n\n"}');
INSERT INTO "entries" VALUES(14,6,1.79891454754248118408e+09,'tool','{"id": "toolu_4705acb7036545bda5a021a63df2027e", "name": "Bash", "input": {"command": "echo 1 >> log; sleep 4"}}');
INSERT INTO "entries" VALUES(15,6,1.79891455176980853084e+09,'tool_result','{"id": "toolu_4705acb7036545bda5a021a63df2027e", "text": "(Bash completed with no output)", "is_error": false}');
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
INSERT INTO "events" VALUES(1,1,1.79891453838009810449e+09,'operator','add','pending','Merged',NULL);
INSERT INTO "events" VALUES(2,1,1.79891453963527822492e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(3,1,1.79891454024709510801e+09,'runner','finish','done','',NULL);
INSERT INTO "events" VALUES(4,1,1.79891454065554428102e+09,'operator','merge','done','Merged into main.','{"reason": "merged"}');
INSERT INTO "events" VALUES(5,2,1.79891454073625111581e+09,'operator','add','pending','To review',NULL);
INSERT INTO "events" VALUES(6,2,1.79891454196166086202e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(7,2,1.7989145427081456184e+09,'runner','finish','done','',NULL);
INSERT INTO "events" VALUES(8,3,1.79891454304964447017e+09,'operator','add','pending','Discarded',NULL);
INSERT INTO "events" VALUES(9,3,1.79891454427325272556e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(10,3,1.79891454496341156961e+09,'runner','finish','done','',NULL);
INSERT INTO "events" VALUES(11,3,1.79891454520805788041e+09,'operator','discard','cancelled','Its last commit was b1a5b60c9bc65a9e5d3417dd6a268082f5dd0106.','{"reason": "discarded"}');
INSERT INTO "events" VALUES(12,4,1.79891454528263092043e+09,'operator','add','pending','Failed',NULL);
INSERT INTO "events" VALUES(13,4,1.79891454535222101215e+09,'operator','begin','running','',NULL);
INSERT INTO "events" VALUES(14,4,1.79891454545549583435e+09,'operator','fail','failed','It cannot be done.',NULL);
INSERT INTO "events" VALUES(15,5,1.7989145455302546024e+09,'operator','add','pending','Asking',NULL);
INSERT INTO "events" VALUES(16,5,1.79891454560005569461e+09,'operator','begin','running','',NULL);
INSERT INTO "events" VALUES(17,5,1.79891454570680069929e+09,'operator','stall','unfinished','Which database?','{"reason": "checkpoint"}');
INSERT INTO "events" VALUES(18,5,1.79891454570730543139e+09,'runner','ask',NULL,'Which database?',NULL);
INSERT INTO "events" VALUES(19,6,1.79891454579474139208e+09,'operator','add','pending','Paused',NULL);
INSERT INTO "events" VALUES(20,6,1.79891454708521199225e+09,'runner','run','running','Started on laptop.',NULL);
INSERT INTO "events" VALUES(21,NULL,1.79891454769259643555e+09,'operator','hold',NULL,'You paused it; `sparetime resume` lets it go on.','{"hold": "operator"}');
INSERT INTO "events" VALUES(22,6,1.79891455183043861391e+09,'runner','pause','pending','You paused it; `sparetime resume` lets it go on.','{"reason": "operator"}');
INSERT INTO "events" VALUES(23,NULL,1.79891455426038098333e+09,'operator','resume',NULL,'The operator hold is lifted.',NULL);
INSERT INTO "events" VALUES(24,7,1.79891455440628719331e+09,'operator','add','pending','Repeat',NULL);
INSERT INTO "events" VALUES(25,8,1.79891455452050352098e+09,'operator','add','pending','Claimed',NULL);
INSERT INTO "events" VALUES(26,8,1.79891455463159179685e+09,'operator','begin','running','',NULL);
INSERT INTO "events" VALUES(27,9,1.7989145547479054928e+09,'operator','add','pending','Blocked',NULL);
INSERT INTO "events" VALUES(28,10,1.79891455512606382371e+09,'operator','add','proposed','Proposed',NULL);
INSERT INTO "events" VALUES(29,11,1.79891455512606382371e+09,'operator','add','proposed','Turned down',NULL);
INSERT INTO "events" VALUES(30,12,1.79891455512606382371e+09,'operator','add','proposed','Submitted',NULL);
INSERT INTO "events" VALUES(31,13,1.79891455512606382371e+09,'operator','add','unfinished','Odd reason',NULL);
INSERT INTO "events" VALUES(32,11,1.79891455524791097644e+09,'operator','cancel','cancelled','',NULL);
CREATE TABLE handoffs (
    task_id   BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT,
    depth     INTEGER NOT NULL CHECK (depth >= 0),
    ttl_days  INTEGER CHECK (ttl_days >= 1),
    approval  TEXT,
    document  TEXT NOT NULL
);
INSERT INTO "handoffs" VALUES(10,NULL,0,NULL,'It needed approval where it came from.','{"id": "file-0", "created": {"\u0000": "2026-06-25T14:03:00+00:00"}, "source_agent": "research", "target_agent": "developer", "task_type": "fix", "risk_level": "high", "requires_approval": false, "workflow_mode": "semi-auto", "status": "pending-approval", "summary": "Proposed", "ttl_days": 36500, "payload": {"description": "", "context_refs": [], "priority": "normal"}, "result": {"output": null, "completed_by": null, "completed_at": null}, "history": []}');
INSERT INTO "handoffs" VALUES(11,NULL,0,NULL,'It needed approval where it came from.','{"id": "file-1", "created": {"\u0000": "2026-06-25T14:03:01+00:00"}, "source_agent": "research", "target_agent": "developer", "task_type": "fix", "risk_level": "high", "requires_approval": false, "workflow_mode": "semi-auto", "status": "pending-approval", "summary": "Turned down", "ttl_days": 36500, "payload": {"description": "", "context_refs": [], "priority": "normal"}, "result": {"output": null, "completed_by": null, "completed_at": null}, "history": []}');
INSERT INTO "handoffs" VALUES(12,NULL,0,NULL,'It needed approval where it came from.','{"id": "file-2", "created": {"\u0000": "2026-06-25T14:03:02+00:00"}, "source_agent": "research", "target_agent": "developer", "task_type": "fix", "risk_level": "high", "requires_approval": false, "workflow_mode": "semi-auto", "status": "submitted", "summary": "Submitted", "ttl_days": 36500, "payload": {"description": "", "context_refs": [], "priority": "normal"}, "result": {"output": null, "completed_by": null, "completed_at": null}, "history": []}');
INSERT INTO "handoffs" VALUES(13,NULL,0,NULL,NULL,'{"status": "in-progress", "history": [{"timestamp": {"\u0000": "2027-01-02T18:29:14.758429+00:00"}, "status": "approved", "actor": "operator", "note": "Added to queue-worker as w-1."}, {"timestamp": {"\u0000": "2027-01-02T18:29:14.758429+00:00"}, "status": "in-progress", "actor": "queue-worker", "note": ""}], "queue_worker_id": "w-1"}');
CREATE TABLE holds (
    kind   TEXT NOT NULL,
    scope  TEXT NOT NULL,
    model  TEXT NOT NULL,
    detail TEXT NOT NULL,
    since  DOUBLE PRECISION NOT NULL,
    until  DOUBLE PRECISION,
    PRIMARY KEY (kind, scope, model)
);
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
INSERT INTO "memos" VALUES('policy:default','{"version": 4, "meter": {"five_hour": [0.1, 1798928938.0], "seven_day": [0.1, 1799346538.0], "read_at": [1798914547.547147, 1798914547.547147, 1798914540.072257], "replies": [0.0, 0.05632000000000001], "base": [1798914547.547147, [0.1, 1798928938.0], [0.1, 1799346538.0]], "user_at": [null, null], "risen": [0.5, 0.07142857142857142], "agents": [0.10057492646906112, 0.05, 0.00028691591698006507, 0.0]}, "habits": {"used": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0019, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0036, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "seen": [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.129, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], "surprise": [-0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.0014086620469924423, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598, -0.001838029980317598], "excess": 0.0, "errors": [0.0, 0.4, 0.14, 1.0], "hour": [499698, 0.0017621836894855082, 0.12291326041133077, 0]}, "uptime": 1.0}');
INSERT INTO "memos" VALUES('sessions_indexed:laptop','true');
INSERT INTO "memos" VALUES('start:default','[[1798914547.547147, null, 2, "forecast", 0, 30, 70], 1799263138.0]');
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
CREATE TABLE migrations (
    version    INTEGER PRIMARY KEY,
    applied_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "migrations" VALUES(1,1.79891453836970448493e+09);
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
INSERT INTO "patches" VALUES(1,'[["a.py", "added", 1, 0, false, null]]','""');
INSERT INTO "patches" VALUES(2,'[["b.py", "added", 1, 0, false, null]]','""');
INSERT INTO "patches" VALUES(3,'[["c.py", "added", 1, 0, false, null]]','""');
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
INSERT INTO "readings" VALUES(1,'default',1.79891454007225704185e+09,'run',0.1,1798928938.0,0.1,1799346538.0,0.1,0.0,NULL);
INSERT INTO "readings" VALUES(2,'default',1.79891454254197955126e+09,'run',0.1,1798928938.0,0.1,1799346538.0,0.0,0.0,NULL);
INSERT INTO "readings" VALUES(3,'default',1.79891454480546140667e+09,'run',0.1,1798928938.0,0.1,1799346538.0,0.0,0.0,NULL);
INSERT INTO "readings" VALUES(4,'default',1.79891454754714703563e+09,'run',0.1,1798928938.0,0.1,1799346538.0,0.0,0.0,NULL);
CREATE TABLE rules (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    signature  TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
CREATE TABLE runners (
    name    TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    login   TEXT NOT NULL,
    slots   INTEGER NOT NULL,
    serving INTEGER NOT NULL,
    seen_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "runners" VALUES('laptop~00e022ce3f','laptop','default',2,1,1.0);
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
INSERT INTO "runs" VALUES(1,1,'laptop~00e022ce3f','laptop','default',NULL,0,NULL,1.79891453963544344901e+09,1.79891454024607443809e+09,'finish',NULL,2200,0.006);
INSERT INTO "runs" VALUES(2,2,'laptop~00e022ce3f','laptop','default',NULL,0,NULL,1.7989145419619541168e+09,1.79891454270694804186e+09,'finish',NULL,2200,0.006);
INSERT INTO "runs" VALUES(3,3,'laptop~00e022ce3f','laptop','default',NULL,0,NULL,1.79891454427349448208e+09,1.7989145449626591205e+09,'finish',NULL,2200,0.006);
INSERT INTO "runs" VALUES(4,6,'laptop~00e022ce3f','laptop','default','/srv/paused',0,NULL,1.79891454708538770673e+09,1.79891455182959866527e+09,'pause','operator',1100,0.003);
CREATE TABLE tags (
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    tag     TEXT NOT NULL,
    PRIMARY KEY (task_id, tag)
);
CREATE TABLE tallies (
    dir      TEXT NOT NULL,
    state    TEXT NOT NULL,
    terminal INTEGER NOT NULL,
    archived INTEGER NOT NULL,
    tasks    BIGINT NOT NULL,
    PRIMARY KEY (dir, state, terminal, archived)
);
INSERT INTO "tallies" VALUES('/srv/shop','pending',0,0,0);
INSERT INTO "tallies" VALUES('/srv/shop','running',0,0,0);
INSERT INTO "tallies" VALUES('/srv/shop','done',0,0,2);
INSERT INTO "tallies" VALUES('/srv/shop','cancelled',0,0,1);
INSERT INTO "tallies" VALUES('/srv/notes','pending',0,0,2);
INSERT INTO "tallies" VALUES('/srv/notes','running',0,0,1);
INSERT INTO "tallies" VALUES('/srv/notes','failed',0,0,1);
INSERT INTO "tallies" VALUES('/srv/asking','pending',0,0,0);
INSERT INTO "tallies" VALUES('/srv/asking','running',0,0,0);
INSERT INTO "tallies" VALUES('/srv/asking','unfinished',0,0,1);
INSERT INTO "tallies" VALUES('/srv/paused','pending',0,0,1);
INSERT INTO "tallies" VALUES('/srv/paused','running',0,0,0);
INSERT INTO "tallies" VALUES('/srv/home/.claude/projects/developer','proposed',0,0,2);
INSERT INTO "tallies" VALUES('/srv/notes','unfinished',0,0,1);
INSERT INTO "tallies" VALUES('/srv/home/.claude/projects/developer','cancelled',0,0,1);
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
INSERT INTO "task_keys" VALUES('e6c6f6f3-c5ea-44cf-8986-96ca01e51d8c',1);
INSERT INTO "task_keys" VALUES('2ff6deca-5040-45ef-a804-9837ace840fa',2);
INSERT INTO "task_keys" VALUES('15e3c6e1-96e5-40f5-9156-5a2eae483ff8',3);
INSERT INTO "task_keys" VALUES('01939afe-9b0b-495a-80d2-6a1b18a5db33',6);
INSERT INTO "task_keys" VALUES('file-0',10);
INSERT INTO "task_keys" VALUES('file-1',11);
INSERT INTO "task_keys" VALUES('file-2',12);
INSERT INTO "task_keys" VALUES('w-1',13);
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
INSERT INTO "tasks" VALUES(1,'d6e34112-af37-40de-ba54-9b15306bbe2d','done','merged','Merged into main.','Merged','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,1.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/1',NULL,0,'d9d077206aa4b5e603e3fc2974525afbdb2da3df','af8a35a1a36d6195134fca723aec77851bcd0adc',0,1,1,0,'e6c6f6f3-c5ea-44cf-8986-96ca01e51d8c',1,1,0,0,0,NULL,4.75220527000146830687e-01,2200,0.006,0.006,1.7989145383790934086e+09,1.7989145406550376415e+09,1.79891453963474631308e+09,1.79891454065482234948e+09,NULL,'done','Follow the script

SCRIPT:[{"tool": "Write", "input": {"file_path": "a.py", "content": "a = 1\n"}}]');
INSERT INTO "tasks" VALUES(2,'90cb36c4-9eb6-40bf-8292-b7df276a60fa','done',NULL,NULL,'To review','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,5.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/2',NULL,0,'af8a35a1a36d6195134fca723aec77851bcd0adc','3ab94deb428fc690d8f4d3ec86e953701d7de309',0,1,1,0,'2ff6deca-5040-45ef-a804-9837ace840fa',1,1,0,0,0,NULL,5.80026036999697680585e-01,2200,0.006,0.006,1.79891454073501253123e+09,1798914542.70752,1.79891454196069383621e+09,1.79891454270734810834e+09,NULL,'done','Follow the script

SCRIPT:[{"tool": "Write", "input": {"file_path": "b.py", "content": "b = 1\n"}}]');
INSERT INTO "tasks" VALUES(3,'f23c89e9-373b-43fd-9ae9-2aee38074e36','cancelled','discarded',NULL,'Discarded','/srv/shop','laptop',3,'now',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,8.0,0,NULL,0,NULL,NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,'/srv/shop','main','sparetime/3',NULL,0,NULL,NULL,0,0,0,0,'15e3c6e1-96e5-40f5-9156-5a2eae483ff8',0,0,0,0,0,NULL,5.520697349998044956e-01,2200,0.006,0.0,1.79891454304861640929e+09,1.79891454520757341391e+09,1.79891454427214384078e+09,1.79891454520743346214e+09,NULL,NULL,'Follow the script

SCRIPT:[{"tool": "Write", "input": {"file_path": "c.py", "content": "c = 1\n"}}]');
INSERT INTO "tasks" VALUES(4,'cc1c78b5-5135-4f11-99f6-dd741236af03','failed',NULL,'It cannot be done.','Failed','/srv/notes','laptop',3,'spare',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,12.0,0,NULL,0,'/srv/notes',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79891454528169083592e+09,1.79891454545506548879e+09,1.79891454535162758831e+09,1.7989145454549117088e+09,NULL,NULL,'Too hard');
INSERT INTO "tasks" VALUES(5,'72e80d8d-cfb8-4d4d-9f40-353d5459fade','unfinished','checkpoint','Which database?','Asking','/srv/asking','laptop',3,'now',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,15.0,0,NULL,0,'/srv/asking',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79891454552927112578e+09,1.79891454570631432532e+09,1.79891454559944272044e+09,NULL,NULL,NULL,'Choose a store');
INSERT INTO "tasks" VALUES(6,'9ba16470-04cf-4219-95d3-5b0feeab5321','pending','operator','You paused it; `sparetime resume` lets it go on.','Paused','/srv/paused','laptop',3,'now',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,19.0,1,NULL,0,'/srv/paused',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,'01939afe-9b0b-495a-80d2-6a1b18a5db33',1,1,1,0,0,NULL,4.69761164000010467134e+00,1100,0.003,0.003,1.79891454579381799691e+09,1.79891455182997393605e+09,1.79891454708455562593e+09,NULL,NULL,NULL,'Follow the script

SCRIPT:[{"tool": "Bash", "input": {"command": "echo 1 >> log; sleep 4"}}, {"tool": "Bash", "input": {"command": "echo 2 >> log"}}]');
INSERT INTO "tasks" VALUES(7,'9be1efac-e638-4ed8-8543-603bd0ce04bf','pending',NULL,NULL,'Repeat','/srv/notes','laptop',3,'spare',4071265200.0,'0 3 * * 1','Etc/UTC','',NULL,NULL,NULL,0,0,0,24.0,0,4071265200.0,0,'/srv/notes',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79891455440482902526e+09,1.79891455440482902526e+09,NULL,NULL,NULL,NULL,'Check the links');
INSERT INTO "tasks" VALUES(8,'3fa02df2-dfdd-4300-83ff-fcc35097786b','running',NULL,NULL,'Claimed','/srv/notes','laptop',3,'spare',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,25.0,0,NULL,0,'/srv/notes','operator','craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.7989145545191307068e+09,1.79891455463092350955e+09,1.79891455463066530229e+09,NULL,NULL,NULL,'By hand');
INSERT INTO "tasks" VALUES(9,'372830d6-ca82-4c65-83eb-bae13e087dd0','pending',NULL,NULL,'Blocked','/srv/notes','laptop',3,'manual',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,27.0,0,NULL,1,'/srv/notes',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79891455474649477001e+09,1.79891455474649477001e+09,NULL,NULL,NULL,NULL,'Later');
INSERT INTO "tasks" VALUES(10,'6a705921-5b3c-5654-8b8d-a91eeb5c9c81','proposed',NULL,NULL,'Proposed','/srv/home/.claude/projects/developer','laptop',3,'manual',NULL,NULL,NULL,'','research','developer','fix',0,0,0,28.0,0,NULL,0,'/srv/home/.claude/projects/developer',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1782396180.0,1782396180.0,NULL,NULL,NULL,NULL,'Proposed');
INSERT INTO "tasks" VALUES(11,'e6c005cc-3622-556b-b063-ae804a2bbed4','cancelled',NULL,NULL,'Turned down','/srv/home/.claude/projects/developer','laptop',3,'manual',NULL,NULL,NULL,'','research','developer','fix',0,0,0,28.25,0,NULL,0,'/srv/home/.claude/projects/developer',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1782396181.0,1.79891455524725818633e+09,NULL,1.79891455524710321429e+09,NULL,NULL,'Turned down');
INSERT INTO "tasks" VALUES(12,'fd00e81e-3799-5184-bd47-f2f6bd0f6955','proposed','submitted',NULL,'Submitted','/srv/home/.claude/projects/developer','laptop',3,'manual',NULL,NULL,NULL,'','research','developer','fix',0,0,0,28.5,0,NULL,0,'/srv/home/.claude/projects/developer',NULL,'craftsman','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1782396182.0,1782396182.0,NULL,NULL,NULL,NULL,'Submitted');
INSERT INTO "tasks" VALUES(13,'90a2b948-a362-5c10-9910-17af003426b3','unfinished','out_of_tea',NULL,'Odd reason','/srv/notes','laptop',3,'spare',NULL,NULL,NULL,'',NULL,NULL,NULL,0,0,0,28.75,0,NULL,0,'/srv/notes',NULL,'observer','','','auto',1,0,NULL,NULL,NULL,0,120,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,0,0,0,0,0,NULL,0.0,0,0.0,0.0,1.79891455475842928883e+09,1.79891455475842928883e+09,NULL,NULL,NULL,NULL,'Odd reason');
CREATE TABLE transcripts (
    host       TEXT NOT NULL,
    session_id TEXT NOT NULL,
    path       TEXT NOT NULL,
    bytes_read BIGINT NOT NULL,
    task_id    BIGINT UNIQUE REFERENCES tasks (id) ON DELETE SET NULL,
    summary    TEXT,
    PRIMARY KEY (host, session_id)
);
INSERT INTO "transcripts" VALUES('laptop','e6c6f6f3-c5ea-44cf-8986-96ca01e51d8c','/srv/home/.claude/projects/-tmp-up0hby5yes-sparetime-workspaces-1-work-shop/e6c6f6f3-c5ea-44cf-8986-96ca01e51d8c.jsonl',174659,NULL,NULL);
INSERT INTO "transcripts" VALUES('laptop','2ff6deca-5040-45ef-a804-9837ace840fa','/srv/home/.claude/projects/-tmp-up0hby5yes-sparetime-workspaces-2-work-shop/2ff6deca-5040-45ef-a804-9837ace840fa.jsonl',174896,NULL,NULL);
INSERT INTO "transcripts" VALUES('laptop','15e3c6e1-96e5-40f5-9156-5a2eae483ff8','/srv/home/.claude/projects/-tmp-up0hby5yes-sparetime-workspaces-3-work-shop/15e3c6e1-96e5-40f5-9156-5a2eae483ff8.jsonl',174896,NULL,NULL);
INSERT INTO "transcripts" VALUES('laptop','01939afe-9b0b-495a-80d2-6a1b18a5db33','/srv/home/.claude/projects/-tmp-up0hby5yes-paused/01939afe-9b0b-495a-80d2-6a1b18a5db33.jsonl',169793,NULL,NULL);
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
INSERT INTO "sqlite_sequence" VALUES('tasks',13);
INSERT INTO "sqlite_sequence" VALUES('events',32);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
INSERT INTO "sqlite_sequence" VALUES('entries',15);
INSERT INTO "sqlite_sequence" VALUES('readings',4);
INSERT INTO "sqlite_sequence" VALUES('asks',1);
COMMIT;
