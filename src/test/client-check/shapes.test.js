// Electric's client against a running service. The test that starts this one restarts the service on cue.
import assert from 'node:assert/strict';
import { before, test } from 'node:test';
import { Shape, ShapeStream } from '@electric-sql/client';
import { eventually } from './eventually.js';
import { shapeOptions, source } from './shape-harness.js';

const followers = [];

function follow(params, options) {
  const stream = new ShapeStream(shapeOptions({ table: 'todos', ...params }, options));
  return { stream, shape: new Shape(stream) };
}

const rowsOf = (shape) => [...shape.currentRows].sort((a, b) => a.id - b.id);

/** Each follower comes to hold what Postgres selects. */
const allAgree = () =>
  eventually(async () => {
    const { rows } = await source.query('SELECT id, title, tags, meta FROM todos WHERE list = 1 ORDER BY id');
    for (const { shape } of followers) assert.deepEqual(rowsOf(shape), rows);
  });

before(async () => {
  await source.query(`
    CREATE TABLE todos (id int PRIMARY KEY, list int, title text NOT NULL, tags text[], meta jsonb);
    INSERT INTO todos VALUES (1, 1, 'tea', '{a,"b c"}', '{"n":1}'), (2, 1, 'bread', NULL, NULL), (3, 2, 'tulips', '{}', '[]')`);
});

test('takes a snapshot, by long polling and by events', async () => {
  const params = { where: 'list = $1', params: ['1'], columns: ['id', 'title', 'tags', 'meta'] };
  followers.push(follow(params), follow(params, { liveSse: true }));
  await allAgree();
});

test('follows inserts, updates, moves and deletes, with their transaction ids', async () => {
  const seen = [];
  followers[0].stream.subscribe((messages) => void seen.push(...messages.flatMap((one) => one.headers.txids ?? [])));
  for (const sql of [
    `INSERT INTO todos VALUES (4, 1, 'é "q"', '{NULL}', 'null')`,
    `UPDATE todos SET title = 'green tea' WHERE id = 1`,
    `UPDATE todos SET list = 3 - list WHERE id IN (2, 3)`,
    `UPDATE todos SET id = 5 WHERE id = 4`,
    `DELETE FROM todos WHERE id = 3`
  ]) {
    const { rows } = await source.query(`${sql} RETURNING pg_current_xact_id()::xid::text AS id`);
    await allAgree();
    await eventually(() => assert.ok(seen.includes(Number(rows[0].id))));
  }
});

test('loads subsets into a shape of changes, and follows them', async () => {
  const { stream, shape } = follow({ columns: ['id', 'title'] }, { log: 'changes_only', offset: 'now' });
  await stream.requestSnapshot({ where: 'id < $1', params: { 1: '9' }, orderBy: 'id DESC', limit: 1 });
  await stream.requestSnapshot({ where: 'id = 2', method: 'POST' });
  await source.query(`UPDATE todos SET title = 'rye' WHERE id = 2`);
  await eventually(() => assert.deepEqual(rowsOf(shape), [{ id: 2, title: 'rye' }, { id: 5, title: 'é "q"' }]));
});

test('stops on a faulty clause, with the reason', async () => {
  const error = await new Promise((resolve) => follow({ where: 'nope = 1' }, { onError: (e) => void resolve(e) }));
  assert.equal(error.status, 400);
  assert.match(error.json.errors.where[0], /nope/);
});

test('goes on with the same log after a restart', async () => {
  const handles = followers.map(({ stream }) => stream.shapeHandle);
  console.log('waiting for a restart');
  await eventually(() => assert.equal(rowsOf(followers[0].shape)[0].title, 'while down'));
  await allAgree();
  assert.deepEqual(followers.map(({ stream }) => stream.shapeHandle), handles);
});

test('starts again after a truncate', async () => {
  const handle = followers[0].stream.shapeHandle;
  await source.query(`TRUNCATE todos; INSERT INTO todos VALUES (9, 1, 'fresh', NULL, NULL)`);
  await allAgree();
  assert.notEqual(followers[0].stream.shapeHandle, handle);
});
