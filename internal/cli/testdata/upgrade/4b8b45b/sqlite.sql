PRAGMA journal_mode=WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2027-01-02 08:20:02');
INSERT INTO goose_db_version VALUES(2,1,1,'2027-01-02 08:20:02');
INSERT INTO goose_db_version VALUES(3,2,1,'2027-01-02 08:20:02');
INSERT INTO goose_db_version VALUES(4,3,1,'2027-01-02 08:20:02');
INSERT INTO goose_db_version VALUES(5,4,1,'2027-01-02 08:20:02');
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
INSERT INTO settings VALUES('key_proof','08356cc257baeda6402559426e458948');
INSERT INTO settings VALUES('retention_days','0');
INSERT INTO settings VALUES('pruned_on','2027-01-02');
CREATE TABLE datastores (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    name            TEXT NOT NULL UNIQUE,
    description     TEXT NOT NULL,
    connector       TEXT NOT NULL,
    target          TEXT NOT NULL UNIQUE,
    connection      TEXT NOT NULL,
    secrets         BYTEA,
    options         TEXT NOT NULL,
    container_count BIGINT NOT NULL,
    lost_count      BIGINT NOT NULL,
    records         BIGINT NOT NULL,
    uncounted       BIGINT NOT NULL,
    active_checks   BIGINT NOT NULL,
    passing         BIGINT NOT NULL,
    warning         BIGINT NOT NULL,
    failing         BIGINT NOT NULL,
    erroring        BIGINT NOT NULL,
    damaged         BIGINT NOT NULL,
    created_at      BIGINT NOT NULL,
    synced_at       BIGINT,
    scanned_at      BIGINT
);
INSERT INTO datastores VALUES(1,'shop','The shop’s exports','files','/data/shop','{"path":"/data/shop"}',NULL,'{"zone":"Europe/Paris","inferred_as":"active","connections":2,"query_timeout_seconds":1800,"lock_timeout_seconds":2,"estimate_above":10000000}',2,0,27,0,15,12,1,2,0,1,1798878002138472,1798878002716176,1798878002746770);
INSERT INTO datastores VALUES(2,'crm','','postgres','postgres://crm_reader@127.0.0.1:40851/crm','{"database":"crm","host":"127.0.0.1","port":"40851","sslmode":"disable","user":"crm_reader"}',X'b55ed209afce956682b20611fce1d5fb61387872b8277959674d9a37fbb10c2b2b207a601d47c20e5f4b406c992c89174f80aac72945cf9738397d8626ef4d4926','{"zone":"UTC","inferred_as":"active","connections":2,"query_timeout_seconds":1800,"lock_timeout_seconds":2,"estimate_above":10000000}',1,0,2,0,1,1,0,0,0,0,1798878003157263,1798878003270775,1798878003275039);
CREATE TABLE containers (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    datastore_id      BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    name              TEXT NOT NULL,
    search            TEXT NOT NULL,
    kind              TEXT NOT NULL,
    description       TEXT NOT NULL,
    status            TEXT NOT NULL,
    cause             TEXT NOT NULL,
    loss_reported     BOOLEAN NOT NULL,
    outside           BOOLEAN NOT NULL,
    key_fields        TEXT NOT NULL,
    identifier        TEXT NOT NULL,
    identifier_chosen BOOLEAN NOT NULL,
    lookback          TEXT NOT NULL,
    file_settings     TEXT NOT NULL,
    query             TEXT NOT NULL,
    claims            TEXT NOT NULL,
    field_count       BIGINT NOT NULL,
    records           BIGINT,
    shape             TEXT NOT NULL,
    data_signal       TEXT NOT NULL,
    signal_moved_at   BIGINT,
    last_profile      TEXT NOT NULL,
    active_checks     BIGINT NOT NULL,
    passing           BIGINT NOT NULL,
    warning           BIGINT NOT NULL,
    failing           BIGINT NOT NULL,
    erroring          BIGINT NOT NULL,
    damaged           BIGINT NOT NULL,
    attention         BIGINT NOT NULL,
    created_at        BIGINT NOT NULL,
    scanned_at        BIGINT,
    UNIQUE (datastore_id, name)
);
INSERT INTO containers VALUES(1,1,'orders','orders','file','','available','',0,0,'["id"]','',0,'','{}','','{"checks":{"key":"[\"id\"]","the description of buyer":"\"Who paid\""}}',5,24,'09bb4e5bea8aae92468229c8','bb105d775fdb73a5b14ba4c8',1798878002622072,'{"at":"2027-01-02T08:20:02.323401875Z","shape":"09bb4e5bea8aae92468229c8","data_signal":"1dd3e6009b6b8b8e7724ce4e"}',12,9,1,2,0,0,5,1798878002229533,1798878002672278);
INSERT INTO containers VALUES(2,1,'visits','visits','file','','available','',0,0,'null','',0,'','{}','','null',2,3,'628be4591dbfe92c0282523c','747395a981fd88576787b132',1798878002622402,'{"at":"2027-01-02T08:20:02.310636836Z","shape":"628be4591dbfe92c0282523c","data_signal":"fa1cfda7072080ca347de843"}',3,3,0,0,0,1,2,1798878002230277,1798878002746770);
INSERT INTO containers VALUES(3,2,'people','people','table','','available','',0,0,'null','loaded_at',0,'','{}','','null',2,2,'cfa9b42afd9dba44c7717cbd','20353:2:0:0',1798878003218425,'{}',1,1,0,0,0,0,0,1798878003218425,1798878003275039);
CREATE TABLE definitions (
    container_id BIGINT PRIMARY KEY REFERENCES containers ON DELETE CASCADE,
    definition   TEXT NOT NULL
);
INSERT INTO definitions VALUES(1,'{"name":"orders","kind":"file","path":["orders*.csv"],"fields":[{"name":"id","type":"integer","nullable":true},{"name":"email","type":"text","nullable":true},{"name":"buyer","type":"text","nullable":true},{"name":"amount","type":"decimal","nullable":true},{"name":"status","type":"text","nullable":true}],"data_signal":"bb105d775fdb73a5b14ba4c8","files":[{"path":"orders.csv","size":948,"modified":"2026-01-02T00:00:00Z","inode":"@c9c018.18f6e60324fec885"}],"layout":{"encoding":"utf-8","separator":",","header_row":1,"decimal_mark":"."},"memo":{"settings":"{}","signal":"bb105d775fdb73a5b14ba4c8","layouts":[{"encoding":"utf-8","table":{"columns":["id","email","buyer","amount","status"],"header_line":1,"start":2,"headings":[["id","email","buyer","amount","status"]],"width":5,"keyed":true},"dialect":{"separator":","}}],"files":{"orders.csv":{"stamp":"3b4-1886c0e67f490000@c9c018.18f6e60324fec885"}},"fields":[{"name":"id","type":"integer","nullable":true},{"name":"email","type":"text","nullable":true},{"name":"buyer","type":"text","nullable":true},{"name":"amount","type":"decimal","nullable":true},{"name":"status","type":"text","nullable":true}],"formats":[{"type":"integer","mark":46,"whole":2},{"type":"text"},{"type":"text"},{"type":"decimal","mark":46,"whole":2,"scale":2},{"type":"text"}],"shown":{"encoding":"utf-8","separator":",","header_row":1,"decimal_mark":"."},"row_bytes":38}}');
INSERT INTO definitions VALUES(2,'{"name":"visits","kind":"file","path":["visits*.csv"],"fields":[{"name":"id","type":"integer","nullable":true},{"name":"page","type":"text","nullable":true}],"data_signal":"747395a981fd88576787b132","files":[{"path":"visits.csv","size":42,"modified":"2026-01-02T00:00:00Z","inode":"@c9c019.18f6e60324fec885"}],"layout":{"encoding":"utf-8","separator":",","header_row":1},"memo":{"settings":"{}","signal":"747395a981fd88576787b132","layouts":[{"encoding":"utf-8","table":{"columns":["id","page"],"header_line":1,"start":2,"headings":[["id","page"]],"width":2,"keyed":true},"dialect":{"separator":","}}],"files":{"visits.csv":{"stamp":"2a-1886c0e67f490000@c9c019.18f6e60324fec885"}},"fields":[{"name":"id","type":"integer","nullable":true},{"name":"page","type":"text","nullable":true}],"formats":[{"type":"integer","mark":46,"whole":1},{"type":"text"}],"shown":{"encoding":"utf-8","separator":",","header_row":1},"row_bytes":7}}');
INSERT INTO definitions VALUES(3,'{"name":"people","kind":"table","path":["public","people"],"fields":[{"name":"id","type":"integer","native":"integer","nullable":false},{"name":"loaded_at","type":"timestamp","native":"timestamp without time zone","nullable":true,"scale":6}],"primary_key":["id"],"keys_enforced":true,"data_signal":"20353:2:0:0"}');
CREATE TABLE fields (
    container_id BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    name         TEXT NOT NULL,
    description  TEXT NOT NULL,
    masked       BOOLEAN,
    holds        TEXT NOT NULL,
    missing      TEXT NOT NULL,
    PRIMARY KEY (container_id, name)
);
INSERT INTO fields VALUES(1,'buyer','Who paid',1,'','null');
INSERT INTO fields VALUES(1,'email','',NULL,'email','null');
CREATE TABLE schema_changes (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    container_id BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    at           BIGINT NOT NULL,
    kind         TEXT NOT NULL,
    field        TEXT NOT NULL,
    was          TEXT NOT NULL,
    now          TEXT NOT NULL
);
INSERT INTO schema_changes VALUES(1,1,1798878002229533,'container_added','','','');
INSERT INTO schema_changes VALUES(2,2,1798878002230277,'container_added','','','');
INSERT INTO schema_changes VALUES(3,3,1798878003218425,'container_added','','','');
CREATE TABLE checks (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    container_id BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    name         TEXT NOT NULL,
    given_name   TEXT NOT NULL,
    judged       TEXT NOT NULL,
    description  TEXT NOT NULL,
    rule         TEXT NOT NULL,
    spec         TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    copied       TEXT NOT NULL,
    origin       TEXT NOT NULL,
    evidence     TEXT NOT NULL,
    confidence   DOUBLE PRECISION NOT NULL,
    status       TEXT NOT NULL,
    invalid      BOOLEAN NOT NULL,
    owner        TEXT NOT NULL,
    template     TEXT NOT NULL,
    place        TEXT NOT NULL,
    outcome      TEXT NOT NULL,
    message      TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    scanned_at   BIGINT
);
INSERT INTO checks VALUES(1,1,1,'amount_positive','amount_positive',replace('\namount\n','\n',char(10)),'','positive','{"rule":"positive","field":"amount"}',1,'null','authored','',0.0,'active',0,'checks','','{"file":"checks.yaml","line":9}','fail','amount must be greater than 0; fails on 4 of 24 rows',1798878002234182,1798878002234182,1798878002671846);
INSERT INTO checks VALUES(2,1,1,'has_buyer','has_buyer',replace('\nbuyer\n','\n',char(10)),'','not_null','{"rule":"not_null","field":"buyer","severity":"warn"}',1,'null','authored','',0.0,'active',0,'checks','','{"file":"checks.yaml","line":10}','fail','buyer must have a value; fails on 2 of 24 rows',1798878002234371,1798878002234371,1798878002671847);
INSERT INTO checks VALUES(3,1,1,'enough_rows','enough_rows',replace('\n\n','\n',char(10)),'','volumetric','{"rule":"volumetric","min":100}',1,'null','authored','',0.0,'active',0,'checks','','{"file":"checks.yaml","line":11}','fail','the number of rows must be at least 100; found 24',1798878002234428,1798878002234428,1798878002671848);
INSERT INTO checks VALUES(4,1,2,'id_not_null','',replace('\nid\n','\n',char(10)),'','not_null','{"rule":"not_null","field":"id"}',1,'null','authored','',0.0,'active',0,'checks','ids','{"file":"checks.yaml","line":17}','pass','holds on 3 rows',1798878002234772,1798878002234772,1798878002746552);
INSERT INTO checks VALUES(5,1,2,'expected_schema','',replace('\nid\npage\n','\n',char(10)),'','expected_schema','{"rule":"expected_schema","fields":["id","page"],"allow_other_fields":true}',1,'null','inferred','The container had these fields when it was profiled.',0.94999999999999995559,'active',0,'','','{"file":"","line":0}','pass','the fields are as expected',1798878002310863,1798878002310863,1798878002660529);
INSERT INTO checks VALUES(6,1,2,'volumetric','',replace('\n\n','\n',char(10)),'','volumetric','{"rule":"volumetric","min":-30,"comparison":"percent_change","estimate":true}',1,'null','inferred','The row count was 3 when it was profiled, and a sudden fall would mean lost data.',0.8000000000000000444,'active',0,'','','{"file":"","line":0}','pass','the change in the number of rows must be at least -30 percent; found 3, a change of 0% from 3',1798878002311597,1798878002311597,1798878002660529);
INSERT INTO checks VALUES(7,1,1,'expected_schema','',replace('\nid\nemail\nbuyer\namount\nstatus\n','\n',char(10)),'','expected_schema','{"rule":"expected_schema","fields":["id","email","buyer","amount","status"],"types":{"amount":"decimal","buyer":"text","email":"text","id":"integer","status":"text"},"allow_other_fields":true}',1,'null','inferred','The container had these fields when it was profiled.',0.94999999999999995559,'active',0,'','','{"file":"","line":0}','pass','the fields are as expected',1798878002326104,1798878002326104,1798878002671849);
INSERT INTO checks VALUES(8,1,1,'id_unique','',replace('\nid\n','\n',char(10)),'','unique','{"rule":"unique","field":"id"}',1,'null','inferred','All 24 values occur only once.',0.91300000000000003375,'active',0,'','','{"file":"","line":0}','pass','holds on 24 rows',1798878002326275,1798878002326275,1798878002671849);
INSERT INTO checks VALUES(9,1,1,'id_not_null','',replace('\nid\n','\n',char(10)),'','not_null','{"rule":"not_null","field":"id"}',1,'null','inferred','All 24 rows have a value.',0.91300000000000003375,'active',0,'','','{"file":"","line":0}','pass','holds on 24 rows',1798878002326316,1798878002326316,1798878002671850);
INSERT INTO checks VALUES(10,1,1,'email_not_null','',replace('\nemail\n','\n',char(10)),'','not_null','{"rule":"not_null","field":"email"}',1,'null','inferred','All 24 rows have a value.',0.91300000000000003375,'active',0,'','','{"file":"","line":0}','pass','holds on 24 rows',1798878002326381,1798878002326381,1798878002671850);
INSERT INTO checks VALUES(11,1,1,'amount_not_null','',replace('\namount\n','\n',char(10)),'','not_null','{"rule":"not_null","field":"amount"}',1,'null','inferred','All 24 rows have a value.',0.91300000000000003375,'active',0,'','','{"file":"","line":0}','pass','holds on 24 rows',1798878002326445,1798878002326445,1798878002671851);
INSERT INTO checks VALUES(12,1,1,'status_not_null','',replace('\nstatus\n','\n',char(10)),'','not_null','{"rule":"not_null","field":"status"}',1,'null','inferred','All 24 rows have a value.',0.91300000000000003375,'active',0,'','','{"file":"","line":0}','pass','holds on 24 rows',1798878002326488,1798878002326488,1798878002671852);
INSERT INTO checks VALUES(13,1,1,'volumetric','',replace('\n\n','\n',char(10)),'','volumetric','{"rule":"volumetric","min":-30,"comparison":"percent_change","estimate":true}',1,'null','inferred','The row count was 24 when it was profiled, and a sudden fall would mean lost data.',0.8000000000000000444,'active',0,'','','{"file":"","line":0}','pass','the change in the number of rows must be at least -30 percent; found 24, a change of 0% from 24',1798878002326550,1798878002326550,1798878002671853);
INSERT INTO checks VALUES(14,1,1,'id_not_negative','',replace('\nid\n','\n',char(10)),'','not_negative','{"rule":"not_negative","field":"id"}',1,'null','inferred','All 24 values are 0 or more.',0.76900000000000001687,'active',0,'','','{"file":"","line":0}','pass','holds on 24 rows',1798878002326581,1798878002326581,1798878002671854);
INSERT INTO checks VALUES(15,1,1,'small','small',replace('\namount\n','\n',char(10)),'','max_value','{"rule":"max_value","field":"amount","value":20000.25}',2,'null','authored','',0.0,'active',0,'','','{"file":"","line":0}','pass','holds on 24 rows',1798878002488807,1798878002521808,1798878002671854);
INSERT INTO checks VALUES(16,1,1,'retired','retired',replace('\nstatus\n','\n',char(10)),'','not_null','{"rule":"not_null","field":"status"}',1,'null','authored','',0.0,'archived',0,'','','{"file":"","line":0}','','',1798878002554922,1798878002587294,NULL);
INSERT INTO checks VALUES(17,2,3,'id_positive','',replace('\nid\n','\n',char(10)),'','positive','{"rule":"positive","field":"id"}',1,'null','authored','',0.0,'active',0,'','','{"file":"","line":0}','pass','holds on 2 rows',1798878003223139,1798878003223139,1798878003274765);
CREATE TABLE check_words (
    check_id BIGINT NOT NULL REFERENCES checks ON DELETE CASCADE,
    word     TEXT NOT NULL,
    PRIMARY KEY (check_id, word)
);
INSERT INTO check_words VALUES(1,'amount');
INSERT INTO check_words VALUES(1,'orders');
INSERT INTO check_words VALUES(1,'positive');
INSERT INTO check_words VALUES(2,'buyer');
INSERT INTO check_words VALUES(2,'has');
INSERT INTO check_words VALUES(2,'not');
INSERT INTO check_words VALUES(2,'null');
INSERT INTO check_words VALUES(2,'orders');
INSERT INTO check_words VALUES(3,'enough');
INSERT INTO check_words VALUES(3,'orders');
INSERT INTO check_words VALUES(3,'rows');
INSERT INTO check_words VALUES(3,'volumetric');
INSERT INTO check_words VALUES(4,'id');
INSERT INTO check_words VALUES(4,'not');
INSERT INTO check_words VALUES(4,'null');
INSERT INTO check_words VALUES(4,'visits');
INSERT INTO check_words VALUES(5,'expected');
INSERT INTO check_words VALUES(5,'id');
INSERT INTO check_words VALUES(5,'page');
INSERT INTO check_words VALUES(5,'schema');
INSERT INTO check_words VALUES(5,'visits');
INSERT INTO check_words VALUES(6,'visits');
INSERT INTO check_words VALUES(6,'volumetric');
INSERT INTO check_words VALUES(7,'amount');
INSERT INTO check_words VALUES(7,'buyer');
INSERT INTO check_words VALUES(7,'email');
INSERT INTO check_words VALUES(7,'expected');
INSERT INTO check_words VALUES(7,'id');
INSERT INTO check_words VALUES(7,'orders');
INSERT INTO check_words VALUES(7,'schema');
INSERT INTO check_words VALUES(7,'status');
INSERT INTO check_words VALUES(8,'id');
INSERT INTO check_words VALUES(8,'orders');
INSERT INTO check_words VALUES(8,'unique');
INSERT INTO check_words VALUES(9,'id');
INSERT INTO check_words VALUES(9,'not');
INSERT INTO check_words VALUES(9,'null');
INSERT INTO check_words VALUES(9,'orders');
INSERT INTO check_words VALUES(10,'email');
INSERT INTO check_words VALUES(10,'not');
INSERT INTO check_words VALUES(10,'null');
INSERT INTO check_words VALUES(10,'orders');
INSERT INTO check_words VALUES(11,'amount');
INSERT INTO check_words VALUES(11,'not');
INSERT INTO check_words VALUES(11,'null');
INSERT INTO check_words VALUES(11,'orders');
INSERT INTO check_words VALUES(12,'not');
INSERT INTO check_words VALUES(12,'null');
INSERT INTO check_words VALUES(12,'orders');
INSERT INTO check_words VALUES(12,'status');
INSERT INTO check_words VALUES(13,'orders');
INSERT INTO check_words VALUES(13,'volumetric');
INSERT INTO check_words VALUES(14,'id');
INSERT INTO check_words VALUES(14,'negative');
INSERT INTO check_words VALUES(14,'not');
INSERT INTO check_words VALUES(14,'orders');
INSERT INTO check_words VALUES(15,'amount');
INSERT INTO check_words VALUES(15,'max');
INSERT INTO check_words VALUES(15,'orders');
INSERT INTO check_words VALUES(15,'small');
INSERT INTO check_words VALUES(15,'value');
INSERT INTO check_words VALUES(16,'not');
INSERT INTO check_words VALUES(16,'null');
INSERT INTO check_words VALUES(16,'orders');
INSERT INTO check_words VALUES(16,'retired');
INSERT INTO check_words VALUES(16,'status');
INSERT INTO check_words VALUES(17,'id');
INSERT INTO check_words VALUES(17,'people');
INSERT INTO check_words VALUES(17,'positive');
CREATE TABLE templates (
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    owner        TEXT NOT NULL,
    templates    TEXT NOT NULL,
    PRIMARY KEY (datastore_id, owner)
);
INSERT INTO templates VALUES(1,'checks','[{"name":"ids","at":{"file":"checks.yaml","line":13},"containers":["visits"],"fields":["id"],"checks":[{"Name":"","At":{"file":"checks.yaml","line":17},"Description":"","Tags":null,"Status":"","Spec":{"rule":"not_null"},"Evidence":""}]}]');
CREATE TABLE tags (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    name        TEXT NOT NULL UNIQUE,
    color       TEXT NOT NULL,
    description TEXT NOT NULL,
    sensitive   BOOLEAN NOT NULL
);
INSERT INTO tags VALUES(1,'billing','#3f9b4b','Money matters',0);
INSERT INTO tags VALUES(2,'email','#3f9b4b','',0);
CREATE TABLE taggings (
    tag_id       BIGINT NOT NULL REFERENCES tags ON DELETE CASCADE,
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    container_id BIGINT REFERENCES containers ON DELETE CASCADE,
    field        TEXT NOT NULL,
    check_id     BIGINT REFERENCES checks ON DELETE CASCADE,
    owner        TEXT NOT NULL
);
INSERT INTO taggings VALUES(1,1,1,'',NULL,'checks');
INSERT INTO taggings VALUES(2,1,1,'email',NULL,'');
CREATE TABLE anomalies (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    container_id BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    kind         TEXT NOT NULL,
    status       TEXT NOT NULL,
    is_open      BOOLEAN NOT NULL,
    severity     TEXT NOT NULL,
    message      TEXT NOT NULL,
    failing      BIGINT,
    checks       TEXT NOT NULL,
    fields       TEXT NOT NULL,
    assignee     TEXT NOT NULL,
    first_seen   BIGINT NOT NULL,
    last_seen    BIGINT NOT NULL
);
INSERT INTO anomalies VALUES(1,1,2,'record','active',1,'error','visits.csv:3 cannot be read: it has 3 cells where the table has 2',NULL,'[]','[]','',1798878002318765,1798878002745792);
INSERT INTO anomalies VALUES(2,1,1,'record','resolved',0,'error','amount must be greater than 0',NULL,'["amount_positive"]','["amount"]','',1798878002337935,1798878002337935);
INSERT INTO anomalies VALUES(3,1,1,'record','acknowledged',1,'error','amount must be greater than 0',NULL,'["amount_positive"]','["amount"]','',1798878002337935,1798878002670387);
INSERT INTO anomalies VALUES(4,1,1,'record','active',1,'error','amount must be greater than 0',NULL,'["amount_positive","has_buyer"]','["amount","buyer"]','ana',1798878002337935,1798878002670387);
INSERT INTO anomalies VALUES(5,1,1,'shape','active',1,'error','1 failing row with no anomaly of their own; amount must be greater than 0; fails on 4 of 24 rows',1,'["amount_positive"]','["amount"]','',1798878002337935,1798878002670387);
INSERT INTO anomalies VALUES(6,1,1,'record','invalid',0,'warn','buyer must have a value',NULL,'["has_buyer"]','["buyer"]','',1798878002337935,1798878002670387);
INSERT INTO anomalies VALUES(7,1,1,'shape','active',1,'error','the number of rows must be at least 100; found 24',NULL,'["enough_rows"]','[]','',1798878002337935,1798878002670387);
INSERT INTO anomalies VALUES(8,1,1,'record','active',1,'error','amount must be greater than 0',NULL,'["amount_positive"]','["amount"]','',1798878002670387,1798878002670387);
CREATE TABLE findings (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    anomaly_id        BIGINT NOT NULL REFERENCES anomalies ON DELETE CASCADE,
    container_id      BIGINT NOT NULL,
    check_id          BIGINT REFERENCES checks ON DELETE CASCADE,
    kind              TEXT NOT NULL,
    digest            TEXT NOT NULL,
    record_fields     TEXT NOT NULL,
    sealed            BYTEA,
    status            TEXT NOT NULL,
    status_at         BIGINT NOT NULL,
    dismissed_failing BIGINT,
    message           TEXT NOT NULL,
    fields            TEXT NOT NULL,
    failing           BIGINT,
    observed          TEXT NOT NULL,
    examples          TEXT NOT NULL,
    file              TEXT NOT NULL,
    line              BIGINT,
    query             TEXT NOT NULL,
    operation_id      BIGINT,
    first_seen        BIGINT NOT NULL,
    last_seen         BIGINT NOT NULL
);
INSERT INTO findings VALUES(1,1,2,NULL,'record','line:3:visits.csv','null',NULL,'active',1798878002318765,NULL,'visits.csv:3 cannot be read: it has 3 cells where the table has 2','null',1,'{}','[{"row":null,"file":"visits.csv","line":3}]','visits.csv',3,'',3,1798878002318765,1798878002745792);
INSERT INTO findings VALUES(2,2,1,1,'record','e3718f609356c4c7b33d27bb0f305865','["id"]',X'de7feb6aaaf9c39402f5dc69a9bdc8f675bbdee4423e065aa0c9708ab4196aa07e959cdbe4bcb196449411cbb217284c25c55ac68e5c874c89e8a5e6278440a5143f89b48c921545da1c05a47d8dd5','resolved',1798878002670387,NULL,'amount must be greater than 0','["amount"]',1,'{}','[{"row":[{"field":"id","value":{"type":"integer","text":"1"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-13.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":2}]','orders.csv',2,'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))',1,1798878002337935,1798878002337935);
INSERT INTO findings VALUES(3,3,1,1,'record','dbb4689525c9b43d48648c1e66832900','["id"]',X'70935b2c3ac6f1b8b96594b473cd2e48c7cb235dac0276c0b905b352593c086625b44c14906d6d8a4a1692c00186cef14baf758d1f081fc734927568483c42b15c462ad65fe72b0e55b378057755a5','acknowledged',1798878002944253,NULL,'amount must be greater than 0','["amount"]',1,'{}','[{"row":[{"field":"id","value":{"type":"integer","text":"3"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-5.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":4}]','orders.csv',4,'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))',2,1798878002337935,1798878002670387);
INSERT INTO findings VALUES(4,4,1,1,'record','ec7164c1cbf23f3b9d179ca038663d70','["id"]',X'6132f72b47c5b4f62159a03b0731349f30993cf11d7343c4e52d7beefd4766fa0a0f857a1e8d0d597c5785f04581201b9a17a447dc737d0225ad4abb2f88dd01766cec5554f66636396e9458f20d5e','active',1798878002337935,NULL,'amount must be greater than 0','["amount"]',1,'{}','[{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8}]','orders.csv',8,'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))',2,1798878002337935,1798878002670387);
INSERT INTO findings VALUES(5,5,1,1,'rollup','rollup:1:','null',NULL,'active',1798878002337935,NULL,'1 failing row with no anomaly of their own; amount must be greater than 0; fails on 4 of 24 rows','["amount"]',1,'{}','[{"row":[{"field":"id","value":{"type":"integer","text":"19"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-3.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":20}]','orders.csv',NULL,'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))',2,1798878002337935,1798878002670387);
INSERT INTO findings VALUES(6,4,1,2,'record','ec7164c1cbf23f3b9d179ca038663d70','["id"]',X'd4375fb319df52e3d0b24491a352452779ba0092af9f506e79340e9074f122709629d7d1a1d48ce484f0abbe4b7b63e67916cd2514cd49505a7f56d4dc6b62005d6a4a26f086c448f81f847e44255e','active',1798878002337935,NULL,'buyer must have a value','["buyer"]',1,'{}','[{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8}]','orders.csv',8,'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "buyer" IS NULL',2,1798878002337935,1798878002670387);
INSERT INTO findings VALUES(7,6,1,2,'record','b92641c072da91320492656ce2d4c17e','["id"]',X'917086bbcc97b682dd883d552925fd399ef019504a61016596c98a95124ea7ed2c6f1103ae8af8116ab89f6481ad12b2cebec1b4d08c41c1e9f21398043b6bd623818c8c1e07354a7712fca607d6788e','invalid',1798878002977501,1,'buyer must have a value','["buyer"]',1,'{}','[{"row":[{"field":"id","value":{"type":"integer","text":"15"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"55.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":16}]','orders.csv',16,'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "buyer" IS NULL',2,1798878002337935,1798878002670387);
INSERT INTO findings VALUES(8,7,1,3,'shape','shape:3:','null',NULL,'active',1798878002337935,NULL,'the number of rows must be at least 100; found 24','[]',NULL,'{"type":"integer","text":"24"}','null','orders.csv',NULL,'',2,1798878002337935,1798878002670387);
INSERT INTO findings VALUES(9,8,1,1,'record','eb3bdd4bf34628c825cd4263c7c17877','["id"]',X'70d6a38951298c8e4a7509592f2445f527b2b64339d4a4400f3f6779353878b99e2d9e86f0163d21bd57a74f68e06e7a610d4d48ff50eab9c6a68abe25322ef2094928cb820f331036ef161917d2daea','active',1798878002670387,NULL,'amount must be greater than 0','["amount"]',1,'{}','[{"row":[{"field":"id","value":{"type":"integer","text":"11"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"A''Aaaa"}},{"field":"amount","value":{"type":"decimal","text":"-1.25"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":12}]','orders.csv',12,'WITH "orders" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS "id", f0 AS "id (as written)", f1 AS "email", f2 AS "buyer", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS "amount", f3 AS "amount (as written)", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS "amount (fits)", f4 AS "status" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''"'', escape = ''"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT "id (as written)" AS "id", "email", "buyer", "amount (as written)" AS "amount", "status" FROM "orders" WHERE "amount (as written)" IS NOT NULL AND (NOT "amount (fits)" OR NOT ("amount" > 0))',2,1798878002670387,1798878002670387);
CREATE TABLE anomaly_events (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    anomaly_id   BIGINT NOT NULL REFERENCES anomalies ON DELETE CASCADE,
    at           BIGINT NOT NULL,
    actor        TEXT NOT NULL,
    kind         TEXT NOT NULL,
    check_name   TEXT NOT NULL,
    status       TEXT NOT NULL,
    text         TEXT NOT NULL,
    operation_id BIGINT
);
INSERT INTO anomaly_events VALUES(1,1,1798878002318765,'','opened','','active','',1);
INSERT INTO anomaly_events VALUES(2,2,1798878002337935,'','opened','amount_positive','active','',1);
INSERT INTO anomaly_events VALUES(3,3,1798878002337935,'','opened','amount_positive','active','',1);
INSERT INTO anomaly_events VALUES(4,4,1798878002337935,'','opened','amount_positive','active','',1);
INSERT INTO anomaly_events VALUES(5,5,1798878002337935,'','opened','amount_positive','active','',1);
INSERT INTO anomaly_events VALUES(6,4,1798878002337935,'','opened','has_buyer','active','',1);
INSERT INTO anomaly_events VALUES(7,6,1798878002337935,'','opened','has_buyer','active','',1);
INSERT INTO anomaly_events VALUES(8,7,1798878002337935,'','opened','enough_rows','active','',1);
INSERT INTO anomaly_events VALUES(9,2,1798878002670387,'','status','amount_positive','resolved','a scan found it mended',2);
INSERT INTO anomaly_events VALUES(10,8,1798878002670387,'','opened','amount_positive','active','',2);
INSERT INTO anomaly_events VALUES(11,3,1798878002944404,'local','status','','acknowledged','',NULL);
INSERT INTO anomaly_events VALUES(12,3,1798878002944519,'local','comment','','','A refund',NULL);
INSERT INTO anomaly_events VALUES(13,6,1798878002977696,'local','status','','invalid','',NULL);
INSERT INTO anomaly_events VALUES(14,4,1798878003009507,'local','assigned','','','ana',NULL);
INSERT INTO anomaly_events VALUES(15,4,1798878003037944,'local','comment','','',replace('Asked finance: "it''s 100% odd" \ ü\nsecond line','\n',char(10)),NULL);
CREATE TABLE anomaly_counts (
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    container_id BIGINT NOT NULL,
    status       TEXT NOT NULL,
    kind         TEXT NOT NULL,
    severity     TEXT NOT NULL,
    anomalies    BIGINT NOT NULL,
    PRIMARY KEY (container_id, datastore_id, status, kind, severity)
);
INSERT INTO anomaly_counts VALUES(1,2,'active','record','error',1);
INSERT INTO anomaly_counts VALUES(1,0,'active','record','error',3);
INSERT INTO anomaly_counts VALUES(1,1,'active','record','error',2);
INSERT INTO anomaly_counts VALUES(1,1,'active','shape','error',2);
INSERT INTO anomaly_counts VALUES(1,0,'active','shape','error',2);
INSERT INTO anomaly_counts VALUES(1,1,'active','record','warn',0);
INSERT INTO anomaly_counts VALUES(1,0,'active','record','warn',0);
INSERT INTO anomaly_counts VALUES(1,1,'resolved','record','error',1);
INSERT INTO anomaly_counts VALUES(1,0,'resolved','record','error',1);
INSERT INTO anomaly_counts VALUES(1,1,'acknowledged','record','error',1);
INSERT INTO anomaly_counts VALUES(1,0,'acknowledged','record','error',1);
INSERT INTO anomaly_counts VALUES(1,1,'invalid','record','warn',1);
INSERT INTO anomaly_counts VALUES(1,0,'invalid','record','warn',1);
CREATE TABLE scores (
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    container_id BIGINT NOT NULL,
    day          BIGINT NOT NULL,
    score        DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (container_id, datastore_id, day)
);
INSERT INTO scores VALUES(1,2,1798848000000000,75.0);
INSERT INTO scores VALUES(1,0,1798848000000000,78.125);
INSERT INTO scores VALUES(1,1,1798848000000000,79.166666666666671405);
INSERT INTO scores VALUES(2,3,1798848000000000,100.0);
INSERT INTO scores VALUES(2,0,1798848000000000,100.0);
CREATE TABLE schedules (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    name         TEXT NOT NULL,
    rule         TEXT NOT NULL,
    settings     TEXT NOT NULL,
    paused       BOOLEAN NOT NULL,
    next_run     BIGINT,
    last_run     BIGINT,
    created_at   BIGINT NOT NULL,
    UNIQUE (datastore_id, name)
);
INSERT INTO schedules VALUES(1,1,'nightly','{"every":"daily","at":"02:30","zone":"Europe/Paris"}','{"type":"scan","select":"tag","tags":["billing"],"incremental":true,"max_anomalies":10,"examples":10,"profile":"smart","infer":"standard"}',0,1798939800000000,NULL,1798878003067885);
INSERT INTO schedules VALUES(2,1,'profiles','{"every":"","cron":"0 3 * * 1"}','{"type":"profile","select":"all","profile":"full","infer":"standard"}',1,NULL,NULL,1798878003098063);
CREATE TABLE operations (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    schedule_id  BIGINT REFERENCES schedules ON DELETE SET NULL,
    type         TEXT NOT NULL,
    status       TEXT NOT NULL,
    settings     TEXT NOT NULL,
    actor        TEXT NOT NULL,
    shared       BOOLEAN NOT NULL,
    owner        TEXT NOT NULL,
    attempt      BIGINT NOT NULL,
    selected     BOOLEAN NOT NULL,
    error        TEXT NOT NULL,
    notes        TEXT NOT NULL,
    refusals     TEXT NOT NULL,
    containers   BIGINT NOT NULL,
    finished     BIGINT NOT NULL,
    unfinished   BIGINT NOT NULL,
    profiled     BIGINT NOT NULL,
    saved        DOUBLE PRECISION NOT NULL,
    records      BIGINT NOT NULL,
    passed       BIGINT NOT NULL,
    failed       BIGINT NOT NULL,
    errors       BIGINT NOT NULL,
    skipped      BIGINT NOT NULL,
    unresolved   BIGINT NOT NULL,
    broken_files BIGINT NOT NULL,
    broken_rows  BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    started_at   BIGINT,
    as_of        BIGINT,
    ended_at     BIGINT
);
INSERT INTO operations VALUES(1,1,NULL,'scan','success','{"type":"scan","select":"all","max_anomalies":3,"examples":10,"profile":"smart","infer":"basic"}','local',0,'',1,1,'','null','null',2,2,0,2,0.0,27,11,3,0,0,0,0,1,1798878002266894,1798878002267272,1798878002267272,1798878002339680);
INSERT INTO operations VALUES(2,1,NULL,'scan','success','{"type":"scan","select":"all","max_anomalies":3,"examples":10,"profile":"smart","infer":"standard"}','local',0,'',1,1,'','null','null',2,2,0,0,0.087907402999999995074,27,12,3,0,0,0,0,1,1798878002619665,1798878002620016,1798878002620016,1798878002673096);
INSERT INTO operations VALUES(3,1,NULL,'scan','success','{"type":"scan","select":"specific","tables":["visits"],"checks":["id_not_null"],"max_anomalies":10,"examples":10,"profile":"off","infer":"standard"}','local',0,'',1,1,'','null','null',1,1,0,0,0.0,3,1,0,0,0,0,0,1,1798878002714314,1798878002714622,1798878002714622,1798878002747206);
INSERT INTO operations VALUES(4,2,NULL,'sync','success','{"type":"sync","select":"all","profile":"off","infer":"standard"}','local',0,'',1,1,'','null','null',1,1,0,0,0.0,0,0,0,0,0,0,0,0,1798878003203195,1798878003203574,1798878003203574,1798878003220533);
INSERT INTO operations VALUES(5,2,NULL,'scan','success','{"type":"scan","select":"all","incremental":true,"max_anomalies":10,"examples":10,"profile":"off","infer":"standard"}','local',0,'',1,1,'','null','null',1,1,0,0,0.0,2,1,0,0,0,0,0,0,1798878003254143,1798878003254814,1798878003254814,1798878003275594);
CREATE TABLE units (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    operation_id BIGINT NOT NULL REFERENCES operations ON DELETE CASCADE,
    datastore_id BIGINT NOT NULL,
    container_id BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    container    TEXT NOT NULL,
    status       TEXT NOT NULL,
    owner        TEXT NOT NULL,
    token        BIGINT NOT NULL,
    deaths       BIGINT NOT NULL,
    error        TEXT NOT NULL,
    fault        TEXT NOT NULL,
    summary      TEXT NOT NULL,
    started_at   BIGINT,
    ended_at     BIGINT
);
INSERT INTO units VALUES(1,1,1,1,'orders','success','2KTW5OBG4NTPNTRBJDYY2ISTZC',1,0,'','','{"container_status":"available","records":24,"checks":11,"active_checks":11,"profiled":true,"profile_id":2,"profile_reason":"new","inferred":[7,8,9,10,11,12,13,14],"key":["id"]}',1798878002271104,1798878002339484);
INSERT INTO units VALUES(2,1,1,2,'visits','success','2KTW5OBG4NTPNTRBJDYY2ISTZC',1,0,'','','{"container_status":"available","records":3,"checks":3,"active_checks":3,"profiled":true,"profile_id":1,"profile_reason":"new","inferred":[5,6],"damage":{"Files":null,"RowCount":1,"Rows":[{"File":"visits.csv","Line":3,"Cause":"it has 3 cells where the table has 2"}]},"notes":["few checks can be inferred from fewer than 20 rows; it is profiled again once it has grown"]}',1798878002273630,1798878002320434);
INSERT INTO units VALUES(3,2,1,1,'orders','success','J6QZDD6Q74IAQPDMMOCWN74TJZ',1,0,'','','{"container_status":"available","records":24,"checks":12,"active_checks":12,"profile_id":2,"profile_reason":"schema unchanged","saved_seconds":0.051469947,"stale":true,"key":["id"]}',1798878002624309,1798878002672761);
INSERT INTO units VALUES(4,2,1,2,'visits','success','J6QZDD6Q74IAQPDMMOCWN74TJZ',1,0,'','','{"container_status":"available","records":3,"checks":3,"active_checks":3,"profile_id":1,"profile_reason":"schema unchanged","saved_seconds":0.036437456,"stale":true,"damage":{"Files":null,"RowCount":1,"Rows":[{"File":"visits.csv","Line":3,"Cause":"it has 3 cells where the table has 2"}]}}',1798878002625371,1798878002661025);
INSERT INTO units VALUES(5,3,1,2,'visits','success','3CWQFUGH57OYS6ZZCGWXXAAUAR',1,0,'','','{"container_status":"available","records":3,"checks":1,"active_checks":3,"profile_id":1,"profile_reason":"profiling is off","stale":true,"damage":{"Files":null,"RowCount":1,"Rows":[{"File":"visits.csv","Line":3,"Cause":"it has 3 cells where the table has 2"}]}}',1798878002718292,1798878002746963);
INSERT INTO units VALUES(6,4,2,3,'people','success','',0,0,'','','{"container_status":"available","changes":["new"]}',1798878003219672,1798878003219717);
INSERT INTO units VALUES(7,5,2,3,'people','success','VOFNBD7RJCU3PUPACAZ6ON5ETV',1,0,'','','{"container_status":"available","records":2,"checks":1,"active_checks":1,"profile_reason":"profiling is off","key":["id"]}',1798878003271824,1798878003275337);
CREATE TABLE operation_log (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    operation_id BIGINT NOT NULL REFERENCES operations ON DELETE CASCADE,
    at           BIGINT NOT NULL,
    container    TEXT NOT NULL,
    message      TEXT NOT NULL
);
INSERT INTO operation_log VALUES(1,1,1798878002340819,'','ended: success');
INSERT INTO operation_log VALUES(2,2,1798878002674968,'','ended: success');
INSERT INTO operation_log VALUES(3,3,1798878002747913,'','ended: success');
INSERT INTO operation_log VALUES(4,4,1798878003220566,'','ended: success');
INSERT INTO operation_log VALUES(5,5,1798878003276174,'','ended: success');
CREATE TABLE check_results (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    operation_id BIGINT NOT NULL REFERENCES operations ON DELETE CASCADE,
    container_id BIGINT NOT NULL,
    check_id     BIGINT NOT NULL REFERENCES checks ON DELETE CASCADE,
    revision     BIGINT NOT NULL,
    at           BIGINT NOT NULL,
    outcome      TEXT NOT NULL,
    previous     TEXT NOT NULL,
    unresolved   BIGINT NOT NULL,
    verdict      TEXT NOT NULL
);
INSERT INTO check_results VALUES(1,1,2,4,1,1798878002319782,'pass','',0,'{"outcome":"pass","message":"holds on 3 rows","fields":["id"],"asserted":3,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(2,1,2,5,1,1798878002319783,'pass','',0,'{"outcome":"pass","message":"the fields are as expected","fields":["id","page"],"asserted":null,"failing":null,"observed":{},"shape":true}');
INSERT INTO check_results VALUES(3,1,2,6,1,1798878002319786,'pass','',0,'{"outcome":"pass","message":"the change in the number of rows must be at least -30 percent; found 3, a change of 0% from 3","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"3"},"measurement":{"at":"2027-01-02T08:20:02.267272038Z","value":{"type":"integer","text":"3"}},"origin":"a count in the source","shape":true}');
INSERT INTO check_results VALUES(4,1,1,1,1,1798878002339065,'fail','',0,'{"outcome":"fail","message":"amount must be greater than 0; fails on 5 of 24 rows","fields":["amount"],"asserted":24,"failing":5,"observed":{},"examples":[{"row":[{"field":"id","value":{"type":"integer","text":"1"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-13.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":2},{"row":[{"field":"id","value":{"type":"integer","text":"3"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-5.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":4},{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8},{"row":[{"field":"id","value":{"type":"integer","text":"11"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"A''Aaaa"}},{"field":"amount","value":{"type":"decimal","text":"-1.25"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":12},{"row":[{"field":"id","value":{"type":"integer","text":"19"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-3.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":20}],"sql":"WITH \"orders\" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS \"id\", f0 AS \"id (as written)\", f1 AS \"email\", f2 AS \"buyer\", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS \"amount\", f3 AS \"amount (as written)\", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS \"amount (fits)\", f4 AS \"status\" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''\"'', escape = ''\"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT \"id (as written)\" AS \"id\", \"email\", \"buyer\", \"amount (as written)\" AS \"amount\", \"status\" FROM \"orders\" WHERE \"amount (as written)\" IS NOT NULL AND (NOT \"amount (fits)\" OR NOT (\"amount\" \u003e 0))"}');
INSERT INTO check_results VALUES(5,1,1,2,1,1798878002339066,'fail','',0,'{"outcome":"fail","message":"buyer must have a value; fails on 2 of 24 rows","fields":["buyer"],"asserted":24,"failing":2,"observed":{},"examples":[{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8},{"row":[{"field":"id","value":{"type":"integer","text":"15"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"55.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":16}],"sql":"WITH \"orders\" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS \"id\", f0 AS \"id (as written)\", f1 AS \"email\", f2 AS \"buyer\", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS \"amount\", f3 AS \"amount (as written)\", f4 AS \"status\" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''\"'', escape = ''\"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT \"id (as written)\" AS \"id\", \"email\", \"buyer\", \"amount (as written)\" AS \"amount\", \"status\" FROM \"orders\" WHERE \"buyer\" IS NULL"}');
INSERT INTO check_results VALUES(6,1,1,3,1,1798878002339066,'fail','',0,'{"outcome":"fail","message":"the number of rows must be at least 100; found 24","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"24"},"measurement":{"at":"2027-01-02T08:20:02.267272038Z","value":{"type":"integer","text":"24"},"rejected":true},"band":{"low":100},"origin":"a count in the source","shape":true}');
INSERT INTO check_results VALUES(7,1,1,7,1,1798878002339067,'pass','',0,'{"outcome":"pass","message":"the fields are as expected","fields":["id","email","buyer","amount","status"],"asserted":null,"failing":null,"observed":{},"shape":true}');
INSERT INTO check_results VALUES(8,1,1,8,1,1798878002339068,'pass','',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(9,1,1,9,1,1798878002339069,'pass','',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(10,1,1,10,1,1798878002339070,'pass','',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["email"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(11,1,1,11,1,1798878002339070,'pass','',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["amount"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(12,1,1,12,1,1798878002339070,'pass','',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["status"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(13,1,1,13,1,1798878002339072,'pass','',0,'{"outcome":"pass","message":"the change in the number of rows must be at least -30 percent; found 24, a change of 0% from 24","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"24"},"measurement":{"at":"2027-01-02T08:20:02.267272038Z","value":{"type":"integer","text":"24"}},"origin":"a count in the source","shape":true}');
INSERT INTO check_results VALUES(14,1,1,14,1,1798878002339073,'pass','',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(15,2,2,4,1,1798878002660528,'pass','pass',0,'{"outcome":"pass","message":"holds on 3 rows","fields":["id"],"asserted":3,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(16,2,2,5,1,1798878002660529,'pass','pass',0,'{"outcome":"pass","message":"the fields are as expected","fields":["id","page"],"asserted":null,"failing":null,"observed":{},"shape":true}');
INSERT INTO check_results VALUES(17,2,2,6,1,1798878002660529,'pass','pass',0,'{"outcome":"pass","message":"the change in the number of rows must be at least -30 percent; found 3, a change of 0% from 3","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"3"},"measurement":{"at":"2027-01-02T08:20:02.620016762Z","value":{"type":"integer","text":"3"}},"origin":"a count in the source","shape":true}');
INSERT INTO check_results VALUES(18,2,1,1,1,1798878002671846,'fail','fail',0,'{"outcome":"fail","message":"amount must be greater than 0; fails on 4 of 24 rows","fields":["amount"],"asserted":24,"failing":4,"observed":{},"examples":[{"row":[{"field":"id","value":{"type":"integer","text":"3"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-5.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":4},{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8},{"row":[{"field":"id","value":{"type":"integer","text":"11"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"A''Aaaa"}},{"field":"amount","value":{"type":"decimal","text":"-1.25"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":12},{"row":[{"field":"id","value":{"type":"integer","text":"19"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{"type":"text","text":"Aaa"}},{"field":"amount","value":{"type":"decimal","text":"-3.00"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":20}],"sql":"WITH \"orders\" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS \"id\", f0 AS \"id (as written)\", f1 AS \"email\", f2 AS \"buyer\", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS \"amount\", f3 AS \"amount (as written)\", (replace(trim(f3), '','', '''') IS NULL OR regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'')) AS \"amount (fits)\", f4 AS \"status\" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''\"'', escape = ''\"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT \"id (as written)\" AS \"id\", \"email\", \"buyer\", \"amount (as written)\" AS \"amount\", \"status\" FROM \"orders\" WHERE \"amount (as written)\" IS NOT NULL AND (NOT \"amount (fits)\" OR NOT (\"amount\" \u003e 0))"}');
INSERT INTO check_results VALUES(19,2,1,2,1,1798878002671847,'fail','fail',0,'{"outcome":"fail","message":"buyer must have a value; fails on 2 of 24 rows","fields":["buyer"],"asserted":24,"failing":2,"observed":{},"examples":[{"row":[{"field":"id","value":{"type":"integer","text":"7"}},{"field":"email","value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"-8.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":8},{"row":[{"field":"id","value":{"type":"integer","text":"15"}},{"field":"email","value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"}},{"field":"buyer","value":{}},{"field":"amount","value":{"type":"decimal","text":"55.50"}},{"field":"status","value":{"type":"text","text":"open"}}],"file":"orders.csv","line":16}],"sql":"WITH \"orders\" AS (SELECT CASE WHEN regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f0), '','', ''''), ''^([+-]?[0-9]+)$'') THEN CAST(error(''CAST met text that is not a valid integer'') AS HUGEINT) ELSE CAST(replace(trim(f0), '','', '''') AS HUGEINT) END END AS \"id\", f0 AS \"id (as written)\", f1 AS \"email\", f2 AS \"buyer\", CASE WHEN regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CASE WHEN NOT regexp_matches(replace(trim(f3), '','', ''''), ''^([+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?)$'') THEN CAST(error(''CAST met text that is not a valid decimal'') AS DECIMAL(38, 12)) ELSE CAST(replace(trim(f3), '','', '''') AS DECIMAL(38, 12)) END END AS \"amount\", f3 AS \"amount (as written)\", f4 AS \"status\" FROM (SELECT c0 AS f0, c1 AS f1, c2 AS f2, c3 AS f3, c4 AS f4 FROM read_csv([''/data/shop/orders.csv''], auto_detect = false, skip = 1, delim = '','', quote = ''\"'', escape = ''\"'', ignore_errors = true, columns = {c0: ''VARCHAR'', c1: ''VARCHAR'', c2: ''VARCHAR'', c3: ''VARCHAR'', c4: ''VARCHAR''}))) SELECT \"id (as written)\" AS \"id\", \"email\", \"buyer\", \"amount (as written)\" AS \"amount\", \"status\" FROM \"orders\" WHERE \"buyer\" IS NULL"}');
INSERT INTO check_results VALUES(20,2,1,3,1,1798878002671848,'fail','fail',0,'{"outcome":"fail","message":"the number of rows must be at least 100; found 24","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"24"},"measurement":{"at":"2027-01-02T08:20:02.620016762Z","value":{"type":"integer","text":"24"},"rejected":true},"band":{"low":100},"origin":"a count in the source","shape":true}');
INSERT INTO check_results VALUES(21,2,1,7,1,1798878002671849,'pass','pass',0,'{"outcome":"pass","message":"the fields are as expected","fields":["id","email","buyer","amount","status"],"asserted":null,"failing":null,"observed":{},"shape":true}');
INSERT INTO check_results VALUES(22,2,1,8,1,1798878002671849,'pass','pass',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(23,2,1,9,1,1798878002671850,'pass','pass',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(24,2,1,10,1,1798878002671850,'pass','pass',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["email"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(25,2,1,11,1,1798878002671851,'pass','pass',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["amount"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(26,2,1,12,1,1798878002671852,'pass','pass',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["status"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(27,2,1,13,1,1798878002671853,'pass','pass',0,'{"outcome":"pass","message":"the change in the number of rows must be at least -30 percent; found 24, a change of 0% from 24","fields":[],"asserted":null,"failing":null,"observed":{"type":"integer","text":"24"},"measurement":{"at":"2027-01-02T08:20:02.620016762Z","value":{"type":"integer","text":"24"}},"origin":"a count in the source","shape":true}');
INSERT INTO check_results VALUES(28,2,1,14,1,1798878002671854,'pass','pass',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["id"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(29,2,1,15,2,1798878002671854,'pass','',0,'{"outcome":"pass","message":"holds on 24 rows","fields":["amount"],"asserted":24,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(30,3,2,4,1,1798878002746552,'pass','pass',0,'{"outcome":"pass","message":"holds on 3 rows","fields":["id"],"asserted":3,"failing":0,"observed":{}}');
INSERT INTO check_results VALUES(31,5,3,17,1,1798878003274765,'pass','',0,'{"outcome":"pass","message":"holds on 2 rows","fields":["id"],"asserted":2,"failing":0,"observed":{}}');
CREATE TABLE measurements (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    check_id BIGINT NOT NULL REFERENCES checks ON DELETE CASCADE,
    series   TEXT NOT NULL,
    file     TEXT NOT NULL,
    at       BIGINT NOT NULL,
    value    TEXT NOT NULL,
    band     TEXT NOT NULL,
    rejected BOOLEAN NOT NULL,
    accepted BOOLEAN NOT NULL,
    oldest   BIGINT
);
INSERT INTO measurements VALUES(1,6,'b842a9b4fe66','',1798878002267272,'{"type":"integer","text":"3"}','null',0,0,NULL);
INSERT INTO measurements VALUES(2,6,'b842a9b4fe66','',1798878002267272,'{"type":"integer","text":"3"}','null',0,0,NULL);
INSERT INTO measurements VALUES(3,13,'b842a9b4fe66','',1798878002267272,'{"type":"integer","text":"24"}','null',0,0,NULL);
INSERT INTO measurements VALUES(4,3,'b842a9b4fe66','',1798878002267272,'{"type":"integer","text":"24"}','{"low":100}',1,0,NULL);
INSERT INTO measurements VALUES(5,13,'b842a9b4fe66','',1798878002267272,'{"type":"integer","text":"24"}','null',0,0,NULL);
INSERT INTO measurements VALUES(6,6,'b842a9b4fe66','',1798878002620016,'{"type":"integer","text":"3"}','null',0,0,NULL);
INSERT INTO measurements VALUES(7,3,'b842a9b4fe66','',1798878002620016,'{"type":"integer","text":"24"}','{"low":100}',1,0,NULL);
INSERT INTO measurements VALUES(8,13,'b842a9b4fe66','',1798878002620016,'{"type":"integer","text":"24"}','null',0,0,NULL);
CREATE TABLE starting_points (
    container_id BIGINT PRIMARY KEY REFERENCES containers ON DELETE CASCADE,
    points       TEXT NOT NULL
);
INSERT INTO starting_points VALUES(2,'[{"checks":{"4":"cd38c6b4b121"},"sealed":"3CQpuZyamNJSctVHKVl1B1SxvdC0mGT3215UhYrkol5YkuQRqP5r4ST+0lO3gXwUNwVt82cPt6bK4b++LSfNOyDqCi1+6HXZdJxpsCoW3IU="}]');
INSERT INTO starting_points VALUES(1,'[{"checks":{"1":"ff6c424c60f4","10":"b3e9e3e6c9cd","11":"ff6c424c60f4","12":"b3e9e3e6c9cd","14":"cd38c6b4b121","15":"c51fa27189fd","2":"b3e9e3e6c9cd","9":"cd38c6b4b121"},"sealed":"aKEJn1M9xtFPSr+ksrsesDiA3tV88y/8fAH1JBZAPhDBAMhty53/Yp1ryUUXV79abe1qAghKYmT0luy+yQRbDaDsjaLd3T2q9XCjm3ceVjxe"}]');
INSERT INTO starting_points VALUES(3,'[{"checks":{"17":"02719ee07078"},"sealed":"FVQxUcM4hT88bvQ5nju1l1P670f9ISiKIXSbZs2ji7bXVpZrDR/ZDujad9dm+C0LnNC98NYCoFrIKXvbULKLlEDdr1nmm7G6nZz4KvXaM0er4nguy3/RHgaxzdgvZBwkmWhefdR/Zw+eLFUDhB+foLON6JW4QsKjQKahWAGhiv9gksDaAg=="}]');
CREATE TABLE partials (
    container_id BIGINT PRIMARY KEY REFERENCES containers ON DELETE CASCADE,
    at           BIGINT NOT NULL,
    sealed       BYTEA NOT NULL
);
INSERT INTO partials VALUES(2,1798878002746739,X'b3975d4ee0ffa7466daa2cfb9b3f53e031b3466412e6af031152264ddc5b74d4eafd2bc43c512a3b155c2447bee76657a4a01fd884aa67d78eb1c7af6f3fbffdf614c482f3a9818e1d7cffa1f8fbfe0163ba5c412486f16f0fede3b4493cc57c1c58ae64f828c5e731d19c273413a6f2f1b353961e494884f3385eb3abbc8c5f129585310eb6645a5f849cfe4e1f56c77b8fd298170224d5e1d767c8a7cc246f69af0e8a5af067af07db00b9b4e8ebf33e1a1bb97cf92612289f06de5bdaa4db4b292103dcc05bc5c87ab107c4bed61484363adff6be9856c8e2d64523d709914ea226363c4b6fa689cdc83689459ef6c7bce5b4a6379cd6b4218228b63bafbb94f5b8c6a660062ecef3d6492ffadcd8e313dd410115b937154c6e342a2bfe2fdb464af6058da2ac5edd2ddd82399b6ad7524f50eddab1e30f9b9b01ef151859071cc878add4cd3ec68d583f500573ef48b8488326c8521e50ea45945dfec7d03279dd44eb396a11cff334b4f41ecc469840854dfbf7224cfbb0410916c742aaef1b918bc098cabc6479690451f4fe9d4aca0aca99e0b529b2d3f7c6668271f9182fe16800e5442a36d48407168dd578350fef85f13ff37ac26b5cde032e17d3e4b6a971aad4e81d3ec0c84d03214dcd350f2c8c043880c4b5570410dab4aa34e57726979ddf0ac8365a85eb4bdf34154d6692b0ac89b1728f91f163648d478a0f6af0322ee1ce0874795aa6d82679d9b1c16673521c7ed6c45059007d6f4ef02342f2513f391bde919b31af7a4bb1a4993f1bc79d5dde854e54778f743bfd6a649a3323b2f558e54d3a655949769b4dcc080a48f3a0db3ecebe4d3e9a47e430aeea0fc5c781193145baf221def36279e91b32ec660ff8a797babccea2b5d673caa2fb27b81cc5c2c88dd835b741c791289ff1');
CREATE TABLE leases (
    owner      TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
CREATE TABLE profiles (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    container_id BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    operation_id BIGINT,
    at           BIGINT NOT NULL,
    seconds      DOUBLE PRECISION NOT NULL,
    records      BIGINT NOT NULL,
    partial      BOOLEAN NOT NULL,
    basis        TEXT NOT NULL,
    profile      TEXT NOT NULL
);
INSERT INTO profiles VALUES(1,2,1,1798878002310636,0.036437456000000000011,3,0,'{"shape":"628be4591dbfe92c0282523c","data_signal":"fa1cfda7072080ca347de843","infer":"basic"}','{"rows":3,"fields":[{"name":"id","type":"integer","nulls":0,"blanks":0,"distinct":3,"min":{"type":"integer","text":"1"},"max":{"type":"integer","text":"4"},"mean":{"type":"float","text":"2.6666666666666665"},"deviation":{"type":"float","text":"1.5275252316519468"},"q1":{"type":"float","text":"2"},"median":{"type":"float","text":"3"},"q3":{"type":"float","text":"3.5"},"common":[{"value":{"type":"integer","text":"1"},"rows":1},{"value":{"type":"integer","text":"3"},"rows":1},{"value":{"type":"integer","text":"4"},"rows":1}],"histogram":[{"low":{"type":"float","text":"1"},"high":{"type":"float","text":"2"},"rows":1},{"low":{"type":"float","text":"2"},"high":{"type":"float","text":"3"},"rows":0},{"low":{"type":"float","text":"3"},"high":{"type":"float","text":"4"},"rows":1},{"low":{"type":"float","text":"4"},"high":{"type":"float","text":"4"},"rows":1}]},{"name":"page","type":"text","nulls":0,"blanks":0,"distinct":2,"min":{"type":"text","text":"cart"},"max":{"type":"text","text":"home"},"lengths":{"min":4,"max":4,"mean":4},"common":[{"value":{"type":"text","text":"home"},"rows":2},{"value":{"type":"text","text":"cart"},"rows":1}],"shapes":[{"value":{"type":"text","text":"aaaa"},"rows":3}]}]}');
INSERT INTO profiles VALUES(2,1,1,1798878002323401,0.051469947000000002002,24,0,'{"shape":"09bb4e5bea8aae92468229c8","data_signal":"1dd3e6009b6b8b8e7724ce4e","infer":"basic","key":["id"]}','{"rows":24,"fields":[{"name":"id","type":"integer","nulls":0,"blanks":0,"distinct":24,"min":{"type":"integer","text":"1"},"max":{"type":"integer","text":"24"},"mean":{"type":"float","text":"12.5"},"deviation":{"type":"float","text":"7.0710678118654755"},"q1":{"type":"float","text":"6.75"},"median":{"type":"float","text":"12.5"},"q3":{"type":"float","text":"18.25"},"common":[{"value":{"type":"integer","text":"1"},"rows":1},{"value":{"type":"integer","text":"10"},"rows":1},{"value":{"type":"integer","text":"11"},"rows":1},{"value":{"type":"integer","text":"12"},"rows":1},{"value":{"type":"integer","text":"13"},"rows":1},{"value":{"type":"integer","text":"14"},"rows":1},{"value":{"type":"integer","text":"15"},"rows":1},{"value":{"type":"integer","text":"16"},"rows":1},{"value":{"type":"integer","text":"17"},"rows":1},{"value":{"type":"integer","text":"18"},"rows":1}],"histogram":[{"low":{"type":"float","text":"1"},"high":{"type":"float","text":"3"},"rows":2},{"low":{"type":"float","text":"3"},"high":{"type":"float","text":"5"},"rows":2},{"low":{"type":"float","text":"5"},"high":{"type":"float","text":"7"},"rows":2},{"low":{"type":"float","text":"7"},"high":{"type":"float","text":"9"},"rows":2},{"low":{"type":"float","text":"9"},"high":{"type":"float","text":"11"},"rows":2},{"low":{"type":"float","text":"11"},"high":{"type":"float","text":"13"},"rows":2},{"low":{"type":"float","text":"13"},"high":{"type":"float","text":"15"},"rows":2},{"low":{"type":"float","text":"15"},"high":{"type":"float","text":"17"},"rows":2},{"low":{"type":"float","text":"17"},"high":{"type":"float","text":"19"},"rows":2},{"low":{"type":"float","text":"19"},"high":{"type":"float","text":"21"},"rows":2},{"low":{"type":"float","text":"21"},"high":{"type":"float","text":"23"},"rows":2},{"low":{"type":"float","text":"23"},"high":{"type":"float","text":"24"},"rows":2}]},{"name":"email","type":"text","nulls":0,"blanks":0,"distinct":24,"min":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"},"max":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"},"lengths":{"min":18,"max":19,"mean":18.625},"shapes":[{"value":{"type":"text","text":"aaaaa99@aaaaaaa.aaa"},"rows":15},{"value":{"type":"text","text":"aaaaa9@aaaaaaa.aaa"},"rows":9}],"personal":"email","masked":true},{"name":"buyer","type":"text","nulls":2,"blanks":0,"distinct":3,"min":{"type":"text","text":"Aaa"},"max":{"type":"text","text":"Aaa"},"lengths":{"min":3,"max":6,"mean":4.090909090909091},"shapes":[{"value":{"type":"text","text":"Aaa"},"rows":14},{"value":{"type":"text","text":"A''Aaaa"},"rows":8}],"masked":true},{"name":"amount","type":"decimal","nulls":0,"blanks":0,"distinct":24,"min":{"type":"decimal","text":"-13.50"},"max":{"type":"decimal","text":"82.50"},"mean":{"type":"float","text":"39.385416666666664"},"deviation":{"type":"float","text":"30.00271538133879"},"q1":{"type":"float","text":"21"},"median":{"type":"float","text":"43.5"},"q3":{"type":"float","text":"62.25"},"common":[{"value":{"type":"decimal","text":"-1.25"},"rows":1},{"value":{"type":"decimal","text":"-13.50"},"rows":1},{"value":{"type":"decimal","text":"-3.00"},"rows":1},{"value":{"type":"decimal","text":"-5.00"},"rows":1},{"value":{"type":"decimal","text":"-8.50"},"rows":1},{"value":{"type":"decimal","text":"16.50"},"rows":1},{"value":{"type":"decimal","text":"22.50"},"rows":1},{"value":{"type":"decimal","text":"25.50"},"rows":1},{"value":{"type":"decimal","text":"28.50"},"rows":1},{"value":{"type":"decimal","text":"34.50"},"rows":1}],"histogram":[{"low":{"type":"float","text":"-13.5"},"high":{"type":"float","text":"-8.7"},"rows":1},{"low":{"type":"float","text":"-8.7"},"high":{"type":"float","text":"-3.9"},"rows":2},{"low":{"type":"float","text":"-3.9"},"high":{"type":"float","text":"0.899999999999999"},"rows":2},{"low":{"type":"float","text":"0.899999999999999"},"high":{"type":"float","text":"5.7"},"rows":0},{"low":{"type":"float","text":"5.7"},"high":{"type":"float","text":"10.5"},"rows":0},{"low":{"type":"float","text":"10.5"},"high":{"type":"float","text":"15.3"},"rows":0},{"low":{"type":"float","text":"15.3"},"high":{"type":"float","text":"20.1"},"rows":1},{"low":{"type":"float","text":"20.1"},"high":{"type":"float","text":"24.9"},"rows":1},{"low":{"type":"float","text":"24.9"},"high":{"type":"float","text":"29.7"},"rows":2},{"low":{"type":"float","text":"29.7"},"high":{"type":"float","text":"34.5"},"rows":0},{"low":{"type":"float","text":"34.5"},"high":{"type":"float","text":"39.3"},"rows":2},{"low":{"type":"float","text":"39.3"},"high":{"type":"float","text":"44.1"},"rows":1},{"low":{"type":"float","text":"44.1"},"high":{"type":"float","text":"48.9"},"rows":1},{"low":{"type":"float","text":"48.9"},"high":{"type":"float","text":"53.7"},"rows":2},{"low":{"type":"float","text":"53.7"},"high":{"type":"float","text":"58.5"},"rows":1},{"low":{"type":"float","text":"58.5"},"high":{"type":"float","text":"63.3"},"rows":2},{"low":{"type":"float","text":"63.3"},"high":{"type":"float","text":"68.1"},"rows":1},{"low":{"type":"float","text":"68.1"},"high":{"type":"float","text":"72.9"},"rows":1},{"low":{"type":"float","text":"72.9"},"high":{"type":"float","text":"77.7"},"rows":2},{"low":{"type":"float","text":"77.7"},"high":{"type":"float","text":"82.5"},"rows":2}]},{"name":"status","type":"text","nulls":0,"blanks":0,"distinct":2,"min":{"type":"text","text":"open"},"max":{"type":"text","text":"paid"},"lengths":{"min":4,"max":4,"mean":4},"common":[{"value":{"type":"text","text":"open"},"rows":12},{"value":{"type":"text","text":"paid"},"rows":12}],"shapes":[{"value":{"type":"text","text":"aaaa"},"rows":24}]}]}');
CREATE TABLE users (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    subject       TEXT UNIQUE,
    role          TEXT NOT NULL,
    disabled      BOOLEAN NOT NULL,
    created_at    BIGINT NOT NULL,
    signed_in_at  BIGINT
);
INSERT INTO users VALUES(1,'ana','$argon2id$v=19$m=19456,t=2,p=1$4gu0XrY2etCvdOSWBuNpKg$3tnkj2dwUwc5w/hj4pgU4tN+4MVqlfLOTOeEUTRNrvA',NULL,'editor',0,1798878002812251,NULL);
INSERT INTO users VALUES(2,'ben','',NULL,'none',0,1798878002880758,NULL);
CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL,
    digest     TEXT NOT NULL UNIQUE,
    role       TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    used_at    BIGINT,
    revoked_at BIGINT
);
INSERT INTO tokens VALUES(1,'ci','774d2a669516aafc7496a8519f2b6db66b6064722f18013db835e11117e9c6a8','viewer','local',1798878003306489,NULL,1798878004181271,NULL);
INSERT INTO tokens VALUES(2,'old','ce533d5269011099609bbb0b9a15b4766d5232a3c218bfb16d8722da2244e100','none','local',1798878003336447,NULL,NULL,1798878003365983);
CREATE TABLE grants (
    user_id      BIGINT REFERENCES users ON DELETE CASCADE,
    token_id     BIGINT REFERENCES tokens ON DELETE CASCADE,
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    role         TEXT NOT NULL,
    UNIQUE (user_id, datastore_id),
    UNIQUE (token_id, datastore_id)
);
INSERT INTO grants VALUES(2,NULL,1,'triager');
INSERT INTO grants VALUES(NULL,2,1,'editor');
CREATE TABLE passes (
    digest     TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    user_id    BIGINT REFERENCES users ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);
INSERT INTO passes VALUES('6efd07f82d9b9b057cd14361b0bc8556df3d68b49e9e12c5a8db281c0efb9530','setup',NULL,1798964403405228);
CREATE TABLE audit_log (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    at     BIGINT NOT NULL,
    actor  TEXT NOT NULL,
    action TEXT NOT NULL,
    object TEXT NOT NULL,
    detail TEXT NOT NULL
);
INSERT INTO audit_log VALUES(1,1798878002106873,'local','state.retention','0 days','');
INSERT INTO audit_log VALUES(2,1798878002139015,'local','datastore.add','shop','/data/shop');
INSERT INTO audit_log VALUES(3,1798878002168419,'local','tag.create','billing','');
INSERT INTO audit_log VALUES(4,1798878002196901,'local','alert.create','tickets','webhook');
INSERT INTO audit_log VALUES(5,1798878002233122,'local','container.update','orders','');
INSERT INTO audit_log VALUES(6,1798878002233976,'local','field.mask','orders.buyer','');
INSERT INTO audit_log VALUES(7,1798878002234884,'local','check.apply','checks','shop');
INSERT INTO audit_log VALUES(8,1798878002267193,'local','operation.start','scan 1','shop');
INSERT INTO audit_log VALUES(9,1798878002324055,'local','tag.create','email','');
INSERT INTO audit_log VALUES(10,1798878002489586,'local','check.create','orders.small','');
INSERT INTO audit_log VALUES(11,1798878002522451,'local','check.update','orders.small','');
INSERT INTO audit_log VALUES(12,1798878002555578,'local','check.create','orders.retired','');
INSERT INTO audit_log VALUES(13,1798878002588129,'local','check.update','orders.retired','');
INSERT INTO audit_log VALUES(14,1798878002619931,'local','operation.start','scan 2','shop');
INSERT INTO audit_log VALUES(15,1798878002714569,'local','operation.start','scan 3','shop');
INSERT INTO audit_log VALUES(16,1798878002848915,'local','user.add','ana','role editor');
INSERT INTO audit_log VALUES(17,1798878002880949,'local','user.add','ben','role none');
INSERT INTO audit_log VALUES(18,1798878002909804,'local','user.grant','ben','role triager on shop');
INSERT INTO audit_log VALUES(19,1798878002944836,'local','anomaly.triage','3','acknowledged');
INSERT INTO audit_log VALUES(20,1798878002978130,'local','anomaly.triage','6','invalid');
INSERT INTO audit_log VALUES(21,1798878003010005,'local','anomaly.triage','4','');
INSERT INTO audit_log VALUES(22,1798878003038452,'local','anomaly.triage','4','');
INSERT INTO audit_log VALUES(23,1798878003068167,'local','schedule.add','nightly','daily at 02:30 (Europe/Paris)');
INSERT INTO audit_log VALUES(24,1798878003098525,'local','schedule.add','profiles','cron 0 3 * * 1 (UTC)');
INSERT INTO audit_log VALUES(25,1798878003129083,'local','schedule.update','profiles','cron 0 3 * * 1 (UTC)');
INSERT INTO audit_log VALUES(26,1798878003172469,'local','datastore.add','crm','postgres://crm_reader@127.0.0.1:40851/crm');
INSERT INTO audit_log VALUES(27,1798878003203516,'local','operation.start','sync 4','crm');
INSERT INTO audit_log VALUES(28,1798878003224023,'local','check.create','people.id_positive','');
INSERT INTO audit_log VALUES(29,1798878003254733,'local','operation.start','scan 5','crm');
INSERT INTO audit_log VALUES(30,1798878003306767,'local','token.create','ci','role viewer on the workspace');
INSERT INTO audit_log VALUES(31,1798878003336734,'local','token.create','old','role editor on shop');
INSERT INTO audit_log VALUES(32,1798878003366014,'local','token.revoke','old','');
CREATE TABLE alerts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL UNIQUE,
    channel    TEXT NOT NULL,
    recipients TEXT NOT NULL,
    sealed     BYTEA NOT NULL,
    tag_ids    TEXT NOT NULL,
    severities TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
INSERT INTO alerts VALUES(1,'tickets','webhook','null',X'6617f267139d63f1bc8a534fb6d5eb958ac55fc0c5b4e06c7655ca2ad847af1ede2730c076834fe47dc0b6d2d4ee55bb878aa6550b564e13ff86f5fe8d64fec1737fceec343f3d2cb3dfafd51169ea60bfd20976ebb2e312372bb33bce2d7d07ccf933473bb2526aea0ae4ee8b94f752e1c58a0589ab138c4cb539ef0dfe','[1]','null',1798878002196650);
CREATE TABLE alert_memories (
    alert_id     BIGINT NOT NULL REFERENCES alerts ON DELETE CASCADE,
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    memory       TEXT NOT NULL,
    PRIMARY KEY (alert_id, datastore_id)
);
INSERT INTO alert_memories VALUES(1,1,'{"scanned":true,"troubles":{"check 1":{"state":"failing","failing":5},"check 2":{"state":"failing","failing":2},"check 3":{"state":"failing"}}}');
INSERT INTO alert_memories VALUES(1,2,'{"scanned":false,"troubles":{}}');
CREATE TABLE deliveries (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    alert_id     BIGINT NOT NULL REFERENCES alerts ON DELETE CASCADE,
    operation_id BIGINT NOT NULL REFERENCES operations ON DELETE CASCADE,
    datastore_id BIGINT NOT NULL,
    message      TEXT NOT NULL,
    status       TEXT NOT NULL,
    tries        BIGINT NOT NULL,
    error        TEXT NOT NULL,
    next_try     BIGINT,
    sent_at      BIGINT,
    UNIQUE (operation_id, alert_id)
);
INSERT INTO deliveries VALUES(1,1,1,1,'{"id":"XGM2F4NOXOAVA4CKQSZ7OCPFZH","type":"digest","timestamp":"2027-01-02T08:20:02.339680194Z","alert":"tickets","datastore":"shop","operation_id":1,"counts":{"failed":3},"changes":[{"event":"failed","container":"orders","check":"amount_positive","check_id":1,"rule":"positive","severity":"error","tags":["billing"],"failing":5,"asserted":24},{"event":"failed","container":"orders","check":"enough_rows","check_id":3,"rule":"volumetric","severity":"error","tags":["billing"]},{"event":"failed","container":"orders","check":"has_buyer","check_id":2,"rule":"not_null","severity":"warn","tags":["billing"],"failing":2,"asserted":24}]}','sent',1,'',NULL,1798878002348705);
CREATE TABLE river_leader (
    elected_at timestamp NOT NULL,
    expires_at timestamp NOT NULL,
    leader_id text NOT NULL,
    name text PRIMARY KEY NOT NULL DEFAULT 'default' CHECK (name = 'default'),
    CONSTRAINT name_length CHECK (length(name) > 0 AND length(name) < 128),
    CONSTRAINT leader_id_length CHECK (length(leader_id) > 0 AND length(leader_id) < 128)
);
CREATE TABLE river_migration (
    line text NOT NULL,
    version integer NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT line_length CHECK (length(line) > 0 AND length(line) < 128),
    CONSTRAINT version_gte_1 CHECK (version >= 1),
    PRIMARY KEY (line, version)
);
INSERT INTO river_migration VALUES('main',1,'2027-01-02 08:20:03');
INSERT INTO river_migration VALUES('main',2,'2027-01-02 08:20:03');
INSERT INTO river_migration VALUES('main',3,'2027-01-02 08:20:03');
INSERT INTO river_migration VALUES('main',4,'2027-01-02 08:20:03');
INSERT INTO river_migration VALUES('main',5,'2027-01-02 08:20:03');
INSERT INTO river_migration VALUES('main',6,'2027-01-02 08:20:03');
INSERT INTO river_migration VALUES('main',7,'2027-01-02 08:20:03');
INSERT INTO river_migration VALUES('main',8,'2027-01-02 08:20:03');
CREATE TABLE river_notification (
    id integer PRIMARY KEY AUTOINCREMENT,
    created_at timestamp NOT NULL DEFAULT (datetime('now', 'subsec')),
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (length(topic) > 0 AND length(topic) < 128)
);
CREATE TABLE river_queue (
    name text PRIMARY KEY NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    paused_at timestamp,
    updated_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO river_queue VALUES('default','2027-01-02 08:20:03.421',X'0c',NULL,'2027-01-02 08:20:03.421');
CREATE TABLE river_job (
    id integer PRIMARY KEY AUTOINCREMENT,
    args blob NOT NULL DEFAULT (jsonb('{}')),
    attempt integer NOT NULL DEFAULT 0,
    attempted_at timestamp,
    attempted_by blob, -- json
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    errors blob, -- json
    finalized_at timestamp,
    kind text NOT NULL,
    max_attempts integer NOT NULL DEFAULT 25,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    priority integer NOT NULL DEFAULT 1,
    queue text NOT NULL DEFAULT 'default',
    state text NOT NULL DEFAULT 'available',
    scheduled_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    tags blob NOT NULL DEFAULT (jsonb('[]')),
    unique_key blob,
    unique_states integer,
    CONSTRAINT finalized_or_finalized_at_null CHECK (
        (finalized_at IS NULL AND state NOT IN ('cancelled', 'completed', 'discarded')) OR
        (finalized_at IS NOT NULL AND state IN ('cancelled', 'completed', 'discarded'))
    ),
    CONSTRAINT priority_in_range CHECK (priority >= 1 AND priority <= 4),
    CONSTRAINT queue_length CHECK (length(queue) > 0 AND length(queue) < 128),
    CONSTRAINT kind_length CHECK (length(kind) > 0 AND length(kind) < 128),
    CONSTRAINT state_valid CHECK (state IN ('available', 'cancelled', 'completed', 'discarded', 'pending', 'retryable', 'running', 'scheduled'))
);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',5);
INSERT INTO sqlite_sequence VALUES('audit_log',32);
INSERT INTO sqlite_sequence VALUES('datastores',2);
INSERT INTO sqlite_sequence VALUES('tags',2);
INSERT INTO sqlite_sequence VALUES('alerts',1);
INSERT INTO sqlite_sequence VALUES('containers',3);
INSERT INTO sqlite_sequence VALUES('schema_changes',3);
INSERT INTO sqlite_sequence VALUES('checks',17);
INSERT INTO sqlite_sequence VALUES('operations',5);
INSERT INTO sqlite_sequence VALUES('units',7);
INSERT INTO sqlite_sequence VALUES('profiles',2);
INSERT INTO sqlite_sequence VALUES('measurements',8);
INSERT INTO sqlite_sequence VALUES('anomalies',8);
INSERT INTO sqlite_sequence VALUES('anomaly_events',15);
INSERT INTO sqlite_sequence VALUES('findings',9);
INSERT INTO sqlite_sequence VALUES('check_results',31);
INSERT INTO sqlite_sequence VALUES('deliveries',1);
INSERT INTO sqlite_sequence VALUES('operation_log',5);
INSERT INTO sqlite_sequence VALUES('users',2);
INSERT INTO sqlite_sequence VALUES('schedules',2);
INSERT INTO sqlite_sequence VALUES('tokens',2);
INSERT INTO sqlite_sequence VALUES('river_job',0);
CREATE INDEX containers_by_name ON containers (name, datastore_id, search, status);
CREATE INDEX containers_by_status ON containers (status);
CREATE INDEX containers_by_attention ON containers (attention, id);
CREATE INDEX schema_changes_by_container ON schema_changes (container_id, id);
CREATE UNIQUE INDEX checks_by_container ON checks (container_id, name);
CREATE INDEX checks_by_datastore ON checks (datastore_id, id);
CREATE INDEX checks_by_outcome ON checks (outcome, id);
CREATE INDEX checks_by_rule ON checks (rule, id);
CREATE INDEX checks_by_origin ON checks (origin, id);
CREATE INDEX checks_not_active ON checks (id) WHERE status <> 'active';
CREATE INDEX check_words_by_word ON check_words (word, check_id);
CREATE INDEX taggings_by_tag ON taggings (tag_id, datastore_id, container_id);
CREATE INDEX taggings_by_container ON taggings (container_id, datastore_id);
CREATE INDEX taggings_by_check ON taggings (check_id);
CREATE INDEX anomalies_by_container ON anomalies (container_id, is_open, id);
CREATE INDEX anomalies_by_status ON anomalies (status, id);
CREATE INDEX anomalies_by_assignee ON anomalies (assignee, is_open, id);
CREATE INDEX anomalies_by_kind ON anomalies (kind, is_open, id);
CREATE INDEX anomalies_by_severity ON anomalies (severity, is_open, id);
CREATE INDEX anomalies_by_openness ON anomalies (is_open, id);
CREATE INDEX anomalies_by_datastore ON anomalies (datastore_id, is_open, id);
CREATE INDEX findings_by_anomaly ON findings (anomaly_id);
CREATE INDEX findings_by_check ON findings (check_id, status, anomaly_id);
CREATE INDEX findings_by_digest ON findings (container_id, digest);
CREATE INDEX anomaly_events_by_anomaly ON anomaly_events (anomaly_id, id);
CREATE INDEX operations_by_datastore ON operations (datastore_id, id);
CREATE INDEX operations_by_status ON operations (status, id);
CREATE INDEX operations_by_schedule ON operations (schedule_id, id);
CREATE INDEX units_by_operation ON units (operation_id, status, id);
CREATE INDEX units_by_container ON units (container_id, id);
CREATE UNIQUE INDEX units_running ON units (datastore_id, container_id) WHERE status = 'running';
CREATE INDEX operation_log_by_operation ON operation_log (operation_id, id);
CREATE INDEX check_results_by_operation ON check_results (operation_id, container_id);
CREATE INDEX check_results_by_check ON check_results (check_id, id);
CREATE INDEX measurements_by_check ON measurements (check_id, at);
CREATE INDEX profiles_by_container ON profiles (container_id, partial, id);
CREATE INDEX deliveries_by_status ON deliveries (status, alert_id, id);
CREATE INDEX river_notification_created_at_idx ON river_notification (created_at);
CREATE INDEX river_notification_topic_id_idx ON river_notification (topic, id);
CREATE INDEX river_job_kind ON river_job (kind);
CREATE INDEX river_job_state_and_finalized_at_index ON river_job (state, finalized_at) WHERE finalized_at IS NOT NULL;
CREATE INDEX river_job_prioritized_fetching_index ON river_job (state, queue, priority, scheduled_at, id);
CREATE UNIQUE INDEX river_job_unique_idx ON river_job (unique_key)
    WHERE unique_key IS NOT NULL
        AND unique_states IS NOT NULL
        AND CASE state
            WHEN 'available' THEN unique_states & (1 << 0)
            WHEN 'cancelled' THEN unique_states & (1 << 1)
            WHEN 'completed' THEN unique_states & (1 << 2)
            WHEN 'discarded' THEN unique_states & (1 << 3)
            WHEN 'pending'   THEN unique_states & (1 << 4)
            WHEN 'retryable' THEN unique_states & (1 << 5)
            WHEN 'running'   THEN unique_states & (1 << 6)
            WHEN 'scheduled' THEN unique_states & (1 << 7)
            ELSE 0
        END >= 1;
COMMIT;
