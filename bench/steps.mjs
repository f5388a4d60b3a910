// What scenarios are made of.
import { Client } from './client.mjs';

export const OWN_TASKS = `SELECT * FROM tasks WHERE owner_id = auth.user_id()`;

export function syncConfig(streams, extra = '') {
  const entries = Object.entries(streams).map(
    ([name, query]) => `  ${name}:\n    auto_subscribe: true\n    query: ${JSON.stringify(query)}\n`
  );
  return `config:\n  edition: 3\nstreams:\n${entries.join('')}${extra}`;
}

/** Rows of about 450 bytes as JSON, their owners interleaved. One row in fifty is not archived. */
export function createTasks(table, rows, owners) {
  return `
    CREATE TABLE ${table} (id uuid PRIMARY KEY, seq int NOT NULL, owner_id text NOT NULL, title text, body text,
      archived boolean, points numeric(8,2), tags text[], details jsonb, updated_at timestamptz);
    INSERT INTO ${table}
    SELECT md5('${table}' || n)::uuid, n, 'user' || n % ${owners}, 'Task "' || n || '"',
      md5(n::text) || ' ' || encode(sha512(n::text::bytea), 'hex'), n / ${owners} % 50 <> 0, n % 9973 / 7.0,
      ARRAY['tag' || n % 7, 'área' || n % 13], jsonb_build_object('rank', n % 101, 'flag', n % 2 = 0),
      timestamptz '2026-01-01 00:00+00' + n * interval '1.001 s'
    FROM generate_series(0, ${rows} - 1) n;
    CREATE INDEX ON ${table} (seq);`;
}

export function prepare(source, script) {
  source.sql(`${script}; CREATE PUBLICATION powersync FOR ALL TABLES; VACUUM ANALYZE; CHECKPOINT;`);
}

export async function timed(action) {
  const start = performance.now();
  const result = await action();
  return [(performance.now() - start) / 1000, result];
}

export function expectOps(client, expected) {
  if (client.ops !== expected) throw new Error(`the client received ${client.ops} operations, not ${expected}`);
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

/** Deploys to a running service; the time ends when one user holds a complete checkpoint. */
export async function firstSync(service, config) {
  await service.start();
  return timed(async () => {
    await service.deploy(config);
    return Client.synced(service, 'user0');
  });
}

/** Milliseconds from sending each write until the last of `clients` holds it in a complete checkpoint. */
export async function writeLatencies(writer, clients, count, statement) {
  const latencies = [];
  for (let i = 0; i < count; i++) {
    const marker = `mark-${process.hrtime.bigint()}`;
    const arrivals = clients.map((client) => client.until(marker));
    const start = performance.now();
    const [times] = await Promise.all([Promise.all(arrivals), writer.run(statement(marker, i))]);
    latencies.push(Math.max(...times) - start);
  }
  return latencies;
}
