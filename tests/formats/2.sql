-- A queue as format 2 stores it. Every later version must open it whole, so never edit this file.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE migrations (
    version    INTEGER PRIMARY KEY,
    applied_at DOUBLE PRECISION NOT NULL
);
INSERT INTO migrations VALUES(1,1799076362.2608075141);
INSERT INTO migrations VALUES(2,1799076362.2608330249);
CREATE TABLE memos (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
INSERT INTO memos VALUES('model:laptop','"claude-sonnet-5-6"');
INSERT INTO memos VALUES('known:default','{"first_read_at": 1799076372.116967, "read_at": 1799076389.6871912, "windows": [["five_hour", 18000, "", 0.1, 1799090761.0], ["seven_day", 604800, "", 0.1, 1799508361.0]], "rates": {"seven_day": [0.008, 0.008], "five_hour": [0.08064, 1.8279466666666666]}, "habits": [[0.0, 0.42736488418965013, 0.8547297683793003, 1.1213663040189596, 1.353561050683621, 1.6201975863232805, 2.0475624705129305, 2.4749273547025807, 2.74156389034224, 2.9737586370069016, 3.240395172646561, 3.667760056836211, 4.095124941025861, 4.361761476665521, 4.593956223330182, 4.860592758969842, 5.253515854184494, 5.520152389824153, 5.752347136488814, 6.018983672128474, 6.446348556318124, 6.873713440507775, 7.140349976147434, 7.372544722812095, 7.639181258451755, 8.066546142641405, 8.493911026831055, 8.760547562470714, 8.992742309135375, 9.259378844775034, 9.686743728964684, 10.114108613154334, 10.380745148793993, 10.612939895458654, 10.879576431098313, 11.306941315287963, 11.734306199477613, 12.000942735117272, 12.233137481781933, 12.499774017421592, 12.892697112636244, 13.159333648275902, 13.391528394940563, 13.658164930580222, 14.085529814769872, 14.512894698959522, 14.779531234599181, 15.011725981263842, 15.278362516903501, 15.705727401093151, 16.1330922852828, 16.39972882092246, 16.63192356758712, 16.898560103226778, 17.32592498741643, 17.75328987160608, 18.019926407245737, 18.252121153910398, 18.518757689550057, 18.946122573739707, 19.373487457929357, 19.640123993569016, 19.872318740233677, 20.132066918078337, 20.49284434358299, 20.75259252142765, 20.98478726809231, 21.25831216152697, 21.71093435763162, 22.11304192990627, 22.37279010775093, 22.60498485441559, 22.87850974785025, 23.331131943954897, 23.73323951622955, 23.99298769407421, 24.22518244073887, 24.498707334173528, 24.951329530278176, 25.353437102552828, 25.613185280397488, 25.84538002706215, 26.118904920496806, 26.571527116601455, 26.973634688876107, 27.233382866720767, 27.465577613385427, 27.739102506820085, 28.164171271744735, 28.437696165179393, 28.669890911844053, 28.929639089688713, 29.331746661963365, 29.784368858068014, 30.05789375150267, 30.290088498167332, 30.549836676011992, 30.951944248286644, 31.404566444391293, 31.67809133782595, 31.91028608449061, 32.17003426233527, 32.57214183460992, 33.02476403071457, 33.29828892414923, 33.530483670813894, 33.79023184865855, 34.1923394209332, 34.64496161703785, 34.91848651047251, 35.15068125713717, 35.417317792776835, 35.81024088799149, 36.07687742363115, 36.30907217029581, 36.575708705935476, 37.003073590125126, 37.430438474314776, 37.69707500995444, 37.9292697566191, 38.19590629225876, 38.62327117644841, 39.05063606063806, 39.317272596277725, 39.549467342942386, 39.81610387858205, 40.2434687627717, 40.67083364696135, 40.93747018260101, 41.16966492926567, 41.436301464905334, 41.863666349094984, 42.291031233284635, 42.5576677689243, 42.78986251558896, 43.05649905122862, 43.449422146443275, 43.71605868208294, 43.9482534287476, 44.21488996438726, 44.64225484857691, 45.06961973276656, 45.336256268406224, 45.568451015070885, 45.83508755071055, 46.2624524349002, 46.68981731908985, 46.95645385472951, 47.18864860139417, 47.45528513703383, 47.88265002122348, 48.310014905413134, 48.576651441052796, 48.80884618771746, 49.07548272335712, 49.50284760754677, 49.93021249173642, 50.19684902737608, 50.42904377404074, 50.695680309680405, 51.08860340489506, 51.35523994053472, 51.587434687199384, 51.854071222839046, 52.281436107028696, 52.70880099121835, 52.97543752685801, 53.20763227352267, 53.47426880916233], 14.960573581665281, 1.8700716977081602, true], "in_flight": {"five_hour": 0.0, "seven_day": 0.0}, "user_last_hour": 0.0, "user_last_day": 0.0, "user_until": 0.0, "agents_last_day": 0.024, "agents_total": 0.0, "uptime": 1.0, "fell_until": 0.0}');
INSERT INTO memos VALUES('meter:default','{"ledger": {"user": [[], []], "agents": [[499743], [0.024]], "rises": {"five_hour": [[499743], [0.0]], "seven_day": [[499743], [0.0]]}, "gaps": [["five_hour", 499742, 499743, 0.1], ["seven_day", 499695, 499743, 0.1]]}, "known": {"first_read_at": 1799076372.116967, "read_at": 1799076389.6871912, "windows": [["five_hour", 18000, "", 0.1, 1799090761.0], ["seven_day", 604800, "", 0.1, 1799508361.0]], "rates": {"seven_day": [0.008, 0.008], "five_hour": [0.08064, 1.8279466666666666]}, "habits": [[0.0, 0.42736488418965013, 0.8547297683793003, 1.1213663040189596, 1.353561050683621, 1.6201975863232805, 2.0475624705129305, 2.4749273547025807, 2.74156389034224, 2.9737586370069016, 3.240395172646561, 3.667760056836211, 4.095124941025861, 4.361761476665521, 4.593956223330182, 4.860592758969842, 5.253515854184494, 5.520152389824153, 5.752347136488814, 6.018983672128474, 6.446348556318124, 6.873713440507775, 7.140349976147434, 7.372544722812095, 7.639181258451755, 8.066546142641405, 8.493911026831055, 8.760547562470714, 8.992742309135375, 9.259378844775034, 9.686743728964684, 10.114108613154334, 10.380745148793993, 10.612939895458654, 10.879576431098313, 11.306941315287963, 11.734306199477613, 12.000942735117272, 12.233137481781933, 12.499774017421592, 12.892697112636244, 13.159333648275902, 13.391528394940563, 13.658164930580222, 14.085529814769872, 14.512894698959522, 14.779531234599181, 15.011725981263842, 15.278362516903501, 15.705727401093151, 16.1330922852828, 16.39972882092246, 16.63192356758712, 16.898560103226778, 17.32592498741643, 17.75328987160608, 18.019926407245737, 18.252121153910398, 18.518757689550057, 18.946122573739707, 19.373487457929357, 19.640123993569016, 19.872318740233677, 20.132066918078337, 20.49284434358299, 20.75259252142765, 20.98478726809231, 21.25831216152697, 21.71093435763162, 22.11304192990627, 22.37279010775093, 22.60498485441559, 22.87850974785025, 23.331131943954897, 23.73323951622955, 23.99298769407421, 24.22518244073887, 24.498707334173528, 24.951329530278176, 25.353437102552828, 25.613185280397488, 25.84538002706215, 26.118904920496806, 26.571527116601455, 26.973634688876107, 27.233382866720767, 27.465577613385427, 27.739102506820085, 28.164171271744735, 28.437696165179393, 28.669890911844053, 28.929639089688713, 29.331746661963365, 29.784368858068014, 30.05789375150267, 30.290088498167332, 30.549836676011992, 30.951944248286644, 31.404566444391293, 31.67809133782595, 31.91028608449061, 32.17003426233527, 32.57214183460992, 33.02476403071457, 33.29828892414923, 33.530483670813894, 33.79023184865855, 34.1923394209332, 34.64496161703785, 34.91848651047251, 35.15068125713717, 35.417317792776835, 35.81024088799149, 36.07687742363115, 36.30907217029581, 36.575708705935476, 37.003073590125126, 37.430438474314776, 37.69707500995444, 37.9292697566191, 38.19590629225876, 38.62327117644841, 39.05063606063806, 39.317272596277725, 39.549467342942386, 39.81610387858205, 40.2434687627717, 40.67083364696135, 40.93747018260101, 41.16966492926567, 41.436301464905334, 41.863666349094984, 42.291031233284635, 42.5576677689243, 42.78986251558896, 43.05649905122862, 43.449422146443275, 43.71605868208294, 43.9482534287476, 44.21488996438726, 44.64225484857691, 45.06961973276656, 45.336256268406224, 45.568451015070885, 45.83508755071055, 46.2624524349002, 46.68981731908985, 46.95645385472951, 47.18864860139417, 47.45528513703383, 47.88265002122348, 48.310014905413134, 48.576651441052796, 48.80884618771746, 49.07548272335712, 49.50284760754677, 49.93021249173642, 50.19684902737608, 50.42904377404074, 50.695680309680405, 51.08860340489506, 51.35523994053472, 51.587434687199384, 51.854071222839046, 52.281436107028696, 52.70880099121835, 52.97543752685801, 53.20763227352267, 53.47426880916233], 14.960573581665281, 1.8700716977081602, true], "in_flight": {"five_hour": 0.0, "seven_day": 0.0}, "user_last_hour": 0.0, "user_last_day": 0.0, "user_until": 0.0, "agents_last_day": 0.0, "agents_total": 0.0, "uptime": 1.0, "fell_until": 0.0}, "marks": [1799076389.6731873, 0.0, 0.0, true, 0.0, 0.023999999999999997], "seen_at": {"five_hour": 1799076389.6871912, "seven_day": 1799076389.6871912}}');
INSERT INTO memos VALUES('credits_off:default','true');
INSERT INTO memos VALUES('notified:laptop','12');
INSERT INTO memos VALUES('surveyed:laptop:/srv/shop','2685533332');
CREATE TABLE tasks (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid            TEXT NOT NULL UNIQUE,
    state           TEXT NOT NULL CHECK (state IN
                        ('proposed', 'pending', 'running', 'unfinished', 'done', 'failed', 'cancelled')),
    stop_reason     TEXT,
    imported_reason TEXT,
    approval        TEXT NOT NULL,
    agent_status    TEXT NOT NULL,
    detail          TEXT,
    title           TEXT NOT NULL,
    dir             TEXT NOT NULL,
    host            TEXT NOT NULL,
    host_silent     INTEGER NOT NULL DEFAULT 0,
    tags            TEXT NOT NULL DEFAULT '',
    source          TEXT,
    agent           TEXT,
    type            TEXT,
    archived        INTEGER NOT NULL DEFAULT 0,
    quarantined     INTEGER NOT NULL DEFAULT 0,
    origin          TEXT,
    issue           TEXT,
    chore           TEXT,
    terminal        INTEGER NOT NULL DEFAULT 0,

    start           TEXT NOT NULL CHECK (start IN ('spare', 'now', 'manual')),
    priority        INTEGER NOT NULL CHECK (priority BETWEEN 1 AND 5),
    goes_first      INTEGER NOT NULL DEFAULT 0,
    line_rank       INTEGER GENERATED ALWAYS AS
                        (CASE start WHEN 'now' THEN 0 ELSE 100 END + 10 * priority - goes_first) STORED,
    position        DOUBLE PRECISION NOT NULL,
    paused          INTEGER NOT NULL DEFAULT 0,
    due_at          DOUBLE PRECISION,
    finish_by       DOUBLE PRECISION,
    every           TEXT,
    zone            TEXT,
    series          BIGINT,
    skips           TEXT NOT NULL DEFAULT '',
    not_before      DOUBLE PRECISION,
    blockers        INTEGER NOT NULL DEFAULT 0 CHECK (blockers >= 0),
    folder          TEXT,
    claimed_by      TEXT,
    locked_for      TEXT,
    locked_on       TEXT,

    level           TEXT NOT NULL,
    add_caps        TEXT NOT NULL DEFAULT '',
    remove_caps     TEXT NOT NULL DEFAULT '',
    mode            TEXT NOT NULL CHECK (mode IN ('auto', 'ask', 'plan')),
    may_ask         INTEGER NOT NULL DEFAULT 1,
    model           TEXT,
    effort          TEXT,
    check_command   TEXT,
    check_proposed  INTEGER NOT NULL DEFAULT 0,
    second_opinion  INTEGER NOT NULL DEFAULT 0,
    dry_run         INTEGER NOT NULL DEFAULT 0,
    max_minutes     INTEGER NOT NULL,
    max_usd         DOUBLE PRECISION,
    retries         INTEGER,

    attempts        INTEGER NOT NULL DEFAULT 0,
    failed_checks   INTEGER NOT NULL DEFAULT 0,
    seconds_used    DOUBLE PRECISION NOT NULL DEFAULT 0,
    tokens          BIGINT NOT NULL DEFAULT 0,
    cost_usd        DOUBLE PRECISION NOT NULL DEFAULT 0,

    created_at      DOUBLE PRECISION NOT NULL,
    updated_at      DOUBLE PRECISION NOT NULL,
    started_at      DOUBLE PRECISION,
    finished_at     DOUBLE PRECISION,

    -- Long texts come last, so that SQLite reads a row without them.
    result          TEXT,
    prompt          TEXT NOT NULL,

    CHECK ((finished_at IS NOT NULL) = (state IN ('done', 'failed', 'cancelled'))),
    CHECK (claimed_by IS NULL OR state = 'running'),
    CHECK (state <> 'unfinished' OR stop_reason IS NOT NULL),
    CHECK (approval IN ('given', 'awaited', 'submitted', 'routing-failed')),
    CHECK (state <> 'proposed' OR approval <> 'given'),
    CHECK (state NOT IN ('pending', 'running') OR approval = 'given' OR claimed_by IS NOT NULL)
);
INSERT INTO tasks VALUES(1,'a563e89b-1340-4b48-9264-2b9a4524bd08','done',NULL,NULL,'given','completed',NULL,'Validate signup input','/srv/shop','laptop',0,'api',NULL,NULL,NULL,0,0,NULL,NULL,NULL,0,'now',3,0,1.0,0,NULL,NULL,NULL,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,'craftsman','','','auto',1,NULL,NULL,'test -f signup.py',0,1,0,120,NULL,NULL,0,0,9.2474996059982004226,7700,0.021000000000000001304,1799076362.3644461631,1799076379.8206484317,1799076369.3721346854,1799076379.8203155994,'Signup is validated.','Validate signup input');
INSERT INTO tasks VALUES(2,'f70087d6-6cae-402a-a509-b834d5ff82b5','unfinished','checkpoint',NULL,'given','in-progress','Which database?','Choose a database','/srv/notes','laptop',0,'',NULL,NULL,NULL,0,0,NULL,NULL,NULL,0,'now',3,0,10.0,0,NULL,NULL,NULL,NULL,NULL,'',NULL,0,'/srv/notes',NULL,NULL,NULL,'craftsman','','','auto',1,NULL,NULL,NULL,0,0,0,120,NULL,NULL,0,0,1.92763012700015679,1100,0.0030000000000000000624,1799076381.0923137665,1799076390.1522810459,1799076387.9812059402,NULL,NULL,'Choose a database');
INSERT INTO tasks VALUES(3,'a88857ae-faeb-4c4d-b7db-a46f25b33791','done',NULL,NULL,'given','completed','Merged into main.','Round the total','/srv/shop','laptop',0,'',NULL,NULL,NULL,0,0,NULL,NULL,NULL,0,'spare',3,0,14.0,0,NULL,NULL,NULL,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,'craftsman','','','auto',1,NULL,NULL,NULL,0,0,0,120,NULL,NULL,0,0,0.21916188699924532556,0,0.0,1799076390.5427217483,1799076391.611891508,1799076390.5533764362,1799076391.6117324829,'The café''s total is rounded.','Round the total');
INSERT INTO tasks VALUES(4,'ae30e411-fd43-4814-8052-72cb293edf6f','cancelled',NULL,NULL,'given','cancelled','Reverted on main by 5bb164a7c693.','Drop the coupons','/srv/shop','laptop',0,'',NULL,NULL,NULL,0,0,NULL,NULL,NULL,0,'spare',3,0,18.0,0,NULL,NULL,NULL,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,'craftsman','','','auto',1,NULL,NULL,NULL,0,0,0,120,NULL,NULL,0,0,0.18381890399996336782,0,0.0,1799076391.6524004935,1799076393.5299258232,1799076391.6544730663,1799076393.5298035144,'Done.','Drop the coupons');
INSERT INTO tasks VALUES(5,'fb1a2800-4320-4ccb-bc2a-dde077570c06','done',NULL,NULL,'given','completed',NULL,'Describe the shop','/srv/shop','laptop',0,'',NULL,NULL,NULL,0,0,NULL,NULL,NULL,0,'spare',3,0,23.0,0,NULL,NULL,NULL,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,'craftsman','','','auto',1,NULL,NULL,NULL,0,0,0,120,NULL,NULL,0,0,0.25342018299943447345,0,0.0,1799076393.5572862625,1799076394.222685337,1799076393.5669836998,1799076394.2226254939,'Done.','Describe the shop');
INSERT INTO tasks VALUES(6,'acaa5ac5-47b5-4723-b16c-22125fbf59a4','pending',NULL,NULL,'given','approved',NULL,'Add a table','/srv/shop','laptop',0,'',NULL,NULL,NULL,0,0,NULL,NULL,NULL,0,'spare',3,1,27.0,0,NULL,4070941200.0,NULL,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,'craftsman','','','auto',1,NULL,NULL,NULL,0,0,0,120,NULL,NULL,0,0,0.0,0,0.0,1799076395.826470375,1799076395.826470375,NULL,NULL,NULL,'Add a table');
INSERT INTO tasks VALUES(7,'205bfe5a-c7bf-4530-b57c-b9e4382e6a8b','pending',NULL,NULL,'given','approved',NULL,'Add the routes','/srv/shop','laptop',0,'',NULL,NULL,NULL,0,0,NULL,NULL,NULL,0,'spare',3,1,28.0,0,NULL,4070941200.0,NULL,NULL,NULL,'',NULL,1,NULL,NULL,NULL,NULL,'craftsman','','','auto',1,NULL,NULL,NULL,0,0,0,120,NULL,NULL,0,0,0.0,0,0.0,1799076395.826470375,1799076395.826470375,NULL,NULL,NULL,'Add the routes');
INSERT INTO tasks VALUES(8,'e7f67eaa-2dc9-46ca-91a1-c6952c35cf58','pending',NULL,NULL,'given','approved',NULL,'Sum up the week','/srv/notes','laptop',0,'',NULL,NULL,NULL,0,0,NULL,NULL,NULL,0,'spare',3,0,29.0,0,1799636400.0,NULL,'0 3 * * 1','Etc/UTC',NULL,'',1799636400.0,0,'/srv/notes',NULL,NULL,NULL,'observer','','','auto',1,NULL,NULL,NULL,0,0,0,120,NULL,NULL,0,0,0.0,0,0.0,1799076396.2001986504,1799076396.2001986504,NULL,NULL,NULL,'Sum up the week');
CREATE TABLE tallies (
    dir      TEXT NOT NULL,
    state    TEXT NOT NULL,
    terminal INTEGER NOT NULL,
    archived INTEGER NOT NULL,
    tasks    BIGINT NOT NULL,
    PRIMARY KEY (dir, state, terminal, archived)
);
INSERT INTO tallies VALUES('/srv/shop','pending',0,0,2);
INSERT INTO tallies VALUES('/srv/shop','running',0,0,0);
INSERT INTO tallies VALUES('/srv/shop','done',0,0,3);
INSERT INTO tallies VALUES('/srv/notes','pending',0,0,1);
INSERT INTO tallies VALUES('/srv/notes','running',0,0,0);
INSERT INTO tallies VALUES('/srv/notes','unfinished',0,0,1);
INSERT INTO tallies VALUES('/srv/shop','cancelled',0,0,1);
CREATE TABLE task_keys (
    key     TEXT PRIMARY KEY,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE
);
INSERT INTO task_keys VALUES('73059975-9c8a-4e86-8449-639ce02bf92b',1);
INSERT INTO task_keys VALUES('acdda848-aa20-49fe-8120-aff7352cf6f5',2);
INSERT INTO task_keys VALUES('cf6ca2d4-f563-46fd-a2aa-8b548b4f586d',3);
INSERT INTO task_keys VALUES('b00f547d-7408-46c0-9d30-c0f3d0359d7c',4);
INSERT INTO task_keys VALUES('8dc8725a-c68b-45d6-8adf-d892de16d631',5);
INSERT INTO task_keys VALUES('item:ff7442cf59f3146fdd2188e0f1d1c11e',6);
INSERT INTO task_keys VALUES('item:d8b9150206f3850d34660ee7292c71b6',7);
CREATE TABLE tags (
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    tag     TEXT NOT NULL,
    PRIMARY KEY (task_id, tag)
);
INSERT INTO tags VALUES(1,'api');
CREATE TABLE dependencies (
    task_id   BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT NOT NULL CHECK (parent_id <> task_id),
    met       INTEGER NOT NULL,
    tip       TEXT,
    PRIMARY KEY (task_id, parent_id)
);
INSERT INTO dependencies VALUES(7,6,0,NULL);
CREATE TABLE IF NOT EXISTS 'task_words_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO task_words_data VALUES(1,X'088261');
INSERT INTO task_words_data VALUES(10,X'000000000101010001010101');
INSERT INTO task_words_data VALUES(137438953473,X'000003110430202020020401010301610601030163020301640401030172030301730802026120020403016406010301700102026361030301680203016f0402026461020301650503016f0401030172040202696e0103017301020202726f0304020273680503016901030175080202746106030168030101020103016f0302027570080202766101020277650801032773200301032e20200102010101033120760101033220630201033320720301033420640401033520640501033620610601033720610701033820730801036120640203017406020262610203016c06020264640601020366c3a90302026c20030301690102027069010202736502020274610203016501010362617302020265200502026c65060103636166030202686f0202026f75040202726905010364206106030174030402022e20010202026174010102026420060102026564030301730502026f6e04010202726f040103652020020403016102030163030103017207030173010403017403020301770802022e2004010202642e01020202656b0802026b2008020273200703016305010466c3a927030103676e75010103686520030101020102026f6f0203017005010369207601020262650502026461010202676e0102026e700102027320010201036b20200801036c20200303016903030174030202652006020269640101036d20750801036e642003030165030202652e040102027075010202732004020275700101036f6e6504010301730402026f7302020270200401020273650202027461030202756e03030170040301740701037020200503016405030169010301740404020269200102026f6e04020275740101037269620502026f700403017503040103732020040303016404030172030301740303017601020263720502026520020202686f0502026967010202756d080103742061010301730102026162020403016c030202652001030164010301730702026865030101020102026f74030103756d200802026e640302027020010703016f04020274200103016507010376616c010103776565080104c3a9277303040905040504040605040504040504050405050605040405080405050506090606060606060606060405040606050405050504060505060505050605060606050406050704050405050406060505050407060a05040605050505060606040405050606040605050507040506050505040406040405050505060505070404040405050505050604060405040409050605060405040606');
CREATE TABLE IF NOT EXISTS 'task_words_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO task_words_idx VALUES(1,X'',2);
CREATE TABLE IF NOT EXISTS 'task_words_docsize'(id INTEGER PRIMARY KEY, sz BLOB);
INSERT INTO task_words_docsize VALUES(1,X'46');
INSERT INTO task_words_docsize VALUES(2,X'27');
INSERT INTO task_words_docsize VALUES(3,X'3f');
INSERT INTO task_words_docsize VALUES(4,X'2a');
INSERT INTO task_words_docsize VALUES(5,X'2c');
INSERT INTO task_words_docsize VALUES(6,X'1b');
INSERT INTO task_words_docsize VALUES(7,X'21');
INSERT INTO task_words_docsize VALUES(8,X'23');
CREATE TABLE IF NOT EXISTS 'task_words_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO task_words_config VALUES('version',4);
CREATE TABLE conversations (
    task_id       INTEGER PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    session_id    TEXT,
    resumable     INTEGER NOT NULL DEFAULT 0,
    briefed       INTEGER NOT NULL DEFAULT 0,
    mid_turn      INTEGER NOT NULL DEFAULT 0,
    plan_approved INTEGER NOT NULL DEFAULT 0,
    session_usd   DOUBLE PRECISION NOT NULL DEFAULT 0,
    refusal       TEXT,
    report        TEXT
);
INSERT INTO conversations VALUES(1,'73059975-9c8a-4e86-8449-639ce02bf92b',1,1,0,0,0.017999999999999998639,NULL,'{"learned": [], "attention": [], "outcome": "done", "summary": "Signup is validated."}');
INSERT INTO conversations VALUES(2,'acdda848-aa20-49fe-8120-aff7352cf6f5',1,1,1,0,0.0030000000000000000624,NULL,NULL);
INSERT INTO conversations VALUES(3,'cf6ca2d4-f563-46fd-a2aa-8b548b4f586d',0,0,0,0,0.0,NULL,NULL);
INSERT INTO conversations VALUES(4,'b00f547d-7408-46c0-9d30-c0f3d0359d7c',0,0,0,0,0.0,NULL,NULL);
INSERT INTO conversations VALUES(5,'8dc8725a-c68b-45d6-8adf-d892de16d631',0,0,0,0,0.0,NULL,NULL);
INSERT INTO conversations VALUES(6,NULL,0,0,0,0,0.0,NULL,NULL);
INSERT INTO conversations VALUES(7,NULL,0,0,0,0,0.0,NULL,NULL);
INSERT INTO conversations VALUES(8,NULL,0,0,0,0,0.0,NULL,NULL);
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
INSERT INTO messages VALUES(1,1,'ba1a18bd-b8e9-43c2-99c7-d65417b08458','check','runner',1799076376.6326119899,1799076378.253031969,0,replace('A second agent has reviewed your work, and found this:\n\n1. signup.py:2: It takes a lone @.\n\nYou have one round. Check each finding, and mend it if it is right. If it is wrong, or lies outside your task, leave the code and say why. The check then runs again. End with a new report, whose summary covers the whole task.','\n',char(10)));
CREATE TABLE entries (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    at      DOUBLE PRECISION NOT NULL,
    kind    TEXT NOT NULL,
    data    TEXT NOT NULL
);
INSERT INTO entries VALUES(1,1,1799076372.0732352733,'prompt','{"text": "Validate signup input", "uuid": "3227b050-78d8-426a-9235-7e3ae18a25da", "context": "<!-- Sparetime context | task: 1 | level: craftsman | generated: 2027-01-04T15:26:10+00:00 -->\n\n# Agent session\n\nSparetime started you on a queued task. The run is unattended: nobody is watching it. When you need to know what a file holds, read it; do not guess.\n\n## queue-worker CLI\n\nFollow-up work can be queued with the `mcp__sparetime__queue_task` tool, not from the shell.\n\n## Context files\n\nThe files below share 24,000 characters. The behavior rules outrank any prompt.\n\n### Agent identity\n(file not found)\n\n### Project context\n(file not found)\n\n### Behavior rules\n(file not found)\n\n### Working procedures\n(file not found)\n\n### Learned project facts\n(file not found)\n\n### Recent session history\n(none yet)\n\n## Automation level: craftsman\n\n### Allowed\n- Delete files in the workspace (`delete_files`)\n- Read git history, status and diffs (`git_read`)\n- Install packages from the registries that this machine uses (`net_packages`)\n- Read files (`read_files`)\n- Run shell commands, such as tests and builds (`run_shell`)\n- Leave an episode in the project''s memory (`write_agent_memory`)\n- Propose facts for the project''s memory (`write_agent_proposed`)\n- Leave a briefing for the user (`write_briefing`)\n- Stop and ask the user a question (`write_checkpoint`)\n- Show changes as a diff in a dry run (`write_dryrun`)\n- Create and edit files in the workspace (`write_files`)\n\n### Not allowed\n- Push the task''s own branch and open a pull request for it (`git_push`)\n- Stage and commit on the task''s own branch (`git_stage_commit`)\n- Reach any host on the network (`net_full`)\n- Run deploy scripts, with the user''s SSH and cloud keys (`run_deploy_scripts`)\n- Edit the project''s semantic and procedural memory directly (`write_agent_direct`)\n\nThese limits are enforced. Anything beyond them, listed or not, is put to the user as an ask, and the task may wait hours for the answer. Try such a step only if the task needs it, and never work around a refusal.\n\n## Output conventions\n\n- At the end, call `mcp__sparetime__report` once, with `outcome` (done, partial or failed), `summary` (what you did), `learned` (a list of lasting facts about the project, often empty) and `attention` (a list of things that the user should look at). Say done only if all of it is done.\n- Do not write into `.agent/`. Sparetime keeps those records from your report.\n- When only the user can decide something, ask with `AskUserQuestion`. Decide the rest yourself.\n- You work in a private copy, on the branch `sparetime/1`. Uncommitted work is saved to that branch for you.\n- The project''s installed packages are here, and you may install more. The shell can write only here and in `$TMPDIR`, and sees none of the user''s other files, secrets or services. Delete any build output and scratch files of yours that git does not ignore.\n- Use git as you like. Your work is saved as one commit, from the files as you leave them.\n- This check runs after you, and must pass for the task to be done: `test -f signup.py`\n\n## Your task\n\n"}');
INSERT INTO entries VALUES(2,1,1799076372.0903105736,'tool','{"id": "toolu_0d0ccb89a91e46d298655d8b96960122", "name": "Write", "input": {"file_path": "signup.py", "content": "def valid(a):\n    return ''@'' in a\n"}}');
INSERT INTO entries VALUES(3,1,1799076372.2052605152,'tool_result','{"id": "toolu_0d0ccb89a91e46d298655d8b96960122", "text": "File created successfully at: signup.py (file state is current in your context \u2014 no need to Read it back)", "is_error": false}');
INSERT INTO entries VALUES(4,1,1799076372.2863099574,'tool','{"id": "toolu_51353ece52114108b8288df0861b75c8", "name": "WebSearch", "input": {"query": "address rules"}}');
INSERT INTO entries VALUES(5,1,1799076372.3504490852,'tool_result','{"id": "toolu_51353ece52114108b8288df0861b75c8", "text": "Nobody is there to allow this, so it did not happen. Go on without it if you can still do the task properly, and do not look for a way around it. The operator will see what you went without, and can allow it later. End with your report: `done` only if the task is whole without it, or else `partial`.", "refused": true, "is_error": true}');
INSERT INTO entries VALUES(6,1,1799076372.422969818,'tool','{"id": "toolu_4998d9ae72b24011b3c19c0874fb704b", "name": "mcp__sparetime__report", "input": {"outcome": "done", "summary": "Signup is validated.", "learned": ["Addresses are lower case."]}}');
INSERT INTO entries VALUES(7,1,1799076372.5422053337,'tool_result','{"id": "toolu_4998d9ae72b24011b3c19c0874fb704b", "text": "{\"ok\":true}", "is_error": false}');
INSERT INTO entries VALUES(8,1,1799076372.5734071731,'text','{"text": "This is a scripted model, and it has no script for that. With your own account, Claude answers here.", "uuid": "ccaba899-e3c4-47cf-9402-17054ce3a5d6"}');
INSERT INTO entries VALUES(9,1,1799076374.4846513271,'check','{"command": "test -f signup.py", "exit_code": 0, "text": ""}');
INSERT INTO entries VALUES(10,1,1799076378.2532184123,'notice','{"text": "A second agent has reviewed your work, and found this:\n\n1. signup.py:2: It takes a lone @.\n\nYou have one round. Check each finding, and mend it if it is right. If it is wrong, or lies outside your task, leave the code and say why. The check then runs again. End with a new report, whose summary covers the whole task.", "uuid": "ba1a18bd-b8e9-43c2-99c7-d65417b08458"}');
INSERT INTO entries VALUES(11,1,1799076378.2869243622,'tool','{"id": "toolu_eba103c48c954da196801c4ca2dbb1fd", "name": "mcp__sparetime__report", "input": {"outcome": "done", "summary": "Signup is validated."}}');
INSERT INTO entries VALUES(12,1,1799076378.4743657112,'tool_result','{"id": "toolu_eba103c48c954da196801c4ca2dbb1fd", "text": "{\"ok\":true}", "is_error": false}');
INSERT INTO entries VALUES(13,1,1799076378.5354351996,'text','{"text": "This is a scripted model, and it has no script for that. With your own account, Claude answers here.", "uuid": "54aa813b-c4ad-4eb3-a3ee-7bfb0a338355"}');
INSERT INTO entries VALUES(14,2,1799076389.632879734,'prompt','{"text": "Choose a database", "uuid": "9d555441-9649-4a5b-ab02-02b32f535d2c", "context": "<!-- Sparetime context | task: 2 | level: craftsman | generated: 2027-01-04T15:26:28+00:00 -->\n\n# Agent session\n\nSparetime started you on a queued task. The run is unattended: nobody is watching it. When you need to know what a file holds, read it; do not guess.\n\n## queue-worker CLI\n\nFollow-up work can be queued with the `mcp__sparetime__queue_task` tool, not from the shell.\n\n## Context files\n\nThe files below share 24,000 characters. The behavior rules outrank any prompt.\n\n### Agent identity\n(file not found)\n\n### Project context\n(file not found)\n\n### Behavior rules\n(file not found)\n\n### Working procedures\n(file not found)\n\n### Learned project facts\n(file not found)\n\n### Recent session history\n(none yet)\n\n## Automation level: craftsman\n\n### Allowed\n- Delete files in the workspace (`delete_files`)\n- Read git history, status and diffs (`git_read`)\n- Install packages from the registries that this machine uses (`net_packages`)\n- Read files (`read_files`)\n- Run shell commands, such as tests and builds (`run_shell`)\n- Leave an episode in the project''s memory (`write_agent_memory`)\n- Propose facts for the project''s memory (`write_agent_proposed`)\n- Leave a briefing for the user (`write_briefing`)\n- Stop and ask the user a question (`write_checkpoint`)\n- Show changes as a diff in a dry run (`write_dryrun`)\n- Create and edit files in the workspace (`write_files`)\n\n### Not allowed\n- Push the task''s own branch and open a pull request for it (`git_push`)\n- Stage and commit on the task''s own branch (`git_stage_commit`)\n- Reach any host on the network (`net_full`)\n- Run deploy scripts, with the user''s SSH and cloud keys (`run_deploy_scripts`)\n- Edit the project''s semantic and procedural memory directly (`write_agent_direct`)\n\nThese limits are enforced. Anything beyond them, listed or not, is put to the user as an ask, and the task may wait hours for the answer. Try such a step only if the task needs it, and never work around a refusal.\n\n## Output conventions\n\n- At the end, call `mcp__sparetime__report` once, with `outcome` (done, partial or failed), `summary` (what you did), `learned` (a list of lasting facts about the project, often empty) and `attention` (a list of things that the user should look at). Say done only if all of it is done.\n- Do not write into `.agent/`. Sparetime keeps those records from your report.\n- When only the user can decide something, ask with `AskUserQuestion`. Decide the rest yourself.\n- You work in the user''s own folder. Leave changes that are not yours as they are.\n- The project''s installed packages are here, and you may install more. The shell can write only here and in `$TMPDIR`, and sees none of the user''s other files, secrets or services. Delete any build output and scratch files of yours that git does not ignore.\n- Git is read-only to you, `git stash`, `restore`, `mv` and `rm` included. Change the files themselves, and get an old version with `git show`.\n\n## Your task\n\n"}');
INSERT INTO entries VALUES(15,2,1799076389.6586019993,'tool','{"id": "toolu_10ccbf8ade34494d8f0a31b27b29a2a7", "name": "AskUserQuestion", "input": {"questions": [{"question": "Which database?", "header": "Database", "multiSelect": false, "options": [{"label": "SQLite", "description": "small"}, {"label": "PostgreSQL", "description": "big"}]}]}}');
CREATE TABLE asks (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id     BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    kind        TEXT NOT NULL CHECK (kind IN ('permission', 'question', 'plan')),
    tool        TEXT,
    call_id     TEXT,
    signature   TEXT,
    reason      TEXT NOT NULL,
    deferred    INTEGER NOT NULL DEFAULT 0,
    optional    INTEGER NOT NULL DEFAULT 0,
    went_without INTEGER NOT NULL DEFAULT 0,
    created_at  DOUBLE PRECISION NOT NULL,
    decision    TEXT CHECK (decision IN ('allow', 'always', 'deny', 'withdrawn')),
    answered_at DOUBLE PRECISION,
    used_at     DOUBLE PRECISION,
    answer      TEXT,
    text        TEXT NOT NULL,
    input       TEXT NOT NULL,
    CHECK ((decision IS NULL) = (answered_at IS NULL))
);
INSERT INTO asks VALUES(1,1,'permission','WebSearch','toolu_51353ece52114108b8288df0861b75c8','*','This task may not search the web.',0,1,1,1799076372.3044946193,'withdrawn',1799076372.3198261261,NULL,NULL,replace('WebSearch {\n  "query": "address rules"\n}','\n',char(10)),'{"query": "address rules"}');
INSERT INTO asks VALUES(2,2,'question','AskUserQuestion','toolu_10ccbf8ade34494d8f0a31b27b29a2a7','','',1,0,0,1799076389.704023838,NULL,NULL,NULL,NULL,replace('Which database?\n- SQLite: small\n- PostgreSQL: big','\n',char(10)),'{"questions": [{"question": "Which database?", "header": "Database", "options": [{"label": "SQLite", "description": "small"}, {"label": "PostgreSQL", "description": "big"}], "multiSelect": false}]}');
CREATE TABLE rules (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    signature  TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
CREATE TABLE partial_replies (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    run_id  BIGINT NOT NULL,
    text    TEXT NOT NULL
);
CREATE TABLE workspaces (
    task_id       INTEGER PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    landing       TEXT NOT NULL DEFAULT 'none'
        CHECK (landing IN ('none', 'merged', 'pull_request', 'discarded', 'undone')),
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
    main_repo     TEXT,
    base_commit   TEXT,
    pull_request  TEXT,
    finished_start TEXT,
    finished_tip  TEXT
);
INSERT INTO workspaces VALUES(1,'none','/srv/shop','main','sparetime/1',NULL,0,'97035351291aa6daa21e65f3558527686d5722db','c9b914010bf3b70f0e106b0586817e2edd045025',1,1,2,0,NULL,'97035351291aa6daa21e65f3558527686d5722db',NULL,NULL,NULL);
INSERT INTO workspaces VALUES(2,'none',NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO workspaces VALUES(3,'merged','/srv/shop','main','sparetime/3',NULL,0,'97035351291aa6daa21e65f3558527686d5722db','242aa99c73f918b3ac711e88a3235c3c6af31574',0,1,1,0,NULL,'97035351291aa6daa21e65f3558527686d5722db',NULL,NULL,NULL);
INSERT INTO workspaces VALUES(4,'undone','/srv/shop','main','sparetime/4',NULL,0,'5bb164a7c693b5e5a63823c460dc62449e26b010','69794ea8ae976c22bcd315abd94fa302260d1cfd',0,1,1,0,NULL,'242aa99c73f918b3ac711e88a3235c3c6af31574',NULL,NULL,NULL);
INSERT INTO workspaces VALUES(5,'none','/srv/shop','main','sparetime/5',NULL,0,'5bb164a7c693b5e5a63823c460dc62449e26b010','2dd2180e5f2e9923c160e1edfbe625b0b1cf1ed7',0,1,1,1,NULL,'5bb164a7c693b5e5a63823c460dc62449e26b010',NULL,NULL,NULL);
INSERT INTO workspaces VALUES(6,'none','/srv/shop','main','sparetime/6',NULL,0,NULL,NULL,0,0,0,0,NULL,'f9762a13279b8ecd417ea43cc90c4d8fe2cbf751',NULL,NULL,NULL);
INSERT INTO workspaces VALUES(7,'none','/srv/shop','main','sparetime/7',NULL,0,NULL,NULL,0,0,0,0,NULL,'f9762a13279b8ecd417ea43cc90c4d8fe2cbf751',NULL,NULL,NULL);
INSERT INTO workspaces VALUES(8,'none',NULL,NULL,NULL,NULL,0,NULL,NULL,0,0,0,0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE reviews (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    outlook TEXT,
    problem TEXT,
    step    TEXT CHECK (step IN ('queued', 'checking', 'updating')),
    request TEXT
);
INSERT INTO reviews VALUES(5,'[["README.md"], [], []]','["conflict", "Task 5 conflicts with main in README.md. `sparetime update 5` has its agent settle that.", ""]',NULL,NULL);
CREATE TABLE landings (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id       BIGINT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    at            DOUBLE PRECISION NOT NULL,
    target        TEXT NOT NULL,
    landed_commit TEXT,
    start_commit  TEXT,
    tip           TEXT,
    files_changed INTEGER NOT NULL,
    lines_added   INTEGER NOT NULL,
    lines_removed INTEGER NOT NULL,
    files         TEXT,
    patch         TEXT,
    undone_at     DOUBLE PRECISION
);
INSERT INTO landings VALUES(1,3,1799076391.6114692688,'main','242aa99c73f918b3ac711e88a3235c3c6af31574','97035351291aa6daa21e65f3558527686d5722db','242aa99c73f918b3ac711e88a3235c3c6af31574',1,1,0,'[["cart.py", "added", 1, 0, false, null, false]]','""',NULL);
INSERT INTO landings VALUES(2,4,1799076392.6747770309,'main','da2e8b4e0cc047d8d5884fc269a852f5ef3d183a','242aa99c73f918b3ac711e88a3235c3c6af31574','da2e8b4e0cc047d8d5884fc269a852f5ef3d183a',1,1,0,'[["old.py", "added", 1, 0, false, null, false]]','""',1799076393.5295248031);
CREATE TABLE patches (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    files   TEXT NOT NULL,
    patch   TEXT NOT NULL
);
INSERT INTO patches VALUES(1,'[["signup.py", "added", 2, 0, false, null, false]]','""');
INSERT INTO patches VALUES(3,'[["cart.py", "added", 1, 0, false, null, false]]','""');
INSERT INTO patches VALUES(4,'[["old.py", "added", 1, 0, false, null, false]]','""');
INSERT INTO patches VALUES(5,'[["README.md", "modified", 1, 1, false, null, false]]','""');
CREATE TABLE opinions (
    task_id     BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    verdict     TEXT NOT NULL CHECK (verdict IN ('passed', 'mending', 'mended', 'open', 'none')),
    summary     TEXT NOT NULL,
    findings    TEXT NOT NULL,
    tip         TEXT,
    fingerprint TEXT NOT NULL,
    cost_usd    DOUBLE PRECISION NOT NULL
);
INSERT INTO opinions VALUES(1,'open','One fault.','[["signup.py", 2, 2, "It takes a lone @.", false]]','c9b914010bf3b70f0e106b0586817e2edd045025','8b60d3f86e4676d7b99fb16c8f0893ae7666da4d527acf78f67768188b6b44ab',0.0030000000000000000624);
CREATE TABLE chores (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    host      TEXT NOT NULL,
    dir       TEXT NOT NULL,
    name      TEXT NOT NULL,
    added_at  DOUBLE PRECISION NOT NULL,
    queued_at DOUBLE PRECISION,
    UNIQUE (host, dir, name)
);
INSERT INTO chores VALUES(1,'laptop','/srv/shop','docs',1799076396.8738110065,NULL);
CREATE TABLE checks (
    task_id     INTEGER PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    tried       TEXT,
    base        TEXT,
    base_passed INTEGER,
    base_cause  TEXT,
    passed      INTEGER,
    command     TEXT,
    tip         TEXT,
    cause       TEXT,
    kept_in     TEXT,
    running     TEXT,
    warnings    TEXT,
    rewritten   TEXT,
    kept_files  TEXT
);
INSERT INTO checks VALUES(1,'test -f signup.py','97035351291aa6daa21e65f3558527686d5722db',0,'It exited with code 1, and printed nothing.',1,'test -f signup.py','c9b914010bf3b70f0e106b0586817e2edd045025',NULL,'/srv/sparetime/workspaces/1/kept',NULL,NULL,NULL,NULL);
INSERT INTO checks VALUES(3,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'/srv/sparetime/workspaces/3/kept',NULL,NULL,NULL,NULL);
INSERT INTO checks VALUES(4,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'/srv/sparetime/workspaces/4/kept',NULL,NULL,NULL,NULL);
INSERT INTO checks VALUES(5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'/srv/sparetime/workspaces/5/kept',NULL,NULL,NULL,NULL);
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
INSERT INTO runs VALUES(1,1,'laptop~007206247f','laptop','default',NULL,0,NULL,1799076369.4028282165,1799076379.8201909065,'finish',NULL,7700,0.020999999999999997835);
INSERT INTO runs VALUES(2,2,'laptop~007206247f','laptop','default','/srv/notes',0,NULL,1799076387.9991767406,1799076390.1520123481,'stall','ask',1100,0.0030000000000000000624);
INSERT INTO runs VALUES(3,3,'test','laptop','default',NULL,0,NULL,1799076390.5783698559,1799076391.2431013584,'finish',NULL,0,0.0);
INSERT INTO runs VALUES(4,4,'test','laptop','default',NULL,0,NULL,1799076391.6547570228,1799076392.3634095192,'finish',NULL,0,0.0);
INSERT INTO runs VALUES(5,5,'test','laptop','default',NULL,0,NULL,1799076393.5672831535,1799076394.2225437163,'finish',NULL,0,0.0);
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
INSERT INTO events VALUES(1,1,1799076362.3682808875,'operator','add','pending','Validate signup input',NULL);
INSERT INTO events VALUES(2,1,1799076369.3725719451,'runner','run','running','Started on laptop.',NULL);
INSERT INTO events VALUES(3,1,1799076370.5207901,'runner','note',NULL,'The check already fails on the base: It exited with code 1, and printed nothing.',NULL);
INSERT INTO events VALUES(4,1,1799076372.3047430515,'runner','ask',NULL,'WebSearch: address rules','{"optional": true}');
INSERT INTO events VALUES(5,1,1799076372.3199324607,'runner','without',NULL,'WebSearch: address rules',NULL);
INSERT INTO events VALUES(6,1,1799076374.8070380687,'runner','opinion',NULL,'A second agent reviews the work.',NULL);
INSERT INTO events VALUES(7,1,1799076376.6324224472,'runner','opinion',NULL,'1 finding, not mended yet. One fault.',NULL);
INSERT INTO events VALUES(8,1,1799076379.651450634,'runner','opinion',NULL,'1 finding still open. One fault.',NULL);
INSERT INTO events VALUES(9,1,1799076379.8209977149,'runner','finish','done','',NULL);
INSERT INTO events VALUES(10,2,1799076381.0934352874,'operator','add','pending','Choose a database',NULL);
INSERT INTO events VALUES(11,2,1799076387.9938352107,'runner','run','running','Started on laptop.',NULL);
INSERT INTO events VALUES(12,2,1799076389.704372406,'runner','ask',NULL,'Which database?',NULL);
INSERT INTO events VALUES(13,2,1799076390.1525535583,'runner','stall','unfinished','Which database?','{"reason": "checkpoint"}');
INSERT INTO events VALUES(14,3,1799076390.5438022613,'operator','add','pending','Round the total',NULL);
INSERT INTO events VALUES(15,3,1799076390.560962677,'runner','run','running','Started on laptop.',NULL);
INSERT INTO events VALUES(16,3,1799076391.2435517311,'runner','finish','done','',NULL);
INSERT INTO events VALUES(17,3,1799076391.6121475696,'operator','merge','done','Merged into main.','{"reason": "merged"}');
INSERT INTO events VALUES(18,4,1799076391.6529054641,'operator','add','pending','Drop the coupons',NULL);
INSERT INTO events VALUES(19,4,1799076391.6546599864,'runner','run','running','Started on laptop.',NULL);
INSERT INTO events VALUES(20,4,1799076392.3636829853,'runner','finish','done','',NULL);
INSERT INTO events VALUES(21,4,1799076392.6752367019,'operator','merge','done','Merged into main.','{"reason": "merged"}');
INSERT INTO events VALUES(22,4,1799076393.5307805538,'operator','undo','cancelled','Reverted on main by 5bb164a7c693.','{"reason": "undone"}');
INSERT INTO events VALUES(23,5,1799076393.5619590281,'operator','add','pending','Describe the shop',NULL);
INSERT INTO events VALUES(24,5,1799076393.5671925544,'runner','run','running','Started on laptop.',NULL);
INSERT INTO events VALUES(25,5,1799076394.2228105067,'runner','finish','done','',NULL);
INSERT INTO events VALUES(26,5,1799076395.3550622462,'operator','landing',NULL,'Task 5 conflicts with main in README.md. `sparetime update 5` has its agent settle that.',NULL);
INSERT INTO events VALUES(27,6,1799076395.8323175907,'operator','add','pending','Add a table',NULL);
INSERT INTO events VALUES(28,7,1799076395.8323175907,'operator','add','pending','Add the routes',NULL);
INSERT INTO events VALUES(29,8,1799076396.2012827396,'operator','add','pending','Sum up the week',NULL);
INSERT INTO events VALUES(30,NULL,1799076396.8739120959,'operator','chores',NULL,'Added to /srv/shop: docs.',NULL);
INSERT INTO events VALUES(31,NULL,1799076397.0141756535,'operator','hold',NULL,'You paused it; `sparetime resume` lets it go on.','{"hold": "operator", "until": null}');
INSERT INTO events VALUES(32,5,1799076397.8107731342,'runner','outlook',NULL,'It conflicts with main in README.md.',NULL);
INSERT INTO events VALUES(34,9,1799076398.8407042026,'operator','remove',NULL,'','{"dir": "/srv/notes"}');
CREATE TABLE holds (
    kind   TEXT NOT NULL,
    scope  TEXT NOT NULL,
    model  TEXT NOT NULL,
    detail TEXT NOT NULL,
    since  DOUBLE PRECISION NOT NULL,
    until  DOUBLE PRECISION,
    PRIMARY KEY (kind, scope, model)
);
INSERT INTO holds VALUES('operator','','','You paused it; `sparetime resume` lets it go on.',1799076397.0140957832,NULL);
CREATE TABLE runners (
    name    TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    login   TEXT NOT NULL,
    slots   INTEGER NOT NULL,
    serving INTEGER NOT NULL,
    seen_at DOUBLE PRECISION NOT NULL
);
INSERT INTO runners VALUES('laptop~007206247f','laptop','default',2,0,1799076387.8881340027);
CREATE TABLE readings (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    login     TEXT NOT NULL,
    at        DOUBLE PRECISION NOT NULL,
    source    TEXT NOT NULL,
    by_user   DOUBLE PRECISION NOT NULL,
    by_agents DOUBLE PRECISION NOT NULL,
    windows   TEXT NOT NULL DEFAULT '[]'
);
INSERT INTO readings VALUES(1,'default',1799076372.1169669628,'run',0.0,0.0,'[["five_hour",18000,"",0.1,1799090761.0],["seven_day",604800,"",0.1,1799508361.0]]');
INSERT INTO readings VALUES(2,'default',1799076376.2874045372,'run',0.0,0.0,'[["five_hour",18000,"",0.1,1799090761.0],["seven_day",604800,"",0.1,1799508361.0]]');
INSERT INTO readings VALUES(3,'default',1799076378.3486375808,'run',0.0,0.0,'[["five_hour",18000,"",0.1,1799090761.0],["seven_day",604800,"",0.1,1799508361.0]]');
INSERT INTO readings VALUES(4,'default',1799076389.6871912479,'run',0.0,0.0,'[["five_hour",18000,"",0.1,1799090761.0],["seven_day",604800,"",0.1,1799508361.0]]');
CREATE TABLE handoffs (
    task_id   BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    parent_id BIGINT,
    depth     INTEGER NOT NULL CHECK (depth >= 0),
    ttl_days  INTEGER CHECK (ttl_days >= 1),
    approval  TEXT,
    document  TEXT NOT NULL
);
CREATE TABLE task_files (
    folder  TEXT NOT NULL,
    task_id BIGINT NOT NULL,
    path    TEXT NOT NULL,
    stamp   TEXT NOT NULL,
    PRIMARY KEY (folder, task_id)
);
CREATE TABLE apps (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    host       TEXT NOT NULL,
    folder     TEXT NOT NULL,
    everything INTEGER NOT NULL,
    page_key   TEXT NOT NULL UNIQUE,
    person_key TEXT NOT NULL UNIQUE,
    page_port  INTEGER NOT NULL DEFAULT 0,
    frame_port INTEGER NOT NULL DEFAULT 0,
    pages      TEXT NOT NULL DEFAULT '[]',
    UNIQUE (host, folder)
);
CREATE TABLE page_tasks (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    target  TEXT NOT NULL,
    entry   TEXT NOT NULL,
    mode    TEXT NOT NULL
);
CREATE TABLE marks (
    task_id BIGINT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    seen    TEXT NOT NULL DEFAULT '0',
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE transcripts (
    host       TEXT NOT NULL,
    session_id TEXT NOT NULL,
    path       TEXT NOT NULL,
    bytes_read BIGINT NOT NULL,
    task_id    BIGINT UNIQUE REFERENCES tasks (id) ON DELETE SET NULL,
    summary    TEXT,
    PRIMARY KEY (host, session_id)
);
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','task_words','task_words',0,'CREATE VIRTUAL TABLE task_words USING fts5 (words, content = '''', detail = none, tokenize = trigram)');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('tasks',9);
INSERT INTO sqlite_sequence VALUES('events',34);
INSERT INTO sqlite_sequence VALUES('runs',5);
INSERT INTO sqlite_sequence VALUES('entries',15);
INSERT INTO sqlite_sequence VALUES('readings',4);
INSERT INTO sqlite_sequence VALUES('asks',2);
INSERT INTO sqlite_sequence VALUES('messages',1);
INSERT INTO sqlite_sequence VALUES('landings',2);
INSERT INTO sqlite_sequence VALUES('chores',1);
CREATE INDEX tasks_ready ON tasks (line_rank, position, id, host, folder, model)
    WHERE state = 'pending' AND quarantined = 0 AND blockers = 0 AND start <> 'manual' AND not_before IS NULL
    AND locked_for IS NULL;
CREATE INDEX tasks_in_line ON tasks (state, terminal, archived, line_rank, position, id) WHERE state = 'pending';
CREATE INDEX tasks_locked ON tasks (locked_on) WHERE locked_on IS NOT NULL;
CREATE INDEX tasks_by_age ON tasks (created_at, id, archived, quarantined, agent_status, agent, source, type)
    WHERE terminal = 0;
CREATE INDEX tasks_by_status ON tasks (agent_status, archived, agent) WHERE terminal = 0;
CREATE INDEX tasks_later ON tasks (not_before) WHERE not_before IS NOT NULL;
CREATE INDEX tasks_by_state ON tasks (state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_listed ON tasks (terminal, archived, id);
CREATE INDEX tasks_by_dir ON tasks (dir, state, terminal, archived, id, started_at, finished_at);
CREATE INDEX tasks_by_agent ON tasks (agent, state, terminal, archived, id) WHERE agent IS NOT NULL;
CREATE INDEX tasks_by_type ON tasks (type, state, terminal, archived, id) WHERE type IS NOT NULL;
CREATE INDEX tasks_by_due ON tasks (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_by_deadline ON tasks (finish_by) WHERE finish_by IS NOT NULL;
CREATE INDEX tasks_repeating ON tasks (due_at) WHERE every IS NOT NULL;
CREATE INDEX tasks_quarantined ON tasks (id) WHERE quarantined = 1;
CREATE INDEX tasks_by_source ON tasks (source, archived) WHERE source IS NOT NULL;
CREATE INDEX task_keys_by_task ON task_keys (task_id);
CREATE INDEX tags_by_name ON tags (tag, task_id);
CREATE INDEX dependencies_by_parent ON dependencies (parent_id);
CREATE INDEX dependencies_on_newer ON dependencies (parent_id) WHERE parent_id > task_id;
CREATE INDEX conversations_by_session ON conversations (session_id) WHERE session_id IS NOT NULL;
CREATE INDEX messages_by_task ON messages (task_id, id);
CREATE INDEX entries_by_task ON entries (task_id, id);
CREATE INDEX entries_by_time ON entries (at);
CREATE UNIQUE INDEX one_open_ask_per_task ON asks (task_id) WHERE decision IS NULL;
CREATE INDEX asks_by_task ON asks (task_id, id);
CREATE INDEX asks_gone_without ON asks (task_id) WHERE went_without = 1;
CREATE INDEX rules_by_project ON rules (project, tool);
CREATE INDEX workspaces_to_review ON workspaces (task_id) WHERE files_changed > 0 AND landing = 'none';
CREATE INDEX workspaces_with_pull_request ON workspaces (task_id) WHERE landing = 'pull_request';
CREATE INDEX reviews_requested ON reviews (task_id) WHERE request IS NOT NULL;
CREATE INDEX landings_by_task ON landings (task_id, id);
CREATE INDEX tasks_of_chores ON tasks (chore, dir, id) WHERE chore IS NOT NULL;
CREATE INDEX tasks_of_series ON tasks (series, id) WHERE series IS NOT NULL;
CREATE INDEX checks_by_base ON checks (base) WHERE base_passed = 1;
CREATE UNIQUE INDEX one_run_per_task ON runs (task_id) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX one_run_per_folder ON runs (host, folder) WHERE ended_at IS NULL;
CREATE INDEX runs_by_task ON runs (task_id, id);
CREATE INDEX runs_by_end ON runs (ended_at);
CREATE INDEX events_by_task ON events (task_id, id);
CREATE INDEX events_by_time ON events (at);
CREATE INDEX readings_by_time ON readings (login, at);
CREATE INDEX handoffs_by_parent ON handoffs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX task_files_by_path ON task_files (folder, path);
PRAGMA writable_schema=OFF;
COMMIT;
