// Electric's shape API: what a shape costs among few others and among many.
import { appendFileSync } from 'node:fs';
import { Agent, get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTasks, percentile, prepare, timed } from './steps.mjs';

const SECRET = 'a-benchmark-shape-secret';
const SAMPLES = 200;
const agent = new Agent({ keepAlive: true });

class ShapeClient {
  rows = 0;

  constructor(service, where) {
    this.url = `${service.url}/v1/shape?`;
    this.query = { table: 'tasks', where, secret: SECRET, offset: '-1' };
  }

  /** One page. It resolves to the page's text. */
  async next(live = false) {
    const response = await new Promise((resolve, reject) =>
      get(this.url + new URLSearchParams({ ...this.query, live }), { agent }, resolve).on('error', reject)
    );
    const body = await text(response);
    if (response.statusCode === 503) return this.next(live);
    if (response.statusCode !== 200) throw new Error(`a shape answered ${response.statusCode}: ${body}`);
    Object.assign(this.query, { handle: response.headers['electric-handle'], offset: response.headers['electric-offset'] });
    this.isUpToDate = 'electric-up-to-date' in response.headers;
    this.rows += body.split('"operation":').length - 1;
    return body;
  }

  async sync(expectedRows) {
    do await this.next();
    while (!this.isUpToDate);
    if (this.rows !== expectedRows) throw new Error(`a shape held ${this.rows} rows, not ${expectedRows}`);
    return this;
  }

  async until(marker) {
    while (!(await this.next(true)).includes(marker));
  }
}

async function shapes({ source, service, scale, report }) {
  const many = 20_000 * scale;
  const rows = 100_000 * scale;
  prepare(source, createTasks('tasks', rows, 1000));
  appendFileSync(join(service.options.dir, 'service.yaml'), `shapes: { secret: ${SECRET}, max: ${2 * many} }\n`);
  await service.start();

  // Ten listed values, two of which have a row, and a test that no index serves.
  let made = 0;
  const create = () => {
    const first = 2 * made++;
    const list = Array.from({ length: 10 }, (_, i) => first + (i % 2) + rows * (i >> 1));
    return new ShapeClient(service, `seq IN (${list}) AND lower(title) <> body`).sync(2);
  };
  const followed = await create();
  const touch = (marker) => `UPDATE tasks SET title = '${marker}' WHERE seq = 0`;
  const writer = source.connect();

  async function measure(count) {
    const before = made;
    const [seconds] = await timed(() =>
      Promise.all(Array.from({ length: 100 }, async () => {
        while (made < count - SAMPLES) await create();
      }))
    );
    const at = `at ${count.toLocaleString('en')}`;
    report(`100 clients, up to ${count.toLocaleString('en')}: shapes/s`, (made - before) / seconds);
    const creations = [];
    const writes = [];
    for (let i = 0; i < SAMPLES; i++) creations.push((await timed(create))[0] * 1000);
    for (let i = 0; i < SAMPLES; i++) {
      const marker = `mark-${count}-${i}`;
      const arrival = followed.until(marker);
      await sleep(2);
      writes.push((await timed(() => Promise.all([arrival, writer.run(touch(marker))])))[0] * 1000);
    }
    report(`create ${at} p50 ms`, percentile(creations, 0.5));
    report(`write to client ${at} p50 ms`, percentile(writes, 0.5));
  }

  /** The lease has run out first, so that waiting for it hides nothing. */
  async function restart(label) {
    await service.stop();
    await sleep(3500);
    await writer.run(touch(`mark-${label}`));
    report(`start to fresh data, ${label} s`, (await timed(() => service.start().then(() => followed.until(`mark-${label}`))))[0]);
  }

  await restart('1 shape');
  await measure(1000);
  await measure(many);
  await restart(`${many.toLocaleString('en')} shapes`);

  const whole = new ShapeClient(service, 'true');
  report('whole table, created rows/s', rows / (await timed(() => whole.sync(rows)))[0]);
  report('whole table, again rows/s', rows / (await timed(() => new ShapeClient(service, 'true').sync(rows)))[0]);
  const [seconds] = await timed(async () => {
    for (let from = 0; from < 50_000; from += 1000) {
      await writer.run(`UPDATE tasks SET points = -1 WHERE seq >= ${from} AND seq < ${from + 1000}`);
    }
    while (whole.rows < rows + 50_000) await whole.next(true);
  });
  report('updates past all shapes rows/s', 50_000 / seconds);
  writer.close();
}

export const shapeScenarios = { shapes };
