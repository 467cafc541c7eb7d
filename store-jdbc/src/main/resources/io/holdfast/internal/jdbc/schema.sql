-- Format 2. docs/internals/formats.md explains each table. Times are milliseconds since 1970.
-- Each table is one statement, so that an interrupted creation leaves it whole or absent.

CREATE TABLE {prefix}STORE (
  id {integer} NOT NULL,
  format_version {integer} NOT NULL,
  store_uuid {string_id} NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE {prefix}LEASE (
  id {integer} NOT NULL,
  holder {text}{null},
  holder_process {string_id}{null},
  holder_instance {string_id}{null},
  holder_session {string_id}{null},
  epoch {long} NOT NULL,
  token {string_id} NOT NULL,
  expires_at {long} NOT NULL,
  last_batch {long} NOT NULL,
  last_seq {long} NOT NULL,
  inquiries {long} NOT NULL,
  journal_node {text}{null},
  journal_token {string_id}{null},
  PRIMARY KEY (id)
){hot};

CREATE TABLE {prefix}EPOCH (
  epoch {long} NOT NULL,
  token {string_id} NOT NULL,
  last_batch {long} NOT NULL,
  PRIMARY KEY (epoch)
);

CREATE TABLE {prefix}DESTINATION (
  id {integer} NOT NULL,
  digest {string_id} NOT NULL,
  kind {string_id} NOT NULL,
  name_utf8 {binary} NOT NULL,
  horizon {long} NOT NULL,
  PRIMARY KEY (id),
  UNIQUE (digest)
);

CREATE TABLE {prefix}MESSAGE (
  destination_id {integer} NOT NULL,
  priority {integer} NOT NULL,
  seq {long} NOT NULL,
  message_id {string_id} NOT NULL,
  sent_at {long} NOT NULL,
  due_at {long} NOT NULL,
  expires_at {long} NOT NULL,
  group_key {string_id}{null},
  delivery_count {integer} NOT NULL,
  branch_key {string_id}{null},
  body_id {string_id}{null},
  body_length {integer} NOT NULL,
  headers {binary}{null},
  body {binary}{null},
  PRIMARY KEY (destination_id, priority, seq),
    UNIQUE (message_id, seq)
);

CREATE TABLE {prefix}TIMER (
    fire_at {long} NOT NULL,
    seq {long} NOT NULL,
    destination_id {integer} NOT NULL,
    priority {integer} NOT NULL,
    PRIMARY KEY (fire_at, seq)
);

CREATE TABLE {prefix}SUBSCRIPTION (
    id {string_id} NOT NULL,
    state {string_id} NOT NULL,
    content {binary} NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE {prefix}DEDUP (
    dedup_key {string_id} NOT NULL,
    keep_until {long} NOT NULL,
    PRIMARY KEY (dedup_key),
    UNIQUE (keep_until, dedup_key)
);

CREATE TABLE {prefix}BODY (
  id {string_id} NOT NULL,
  refs {integer} NOT NULL,
  keep_until {long} NOT NULL,
  PRIMARY KEY (id),
  UNIQUE (refs, id)
);

CREATE TABLE {prefix}CHUNK (
  owner_id {string_id} NOT NULL,
  chunk_no {integer} NOT NULL,
  content {binary} NOT NULL,
  PRIMARY KEY (owner_id, chunk_no)
);

CREATE TABLE {prefix}BRANCH (
  branch_key {string_id} NOT NULL,
  xid {text} NOT NULL,
  state {string_id} NOT NULL,
  node_name {text} NOT NULL,
  prepared_at {long} NOT NULL,
  content_length {integer} NOT NULL,
  content {binary}{null},
  PRIMARY KEY (branch_key)
);

CREATE TABLE {prefix}INBOX (
  writer_id {string_id} NOT NULL,
  post_no {long} NOT NULL,
  content_length {integer} NOT NULL,
  content {binary}{null},
  PRIMARY KEY (writer_id, post_no)
);

CREATE TABLE {prefix}SEND (
  id {identity},
  destination {text} NOT NULL,
  destination_type {text}{null},
  jms_type {text}{null},
  correlation_id {text}{null},
  group_id {text}{null},
  dedup_id {text}{null},
  priority {integer}{null},
  delay_millis {long}{null},
  properties {long_text}{null},
  body {long_text}{null},
  PRIMARY KEY (id),
  CHECK (properties IS NULL OR {length}(properties) <= 65536),
  CHECK (body IS NULL OR {length}(body) <= 16000000)
);

CREATE TABLE {prefix}WRITER (
  writer_id {string_id} NOT NULL,
  last_batch {long} NOT NULL,
  inquiries {long} NOT NULL,
  PRIMARY KEY (writer_id)
){hot};

CREATE TABLE {prefix}MEMBER (
  instance_id {string_id} NOT NULL,
  node_name {text} NOT NULL,
  release_name {text} NOT NULL,
  can_be_master {integer} NOT NULL,
  beats {long} NOT NULL,
  seen_at {long} NOT NULL,
  expires_at {long} NOT NULL,
  session_id {string_id}{null},
  generation {long} NOT NULL,
  PRIMARY KEY (instance_id)
){hot};

CREATE TABLE {prefix}GRANT (
  instance_id {string_id} NOT NULL,
  grant_no {long} NOT NULL,
  state {string_id} NOT NULL,
  destination_id {integer} NOT NULL,
  priority {integer} NOT NULL,
  seq {long} NOT NULL,
  content_length {integer} NOT NULL,
  content {binary}{null},
  PRIMARY KEY (instance_id, grant_no)
);

CREATE TABLE {prefix}REGISTER (
  digest {string_id} NOT NULL,
  revision {long} NOT NULL,
  key_utf8 {binary} NOT NULL,
  value_utf8 {binary}{null},
  PRIMARY KEY (digest)
);

CREATE TABLE {prefix}MUTEX (
  id {integer} NOT NULL,
  tries {long} NOT NULL,
  PRIMARY KEY (id)
);
