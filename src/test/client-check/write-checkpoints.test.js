import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, before, describe, test } from 'node:test';
import { CUSTOM_CHECKPOINTS_CONFIG, STREAMS_CONFIG } from './fixture.js';
import { Client, TRANSPORTS, deploy, eventually, prepareSource, source, sql, unique } from './harness.js';

const NOTES = 'SELECT body FROM cc_notes ORDER BY body';

const write = (client, body) => client.db.execute('INSERT INTO cc_notes (id, body) VALUES (uuid(), ?)', [body]);
const store = (client, { id, opData: { body } }) =>
  sql('INSERT INTO cc_notes VALUES ($1, $2, upper($3))', id, client.user, body);

/** A service that sends one row at a high op id, and hands out write checkpoints that it never confirms. */
async function formerService(t) {
  const service = { numbers: 56 };
  const row = { op_id: '9000000', op: 'PUT', object_type: 'cc_notes', object_id: 'old', checksum: 7 };
  const lines = [
    { checkpoint: { last_op_id: row.op_id, write_checkpoint: '56', buckets: [{ bucket: '1#notes[]', checksum: 7 }] } },
    { data: { bucket: '1#notes[]', data: [{ ...row, data: '{"body":"stale"}' }] } },
    { checkpoint_complete: { last_op_id: row.op_id } }
  ];
  const server = createServer((request, response) => {
    if (request.url === '/sync/stream') return response.write(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    const number = String(service.uploaded ? ++service.numbers : service.numbers);
    response.end(JSON.stringify({ data: { write_checkpoint: number, checkpoint_request_id: number } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return Object.assign(service, { url: `http://127.0.0.1:${server.address().port}` });
}

before(prepareSource);
after(() => source.end());

describe('numbers from the service', () => {
  before(() => deploy(STREAMS_CONFIG));

  for (const transport of TRANSPORTS) {
    for (const checkpointMode of ['legacy', 'requests']) {
      test(`a device that another service left waiting catches up (${transport}, ${checkpointMode} mode)`, async (t) => {
        const former = await formerService(t);
        const client = new Client(t, transport, unique('user'));
        const { endpoint } = client;
        client.endpoint = former.url;
        client.applyUpload = (entry) => store(client, entry).then(() => (former.uploaded = true));
        await client.connect({ checkpointMode, connectionMethod: 'http' }).sees(NOTES, ['stale']);
        await write(client, 'before');
        await eventually(async () => {
          assert.ok(former.numbers > 56);
          assert.equal(await client.awaitedCheckpoint(), String(former.numbers));
        });
        await client.db.disconnect();

        client.endpoint = endpoint;
        await client.connect({ checkpointMode }).sees(NOTES, ['BEFORE']);

        await write(client, 'later');
        const counts = await client.record('SELECT count(*) FROM cc_notes');
        await client.sees(NOTES, ['BEFORE', 'LATER']);
        assert.deepEqual(await counts(), [2], 'the local write was rolled back before the server copy arrived');
      });
    }
  }
});

describe('numbers from the source', () => {
  before(() => deploy(CUSTOM_CHECKPOINTS_CONFIG));

  for (const transport of TRANSPORTS) {
    test(`a local write lasts until the backend has applied it and stored its number (${transport})`, async (t) => {
      const client = new Client(t, transport, unique('user'));
      // The backend only queues what it is sent, and works through that when the test says so.
      const queue = [];
      // A write that lands just after the SDK has found nothing to upload makes it ask for a number before the upload
      // as well as after. It waits only for the later one.
      const sent = () =>
        eventually(() => assert.match(queue.map((job) => job.kind).join(), /^(number,)?upload,number$/));
      const work = async () => {
        await sent();
        for (const job of queue.splice(0)) await job.run();
      };
      client.applyUpload = (entry) =>
        queue.push({ kind: 'upload', run: () => entry.opData.body === 'refused' || store(client, entry) });
      let highest = 0;
      client.postCheckpointRequest = async (clientId, number) => {
        const record = `INSERT INTO cc_checkpoints VALUES ($1, $2, $3)
                        ON CONFLICT (user_id, client_id) DO UPDATE SET checkpoint = $3`;
        const run = () => sql(record, client.user, clientId, number);
        if (highest === 0) await run();
        else if (Number(number) > highest) queue.push({ kind: 'number', run });
        highest = Math.max(highest, Number(number));
        return String(highest);
      };
      await client.connect({ checkpointMode: 'requests' }).synced();

      await write(client, 'accepted');
      const counts = await client.record(`SELECT count(*) FROM cc_notes WHERE lower(body) = 'accepted'`);
      await sent();
      await sql(`INSERT INTO cc_notes VALUES ($1, $2, 'meanwhile')`, unique('note'), client.user);
      await client.sees('SELECT count(*) FROM ps_oplog', [1]);
      assert.deepEqual(await client.values(NOTES), ['accepted']);
      await work();
      await client.sees(NOTES, ['ACCEPTED', 'meanwhile']);
      assert.deepEqual(await counts(), [1], 'the local write was rolled back before the server copy arrived');

      await write(client, 'refused');
      await work();
      await client.sees(NOTES, ['ACCEPTED', 'meanwhile']);
    });
  }
});
