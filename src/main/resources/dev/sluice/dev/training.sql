-- A small app with the common column types, for the training run.
CREATE TABLE projects (id bigint PRIMARY KEY, name text, public boolean);
CREATE TABLE members (project_id bigint, user_id text, PRIMARY KEY (project_id, user_id));
CREATE TABLE notes (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(), number int, author text, project_id bigint,
  content text, done boolean, cost numeric(10, 2), weight float8, labels text[], extra jsonb,
  due date, edited_at timestamptz
);
CREATE INDEX ON notes (number);

INSERT INTO projects SELECT n, 'Project ' || n, n < 3 FROM generate_series(0, 1999) n;
INSERT INTO members SELECT n, 'user' || n % 500 FROM generate_series(0, 1999) n;
INSERT INTO notes (number, author, project_id, content, done, cost, weight, labels, extra, due, edited_at)
SELECT n, 'user' || CASE WHEN n % 5 = 0 THEN 0 ELSE n % 1500 END, n % 2000,
  repeat(md5(n::text), 1 + n % 8) || E' "naïve"\n', n % 30 <> 0, n / 3.0, nullif(n % 9, 0) / 7.0,
  ARRAY['label ' || n % 5, 'größe'], jsonb_build_object('stars', n % 5, 'pinned', n % 3 = 0),
  current_date + n % 400, now() - n * interval '1.5 s'
FROM generate_series(0, 79999) n;

CREATE PUBLICATION powersync FOR ALL TABLES;
ANALYZE;
