// The answer to an inspection.
import { NONE, bytes, count, number } from './format.js';
import { Badge, Card, Empty, Line, Mark, Notice, Prose, Table } from './parts.js';
import { html } from './view.js';

const SIZE_COLUMNS = [
  ['Rows', ({ totals }) => number(totals.rows), 'number'],
  ['Operations', ({ totals }) => number(totals.operations), 'number'],
  ['Size', ({ totals }) => bytes(totals.bytes), 'number'],
];

const STREAM_COLUMNS = [
  ['Stream', (stream) => html`<span class="name">${stream.name}</span> ${!stream.subscribed && html`<${Badge}>Not subscribed<//>`}`],
  ['Buckets', ({ totals }) => number(totals.buckets), 'number'],
  ...SIZE_COLUMNS,
];

const BUCKET_COLUMNS = [['Bucket', (bucket) => bucket.name, 'name'], ['Priority', (bucket) => bucket.priority, 'number'], ...SIZE_COLUMNS];

export function Inspection({ inspection: { version, totals, streams, buckets, tables = {}, row } }) {
  const size = totals.rows == null ? count(totals.operations, 'operation') : count(totals.rows, 'row');
  const byTable = Object.entries(tables).map(([table, rows]) => `${table} ${number(rows)}`);
  return html`
    ${row && html`<${Verdict} row=${row} />`}
    <${Card} title="Streams" aside="${size} · ${bytes(totals.bytes)} · version ${version}">
      ${streams.flatMap(({ name, errors }) => errors.map((error) => html`<${Notice} tone="fail" text="${name}: ${error}" />`))}
      <${Table} label="Streams" columns=${STREAM_COLUMNS} rows=${streams} />
      ${byTable.length > 0 && html`<p class="muted footnote">Rows by table: ${byTable.join(' · ')}</p>`}
      ${totals.rows == null && html`<p class="muted footnote">${NONE} marks what is too large to count by rows.</p>`}
    <//>
    <${Card} title="Buckets" aside=${buckets.length < totals.buckets && `The ${buckets.length} largest of ${number(totals.buckets)}`}>
      ${buckets.length > 0
        ? html`<${Table} label="Buckets" columns=${BUCKET_COLUMNS} rows=${buckets} />`
        : html`<${Empty} title="This user has no buckets">Add the table and key of a row that they should get, to see why.<//>`}
    <//>
  `;
}

const Verdict = ({ row }) => html`
  <section class="card stack verdict">
    <p class="notice line ${row.synced ? 'pass' : 'fail'}" role="status">
      <${Mark} tone=${row.synced ? 'pass' : 'fail'} /><span><${Prose} text=${row.summary} /></span>
    </p>
    ${row.findings.map(
      ({ subject, steps }) => html`
        <div>
          <h3><${Prose} text=${subject} /></h3>
          <ul>${steps.map((step) => html`<${Line} tone=${step.outcome} text=${step.text} />`)}</ul>
        </div>
      `,
    )}
    ${row.columns.length > 0 &&
    html`
      <details>
        <summary>The row in the source</summary>
        <dl>${row.columns.map(({ name, value }) => html`<dt>${name}</dt><dd class="name">${value ?? html`<em class="muted">NULL</em>`}</dd>`)}</dl>
      </details>
    `}
  </section>
`;
