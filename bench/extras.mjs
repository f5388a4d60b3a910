// Loads that the usual scenarios leave out. They have no targets, and are compared with each other.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, askForWriteCheckpoint } from './client.mjs';
import { layouts } from './layouts.mjs';
import { scenarios } from './scenarios.mjs';
import { OWN_TASKS, createTasks, expectOps, firstSync, percentile, prepare, syncConfig, timed, writeLatencies } from './steps.mjs';

const OWN = syncConfig({ tasks: OWN_TASKS });
const retitle = (table) => (marker) => `UPDATE ${table} SET title = '${marker}' WHERE seq = 0`;
const eachInItsOwnTransaction = (count, statement) =>
  `DO $$ BEGIN FOR i IN 0..${count - 1} LOOP ${statement}; COMMIT; END LOOP; END $$`;

/** Compaction may send a row again, so after changes only too few operations are a fault. */
function expectAtLeast(client, expected) {
  if (client.ops < expected) expectOps(client, expected);
}

/** Seconds until the client holds these writes, and one more after them. */
async function catchUp(writer, client, statements, table = 'tasks') {
  const [seconds] = await timed(async () => {
    for (const statement of statements) await writer.run(statement);
    await writeLatencies(writer, [client], 1, retitle(table));
  });
  return seconds;
}

/** Connects the users from 0 on, so many at a time. */
async function connectAll(service, users, atOnce, formOf = () => ({})) {
  const clients = [];
  const lane = async (_, first) => {
    for (let n = first; n < users; n += atOnce) clients[n] = await Client.synced(service, `user${n}`, null, formOf(n));
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return clients;
}

/** Keeps writing a row of the client's until the work is done. */
async function reportLatencyDuring(work, { source, report }, client, table) {
  const writer = source.connect();
  const before = client.ops;
  const latencies = [];
  let isDone = false;
  const done = work.finally(() => (isDone = true));
  const write = async () => {
    do {
      latencies.push(...(await writeLatencies(writer, [client], 1, retitle(table))));
      await sleep(5);
    } while (!isDone);
  };
  await Promise.all([done, write()]);
  expectAtLeast(client, before + latencies.length);
  report('write to client p50 ms', percentile(latencies, 0.5));
  report('write to client p99 ms', percentile(latencies, 0.99));
  writer.close();
}

/** A snapshot, a first sync, an update of every row, and single writes. */
async function measureLayout({ source, service, scale, report }, layout) {
  const { rows, sql, ops, streams = { tasks: OWN_TASKS }, tables = ['tasks'] } = layout(scale);
  prepare(source, sql);
  const [snapshot, client] = await firstSync(service, syncConfig(streams));
  expectOps(client, ops);
  report('snapshot rows/s', rows / snapshot);

  const [download, second] = await timed(() => Client.synced(service, 'user0'));
  expectOps(second, ops);
  second.close();
  report('first sync ms', download * 1000);

  const writer = source.connect();
  const batches = Math.ceil(rows / tables.length / 1000);
  const updates = tables.map((table) =>
    eachInItsOwnTransaction(batches, `UPDATE ${table} SET title = title || '!' WHERE seq BETWEEN i * 1000 AND i * 1000 + 999`)
  );
  report('updated rows/s', rows / (await catchUp(writer, client, updates, tables[0])));
  report('write to client p50 ms', percentile(await writeLatencies(writer, [client], 50, retitle(tables[0])), 0.5));
  expectAtLeast(client, 2 * ops + 51);
  writer.close();
}

export const extraScenarios = {
  ...Object.fromEntries(Object.entries(layouts).map(([name, layout]) => [name, (context) => measureLayout(context, layout)])),

  /** One row gives every connected client another bucket. */
  async membership({ source, service, scale, report }) {
    const users = 500 * scale;
    const grants = 5;
    prepare(
      source,
      `${createTasks('tasks', 20 * (grants + 1), grants + 1)}
      UPDATE tasks SET title = 'mark-' || owner_id;
      CREATE TABLE members (id text PRIMARY KEY, team int); CREATE TABLE lists (id text PRIMARY KEY, team int);
      INSERT INTO members SELECT 'user' || n, 1 FROM generate_series(0, ${users} - 1) n; INSERT INTO lists VALUES ('user0', 1)`
    );
    const tasks = `SELECT * FROM tasks WHERE owner_id IN
      (SELECT id FROM lists WHERE team IN (SELECT team FROM members WHERE id = auth.user_id()))`;
    (await firstSync(service, syncConfig({ tasks })))[1].close();
    const clients = await connectAll(service, users, 50);
    const writer = source.connect();
    const times = [];
    for (let n = 1; n <= grants; n++) {
      const arrivals = clients.map((client) => client.until(`mark-user${n}`));
      times.push((await timed(() => Promise.all([...arrivals, writer.run(`INSERT INTO lists VALUES ('user${n}', 1)`)])))[0]);
    }
    clients.forEach((client) => expectOps(client, 20 * (grants + 1)));
    report('grant to all p50 ms', percentile(times, 0.5) * 1000);
    writer.close();
  },

  /** Rows with random keys come, move and go, while the store's buffers hold a fraction of the row state. */
  async churn({ source, storage, service, scale, report }) {
    const rows = 200_000 * scale;
    const changed = rows / 10;
    storage.restartWith?.(`shared_buffers = '8MB'`);
    prepare(source, createTasks('tasks', rows, 100));
    const [, client] = await firstSync(service, OWN);
    const writer = source.connect();
    const some = 'seq BETWEEN i * 1000 + 1 AND i * 1000 + 1000';
    const changes = {
      inserted: `INSERT INTO tasks (id, seq, owner_id, title, body)
        SELECT gen_random_uuid(), -seq, owner_id, title, body FROM tasks WHERE ${some}`,
      moved: `UPDATE tasks SET owner_id = 'user' || (seq + 1) % 100 WHERE ${some}`,
      deleted: `DELETE FROM tasks WHERE ${some}`
    };
    for (const [name, statement] of Object.entries(changes)) {
      report(`${name} rows/s`, changed / (await catchUp(writer, client, [eachInItsOwnTransaction(changed / 1000, statement)])));
    }
    // A move is a removal for one user and a row for another.
    expectAtLeast(client, (rows + 4 * changed) / 100 + 3);
    writer.close();
  },

  /** A bucket that was written one durable commit at a time. */
  async revised({ source, service, scale, report }) {
    const rows = 100_000 * scale;
    prepare(source, createTasks('tasks', rows, 1));
    const [, client] = await firstSync(service, OWN);
    const writer = source.connect();
    (await Client.synced(service, 'user0')).close();
    for (const [name, which] of [['none', 'false'], ['a tenth', 'seq % 10 = 1'], ['all', 'true']]) {
      await catchUp(writer, client, [`UPDATE tasks SET title = title || '!' WHERE ${which}`]);
      const [seconds, fresh] = await timed(() => Client.synced(service, 'user0'));
      expectAtLeast(fresh, rows);
      fresh.close();
      report(`first sync ms, ${name} updated`, seconds * 1000);
    }
    writer.close();
  },

  async history({ source, service, scale, report }) {
    const commits = 10_000 * scale;
    prepare(source, `${createTasks('tasks', 1, 1)} ${createTasks('drafts', commits + 1, 1)}`);
    const [, client] = await firstSync(service, OWN);
    const writer = source.connect();
    const insert = `INSERT INTO tasks SELECT id, seq, 'user1', title, body, archived, points, tags, details, updated_at
      FROM drafts WHERE seq = i + 1`;
    report('commits/s', commits / (await catchUp(writer, client, [eachInItsOwnTransaction(commits, insert)])));
    const [seconds, reader] = await timed(() => Client.synced(service, 'user1'));
    expectOps(reader, commits);
    report('download ops/s', commits / seconds);
    writer.close();
  },

  /** One transaction updates every row, and another truncates the table. */
  async bulk({ source, service, scale, report }) {
    const rows = 200_000 * scale;
    prepare(source, `${createTasks('tasks', rows, 1000)} ${createTasks('notices', 1, 1)}`);
    const [, client] = await firstSync(service, syncConfig({ tasks: OWN_TASKS, notices: 'SELECT * FROM notices' }));
    const writer = source.connect();
    for (const [name, statement] of [['updated', `UPDATE tasks SET points = points + 1`], ['truncated', 'TRUNCATE tasks']]) {
      await writer.run(statement);
      report(`${name} rows/s`, rows / (await catchUp(writer, client, [], 'notices')));
    }
    expectAtLeast(client, (3 * rows) / 1000 + 3);
    writer.close();
  },

  /** Devices ask for a write checkpoint, as after each upload, and wait until their stream confirms it. */
  async uploads({ source, service, scale, report }) {
    const users = 500 * scale;
    const atOnce = 50;
    prepare(source, createTasks('tasks', users, users));
    (await firstSync(service, OWN))[1].close();
    const clients = await connectAll(service, users, atOnce);
    const numbers = clients.map(() => 0);
    const upload = (n) =>
      Promise.all([clients[n].until(`"write_checkpoint":"${++numbers[n]}"`), askForWriteCheckpoint(service, `user${n}`)]);
    const lane = async (_, first) => {
      for (let n = first; n < 10 * users; n += atOnce) await upload(n % users);
    };
    const [seconds] = await timed(() => Promise.all(Array.from({ length: atOnce }, lane)));
    report('confirmed/s', (10 * users) / seconds);
    const times = [];
    while (times.length < 100) times.push((await timed(() => upload(0)))[0]);
    report('request to confirmation p50 ms', percentile(times, 0.5) * 1000);
  },

  /** First syncs in the forms that the SDKs use, each on a process that has just started. */
  async transports({ source, service, scale, report }) {
    const users = 1000 * scale;
    prepare(source, createTasks('tasks', users * 20, users));
    (await firstSync(service, OWN))[1].close();
    const forms = { NDJSON: {}, 'BSON with gzip': { bson: true, compression: 'gzip' }, WebSocket: { webSocket: true } };
    for (const [name, form] of Object.entries(forms)) {
      await service.stop();
      await service.start();
      const [seconds, clients] = await timed(() => connectAll(service, users, 50, () => form));
      clients.forEach((client) => (expectOps(client, 20), client.close()));
      report(`${name}, first syncs/s`, users / seconds);
    }
  },

  /** After a restart, all clients come back in the same instant, and lack nothing. */
  async reconnect({ source, service, scale, report }) {
    const users = 1000 * scale;
    prepare(source, createTasks('tasks', users * 20, users));
    (await firstSync(service, OWN))[1].close();
    const positions = (await connectAll(service, users, 50)).map((client) => (client.close(), client.positions()));
    await service.stop();
    await service.start();
    const [seconds, clients] = await timed(() => connectAll(service, users, users, (n) => ({ buckets: positions[n] })));
    clients.forEach((client) => expectOps(client, 0));
    report('clients/s', users / seconds);
  },

  /** Writes to a live stream while a deploy reads a large table. */
  async filling(context) {
    const { source, service, scale, report } = context;
    const rows = 200_000 * scale;
    prepare(source, `${createTasks('tasks', rows, 1000)} ${createTasks('notices', 10, 1)} ${retitle('tasks')('mark-filled')}`);
    const notices = 'SELECT * FROM notices';
    const [, client] = await firstSync(service, syncConfig({ notices }));
    const other = await Client.synced(service, 'user0');
    const filled = timed(() => Promise.all([other.until('mark-filled'), service.deploy(syncConfig({ notices, tasks: OWN_TASKS }))]));
    await reportLatencyDuring(filled, context, client, 'notices');
    report('snapshot rows/s', rows / (await filled)[0]);
  },

  /** Every row is replaced. Compaction lasts from when the first of some users' downloads shrinks until all have. */
  async compaction(context) {
    const { source, service, scale, report } = context;
    const users = 10_000 * scale;
    prepare(source, createTasks('tasks', users * 5, users));
    const [, client] = await firstSync(service, OWN);
    const writer = source.connect();
    await catchUp(writer, client, [`UPDATE tasks SET points = points + 1`]);
    writer.close();
    const waiting = new Set(Array.from({ length: 40 }, (_, n) => `user${1 + (n * users) / 40}`));
    const untilLeft = async (count) => {
      while (waiting.size > count) {
        await sleep(250);
        for (const user of waiting) {
          const probe = await Client.synced(service, user);
          probe.close();
          // Five rows, after one operation that clears the old ones.
          if (probe.ops === 6) waiting.delete(user);
        }
      }
    };
    await untilLeft(waiting.size - 1);
    const compacted = timed(() => untilLeft(0));
    await reportLatencyDuring(compacted, context, client, 'tasks');
    report('compacted buckets/s', users / (await compacted)[0]);
  },

  /** The scenario `changes`, with one process that replicates and another that serves. */
  split(context) {
    context.service.split();
    return scenarios.changes(context);
  }
};
