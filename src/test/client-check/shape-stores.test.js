// The libraries that keep a shape's rows, pglite-sync and TanStack DB, when the table is written during the snapshot.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { electricSync } from '@electric-sql/pglite-sync';
import { createCollection, createLiveQueryCollection } from '@tanstack/db';
import { electricCollectionOptions } from '@tanstack/electric-db-collection';
import { WAIT_MS, eventually } from './eventually.js';
import { shapeOptions, source } from './shape-harness.js';

const ROWS = 6000;
const COLUMNS = 'id int NOT NULL, list int, title text, body text';
const pglite = await PGlite.create({ extensions: { electric: electricSync() } });

/** Takes several reads and pages. Only the last row has a value that is stored out of line. */
async function createTable(table, identity, isKeyed = true) {
  await source.query(`
    CREATE TABLE ${table} (${COLUMNS} ${isKeyed ? ', PRIMARY KEY (id)' : ''}) WITH (fillfactor = 10, autovacuum_enabled = off);
    ALTER TABLE ${table} REPLICA IDENTITY ${identity}, ALTER body SET STORAGE EXTERNAL;
    INSERT INTO ${table} SELECT n, 1, 'first', repeat('x', CASE n WHEN ${ROWS + 1} THEN 9000 ELSE 350 END)
    FROM generate_series(1, ${ROWS + 1}) n`);
}

/**
 * Runs `start`, and commits each statement while the service's read of the table waits at the last row. An uncommitted
 * REINDEX of the table's TOAST index blocks that row's large value, and nothing else. Returns the transactions' ids.
 */
async function duringSnapshot(table, start, statements) {
  const blocker = await source.connect();
  try {
    const toast = `SELECT reltoastrelid::regclass AS name, pg_backend_pid() AS pid FROM pg_class WHERE relname = $1`;
    const [{ name, pid }] = (await blocker.query(toast, [table])).rows;
    await blocker.query(`BEGIN; REINDEX TABLE ${name}`);
    await start();
    const held = `SELECT FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid)) AND query LIKE 'COPY%'`;
    await eventually(async () => assert.ok((await source.query(held, [pid])).rowCount, 'no read is waiting'));
    return await commitEach(statements);
  } finally {
    await blocker.query('ROLLBACK');
    blocker.release();
  }
}

async function commitEach(statements) {
  const ids = [];
  for (const statement of statements) {
    const { rows } = await source.query(`${statement} RETURNING pg_current_xact_id()::xid::text AS id`);
    ids.push(Number(rows[0].id));
  }
  return ids;
}

/** Every kind of change, to rows at the start of the table, which have been read, and at its end, which have not. */
const changes = (table, offset) =>
  [offset, ROWS - 50 + offset].flatMap((id) => [
    `DELETE FROM ${table} WHERE id = ${id + 7}`,
    `UPDATE ${table} SET title = 'second' WHERE id BETWEEN ${id} AND ${id + 3}`,
    `UPDATE ${table} SET title = 'third' WHERE id = ${id}`,
    `UPDATE ${table} SET list = 2 WHERE id IN (${id + 1}, ${id + 4})`,
    `UPDATE ${table} SET list = 1 WHERE id = ${id + 4}`,
    `UPDATE ${table} SET id = -id WHERE id IN (${id + 2}, ${id + 5})`,
    `DELETE FROM ${table} WHERE id IN (${id + 3}, ${id + 6})`,
    `INSERT INTO ${table} VALUES (${id + 6}, 1, 'again', ''), (${id + 2 * ROWS}, 1, 'new', '')`
  ]);

async function pgliteSync(options) {
  const { table } = options.params;
  await pglite.exec(`CREATE TABLE ${table} (${COLUMNS}, PRIMARY KEY (id))`);
  await pglite.electric.syncShapeToTable({ shape: options, table, primaryKey: ['id'], shapeKey: table });
  return { name: 'pglite-sync', rows: async () => (await pglite.query(`TABLE ${table}`)).rows };
}

const tanStackDb = (syncMode) => (options) => {
  const collection = createCollection(
    electricCollectionOptions({ shapeOptions: options, syncMode, getKey: (row) => row.id })
  );
  // An on-demand collection loads only what a query asks for.
  const view = syncMode === 'on-demand' ? createLiveQueryCollection((query) => query.from({ collection })) : collection;
  // Starts it. Without a subscriber it would be emptied after a few seconds.
  view.subscribeChanges(() => {});
  return {
    name: `TanStack DB (${syncMode})`,
    rows: () => view.toArray,
    // A progressive collection discards the snapshot-end, which alone confirms the delete of a row that was never sent.
    confirm: syncMode === 'progressive' ? undefined : (id) => collection.utils.awaitTxId(id, WAIT_MS)
  };
};

const lines = (rows) => rows.map(({ id, list, title, body }) => `${id} ${list} ${title} ${body?.length}`).sort();

/** Each client comes to hold what Postgres selects, and to know of the transactions. */
async function agree(clients, table, transactions) {
  const expected = lines((await source.query(`SELECT * FROM ${table} WHERE list = 1`)).rows);
  for (const { name, rows, confirm } of clients) {
    await eventually(async () => {
      const held = lines(await rows());
      assert.equal(held.length, expected.length, `${name} holds ${held.length} of ${expected.length} rows`);
      assert.deepEqual(held, expected, `${name} holds other rows`);
    });
    if (confirm) await Promise.all(transactions.map(confirm));
  }
}

const everyClient = [tanStackDb('eager'), tanStackDb('progressive'), pgliteSync];
// The client that pglite-sync brings has the older name for this option.
const byEvents = { liveSse: true, experimentalLiveSse: true };
// It also reads events only in a browser.
globalThis.document = new EventTarget();
globalThis.window = { setTimeout, clearTimeout };

const scenarios = {
  'by long polling': { table: 'polled', identity: 'DEFAULT' },
  'by events, with only the changed columns': { table: 'streamed', identity: 'FULL', options: byEvents },
  'with replica=full': { table: 'whole', identity: 'FULL', params: { replica: 'full' } },
  'with log=changes_only': { table: 'demanded', identity: 'DEFAULT', kinds: [tanStackDb('on-demand')] },
  'of a table without a key': {
    table: 'keyless',
    identity: 'FULL',
    isKeyed: false,
    // The copy has come and gone by the time the read gets to the original.
    more: [
      `INSERT INTO keyless VALUES (${ROWS}, 1, 'first', repeat('x', 350))`,
      `DELETE FROM keyless WHERE ctid = (SELECT max(ctid) FROM keyless WHERE id = ${ROWS})`
    ]
  }
};

for (const [name, { table, identity, isKeyed, params, options, kinds = everyClient, more = [] }] of Object.entries(scenarios)) {
  test(`a snapshot ${name} loses nothing to the writes made during it`, async () => {
    await createTable(table, identity, isKeyed);
    const clients = [];
    const start = async () => {
      for (const kind of kinds) clients.push(await kind(shapeOptions({ table, where: 'list = 1', ...params }, options)));
    };

    await agree(clients, table, await duringSnapshot(table, start, [...changes(table, 1), ...more]));
    await agree(clients, table, await commitEach(changes(table, 21)));
  });
}
