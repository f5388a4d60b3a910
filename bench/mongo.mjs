// A throw-away MongoDB replica set of one member, on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const OP_MSG = 2013;

const int32s = (...numbers) => Buffer.from(Int32Array.from(numbers).buffer);

/** As much of BSON as the commands below need, which spares the benchmark any package. */
function bson(document) {
  const fields = Object.entries(document).flatMap(([name, value]) => {
    const head = (type) => Buffer.from(`${String.fromCharCode(type)}${name}\0`);
    if (typeof value === 'number') return [head(16), int32s(value)];
    if (typeof value === 'string') return [head(2), int32s(value.length + 1), Buffer.from(`${value}\0`)];
    return [head(Array.isArray(value) ? 4 : 3), bson(value)];
  });
  const body = Buffer.concat([...fields, Buffer.of(0)]);
  return Buffer.concat([int32s(body.length + 4), body]);
}

export class Mongo {
  type = 'mongodb';

  static async start(dir, port) {
    const mongo = new Mongo(dir, port);
    await once(mongo.process, 'spawn');
    const members = [{ _id: 0, host: `127.0.0.1:${port}` }];
    while (!(await mongo.#send('admin', { hello: 1 }).catch(() => null))?.includes('isWritablePrimary\0\x01')) {
      if (mongo.process.exitCode !== null) throw new Error(`mongod exited; see ${join(dir, 'server.log')}`);
      await mongo.#send('admin', { replSetInitiate: { _id: 'bench', members } }).catch(() => null);
      await sleep(200);
    }
    return mongo;
  }

  constructor(dir, port) {
    this.port = port;
    this.uri = `mongodb://127.0.0.1:${port}/bench?replicaSet=bench`;
    mkdirSync(dir);
    const options = `--replSet bench --bind_ip 127.0.0.1 --port ${port} --nounixsocket --wiredTigerCacheSizeGB 1`;
    const paths = ['--dbpath', dir, '--logpath', join(dir, 'server.log')];
    this.process = spawn(process.env.MONGOD ?? 'mongod', [...paths, ...options.split(' ')], { stdio: 'ignore' });
  }

  /** Collections and indexes on disk, without the oplog. */
  async storedBytes() {
    await this.#send('admin', { fsync: 1 });
    const stats = await this.#send('bench', { dbStats: 1 });
    const field = stats.indexOf('totalSize\0');
    const value = field + 'totalSize\0'.length;
    const isDouble = stats[field - 1] === 1;
    return isDouble ? stats.readDoubleLE(value) : Number(stats.readBigInt64LE(value));
  }

  async stop() {
    if (this.process.kill('SIGKILL')) await once(this.process, 'exit');
  }

  /** Runs a command and returns the bytes of its reply. */
  async #send(database, command) {
    const body = Buffer.concat([Buffer.alloc(5), bson({ ...command, $db: database })]);
    const socket = connect(this.port, '127.0.0.1');
    socket.write(Buffer.concat([int32s(16 + body.length, 1, 0, OP_MSG), body]));
    let reply = Buffer.alloc(0);
    for await (const part of socket) {
      reply = Buffer.concat([reply, part]);
      if (reply.length >= 4 && reply.length >= reply.readInt32LE()) break;
    }
    return reply;
  }
}
