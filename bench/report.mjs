#!/usr/bin/env node
// Prints the table of docs/performance.md and draws its chart. Measures first, unless given a file of figures.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const read = (file) => JSON.parse(readFileSync(file, 'utf8'));

const file = process.argv[2] ?? beside('sluice.json');
if (!process.argv[2]) {
  const options = ['--service', 'bin/sluice start -c {config}', '--runs', '3', '--json', file];
  execFileSync(process.execPath, [beside('run.mjs'), ...options], { cwd: beside('..'), stdio: ['ignore', 2, 2] });
}
const sluice = read(file);
const peer = read(beside('powersync.json'));

/** Each figure with its target and its limit: another figure of the same run, or a number from README.md. */
const ROWS = [
  ['snapshot: rows/s', 110_000, 'snapshot: limit: COPY rows/s'],
  ['snapshot: stored MB', 115],
  ['selective: source rows/s', 450_000, 'selective: limit: COPY source rows/s'],
  ['filtered: source rows/s', 450_000, 'filtered: limit: COPY source rows/s'],
  ['changes: rows/s in 1,000-row transactions', 42_000, 160_000],
  ['changes: one-row transactions/s', 17_000, 31_000],
  ['changes: write to client p50 ms', 4],
  ['changes: write to client p99 ms', 8],
  ['download: ops/s, 1 at once', 385_000, 800_000],
  ['download: ops/s, 10 at once', 520_000, 800_000],
  ['clients: first syncs/s', 750],
  ['clients: write to one p50 ms', 5],
  ['clients: write to all p50 ms', 85],
  ['buckets: first sync ms', 115],
  ['buckets: write to client p50 ms', 5],
  ['redeploy: add a small stream s', 0.4],
  ['restart: SIGKILL to fresh data s', 6]
];
const MEMORY_ROWS = Object.keys(peer).filter((figure) => figure.endsWith('peak MB')).map((figure) => [figure, peer[figure]]);

/** How many times better than `other` Sluice's figure is. */
const gain = (figure, other) => (figure.includes('/s') ? sluice[figure] / other : other / sluice[figure]);
const number = (value) => value?.toLocaleString('en') ?? '';

console.log('| Scenario | Figure | Sluice | PowerSync | Target | Limit |\n|---|---|--:|--:|--:|--:|');
for (const [figure, target, limit] of [...ROWS, ...MEMORY_ROWS]) {
  const [scenario, name] = figure.split(': ');
  const verdict = gain(figure, target) >= 1 ? '' : ', not met';
  const cells = [number(sluice[figure]), number(peer[figure]) || 'refused', number(target) + verdict, number(sluice[limit] ?? limit)];
  console.log(`| \`${scenario}\` | ${name} | ${cells.join(' | ')} |`);
}

const LEFT = 290;
const DECADE = 150;
const LINE = 24;
const bars = ROWS.map(([figure]) => figure).filter((figure) => peer[figure]);
const height = LINE * (bars.length + 3);
const x = (factor) => Math.round(LEFT + DECADE * Math.max(0, Math.log10(factor)));
const axis = [1, 10, 100, 1000].map(
  (factor) => `<path d="M${x(factor)} ${1.5 * LINE}V${height - LINE}" stroke="#ccc"/>
<text x="${x(factor)}" y="${height - 8}" text-anchor="middle">${factor}×</text>`
);
const drawn = bars.map((figure, i) => {
  const factor = gain(figure, peer[figure]);
  const y = LINE * (i + 2);
  return `<text x="${LEFT - 8}" y="${y + 8}" text-anchor="end">${figure}</text>
<rect x="${LEFT}" y="${y - 4}" width="${x(factor) - LEFT}" height="16" fill="#1f6feb"/>
<text x="${x(factor) + 6}" y="${y + 8}">${Number(factor.toPrecision(2))}×</text>`;
});
writeFileSync(
  beside('../docs/performance.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${x(1000) + 40}" height="${height}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="#fff"/>
<text x="${LEFT}" y="${LINE}" font-weight="bold">Times better than PowerSync, on a logarithmic scale</text>
${[...axis, ...drawn].join('\n')}
</svg>
`
);
