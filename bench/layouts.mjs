// Tables and sync configs that differ from the usual ones in one way each. All get the same load.
import { OWN_TASKS, createTasks } from './steps.mjs';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const ownTasks = (rows, alter = '') => ({ rows, sql: createTasks('tasks', rows, 100) + alter, ops: rows / 100 });

const WIDE_VALUES = [`'v' || seq % 977`, 'seq * 31', 'seq % 3 = 0', 'seq / 7.0::float8', 'updated_at'];

/**
 * By scale: the `sql` that makes `rows` rows, of which user0 gets `ops`, the row with `seq` 0 among them.
 * Unless given, the only stream is OWN_TASKS, and the only one of the `tables` is tasks.
 */
export const layouts = {
  plain: (scale) => ownTasks(50_000 * scale),

  // 100 columns.
  wide: (scale) =>
    ownTasks(
      10_000 * scale,
      `ALTER TABLE tasks RENAME TO narrow;
      CREATE TABLE tasks AS SELECT *, ${times(90, (i) => `${WIDE_VALUES[i % 5]} AS c${i}`)} FROM narrow;
      ALTER TABLE tasks ADD PRIMARY KEY (id); CREATE INDEX ON tasks (seq); DROP TABLE narrow`
    ),

  // 100 kB a row, which Postgres leaves out of an update.
  large: (scale) =>
    ownTasks(500 * scale, `UPDATE tasks SET body = (SELECT string_agg(md5(seq || ':' || n), ' ') FROM generate_series(1, 3030) n)`),

  // A composite key with long text in it.
  keys: (scale) => ownTasks(50_000 * scale, 'ALTER TABLE tasks DROP CONSTRAINT tasks_pkey, ADD PRIMARY KEY (owner_id, body, seq)'),

  identity: (scale) => ownTasks(50_000 * scale, 'ALTER TABLE tasks REPLICA IDENTITY FULL'),

  // A later query gives the same rows other columns.
  overlap: (scale) => ({
    ...ownTasks(50_000 * scale),
    streams: { titles: 'SELECT id, title FROM tasks WHERE owner_id = auth.user_id()', tasks: `${OWN_TASKS} AND points >= 0` },
    ops: 1000 * scale
  }),

  // A later query fills the same client table from another table, with the same ids.
  shadowed: (scale) => ({
    rows: 50_000 * scale,
    sql: `${createTasks('tasks', 50_000 * scale, 100)}
      CREATE TABLE drafts AS SELECT * FROM tasks WHERE seq % 100 = 1; ALTER TABLE drafts ADD PRIMARY KEY (id)`,
    streams: { tasks: OWN_TASKS, drafts: 'SELECT * FROM drafts AS tasks WHERE owner_id = auth.user_id()' },
    ops: 500 * scale
  }),

  // One row in each bucket.
  sparse: (scale) => ({ rows: 100_000 * scale, sql: createTasks('tasks', 100_000 * scale, 100_000 * scale), ops: 1 }),

  // Each row in 1,000 buckets.
  fanout: (scale) => ({
    rows: 100 * scale,
    sql: `${createTasks('tasks', 100 * scale, 1)}
      ALTER TABLE tasks ADD readers text[]; UPDATE tasks SET readers = ARRAY(SELECT 'user' || generate_series(0, 999))`,
    streams: { tasks: 'SELECT id, title, body FROM tasks WHERE auth.user_id() IN readers' },
    ops: 100 * scale
  }),

  // 500 streams over one table, of which one takes each row.
  streams: (scale) => ({
    ...ownTasks(50_000 * scale, `ALTER TABLE tasks ADD kind int; UPDATE tasks SET kind = seq / 100 % ${500 * scale}`),
    streams: Object.fromEntries(times(500 * scale, (i) => [`kind${i}`, `${OWN_TASKS} AND kind = ${i}`]))
  }),

  // 200 schemas under one wildcard.
  tenants: (scale) => ({
    rows: 200 * scale * 100,
    sql: times(200 * scale, (i) => `CREATE SCHEMA tenant_${i}; ${createTasks(`tenant_${i}.tasks`, 100, 100)}`).join(''),
    tables: times(200 * scale, (i) => `tenant_${i}.tasks`),
    streams: { tasks: OWN_TASKS.replace('tasks', '"tenant_%".tasks') },
    ops: 200 * scale
  }),

  // Three levels of lookups, which give user0 a tenth of the buckets.
  nested: (scale) => ({
    rows: 50_000 * scale,
    sql: `${createTasks('tasks', 50_000 * scale, 5000 * scale)}
      CREATE TABLE lists AS SELECT 'user' || n AS id, n / 10 AS project FROM generate_series(0, ${5000 * scale - 1}) n;
      CREATE TABLE projects AS SELECT n AS id, n / 10 AS team FROM generate_series(0, ${500 * scale - 1}) n;
      CREATE TABLE members AS SELECT n AS id, 'user' || n % 10 AS user_id FROM generate_series(0, ${50 * scale - 1}) n;
      ${['lists', 'projects', 'members'].map((table) => `ALTER TABLE ${table} ADD PRIMARY KEY (id);`).join('')}`,
    streams: {
      tasks: `SELECT * FROM tasks WHERE owner_id IN (SELECT id FROM lists WHERE project IN
        (SELECT id FROM projects WHERE team IN (SELECT id FROM members WHERE user_id = auth.user_id())))`
    },
    ops: 5000 * scale
  })
};
