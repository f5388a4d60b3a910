-- The four one-row tables have different writers. Kept apart, none waits for another's row lock.

CREATE TABLE installation (
  id int PRIMARY KEY CHECK (id = 1),
  name text NOT NULL,
  latest_plan int NOT NULL,
  generation int NOT NULL DEFAULT 0
);
INSERT INTO installation VALUES (1, left(md5(random()::text || clock_timestamp()::text), 10), 0);

CREATE TABLE lease (
  id int PRIMARY KEY CHECK (id = 1),
  token bigint NOT NULL,
  expires_at timestamptz, -- null while the lease is free
  report bytea NOT NULL DEFAULT ''
);
INSERT INTO lease VALUES (1, 0, NULL);

CREATE TABLE progress (
  id int PRIMARY KEY CHECK (id = 1),
  token bigint NOT NULL, -- the lease's, repeated here for every commit to check
  sequence bigint NOT NULL,
  last_op bigint NOT NULL,
  checkpoint_op bigint NOT NULL,
  checkpoint_position bigint NOT NULL,
  checkpoint_layout int NOT NULL,
  position bigint NOT NULL,
  partial_transaction bigint NOT NULL,
  partial_changes bigint NOT NULL,
  ahead_until bigint NOT NULL,
  last_transaction bigint NOT NULL,
  last_committed_at bigint NOT NULL
);
INSERT INTO progress VALUES (1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

CREATE TABLE horizon (
  id int PRIMARY KEY CHECK (id = 1),
  op bigint NOT NULL
);
INSERT INTO horizon VALUES (1, 0);

CREATE FUNCTION fence(current_token bigint, writer_token bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  IF current_token <> writer_token THEN
    RAISE EXCEPTION 'Another process has taken over replication.' USING ERRCODE = 'SL001';
  END IF;
  RETURN current_token;
END
$$;

-- Users' text is kept as UTF-8 bytes: a text column refuses NUL, and has the database's encoding.

CREATE TABLE plans (
  version int PRIMARY KEY,
  generation int NOT NULL,
  deployed_at timestamptz NOT NULL,
  content bytea NOT NULL,
  plan bytea NOT NULL
);

CREATE TABLE documents (
  name text COLLATE "C" PRIMARY KEY,
  body bytea NOT NULL
);

-- EXTERNAL storage spares Postgres a slow attempt to compress large values.

CREATE TABLE commits (
  sequence bigint PRIMARY KEY,
  body bytea NOT NULL
);
ALTER TABLE commits ALTER body SET STORAGE EXTERNAL;

CREATE TABLE chunks (
  first_op bigint NOT NULL,
  last_op bigint NOT NULL,
  position bigint NOT NULL,
  compacted_at bigint NOT NULL DEFAULT 0,
  count int NOT NULL,
  checksum int NOT NULL,
  bytes int NOT NULL,
  key bytea NOT NULL,
  body bytea NOT NULL,
  PRIMARY KEY (key, last_op)
);
ALTER TABLE chunks ALTER body SET STORAGE EXTERNAL;

CREATE TABLE lookups (
  from_op bigint NOT NULL,
  to_op bigint NOT NULL,
  key bytea NOT NULL,
  value bytea NOT NULL,
  PRIMARY KEY (key, from_op)
);
CREATE INDEX ended_lookups ON lookups (to_op) WHERE to_op < 9223372036854775807;

CREATE TABLE row_states (
  definition int NOT NULL,
  key bytea NOT NULL,
  entry bytea NOT NULL,
  PRIMARY KEY (key, definition)
);

CREATE TABLE held_values (
  key bytea PRIMARY KEY,
  value bytea NOT NULL
);
ALTER TABLE held_values ALTER value SET STORAGE EXTERNAL;

CREATE TABLE write_checkpoints (
  number bigint NOT NULL,
  pending_since timestamptz, -- null once the number is in the log
  key bytea PRIMARY KEY
);
CREATE INDEX pending_write_checkpoints ON write_checkpoints (pending_since)
WHERE pending_since IS NOT NULL;

-- Whoever waits for a request repeats it, so a crash may empty this table.
CREATE UNLOGGED TABLE requests (
  made_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  name text COLLATE "C" PRIMARY KEY,
  body bytea NOT NULL
);
