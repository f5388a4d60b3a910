// What is open, and how far behind.
import { get } from './api.js';
import { NONE, age, count, duration, number } from './format.js';
import { Badge, Card, Empty, Failure, Table } from './parts.js';
import { usePoll } from './requests.js';
import { html, useState } from './view.js';

const POLL_MS = 2000;
const SLOW_SECONDS = 5;

const Behind = ({ seconds }) =>
  seconds > 0
    ? html`<${Badge} tone=${seconds < SLOW_SECONDS ? 'note' : 'warn'}>${duration(seconds)} behind<//>`
    : html`<${Badge} tone="pass">Up to date<//>`;

const CONNECTION_COLUMNS = [
  ['User', (connection) => connection.user_id, 'name'],
  ['Client', (connection) => connection.client_id ?? NONE, 'name'],
  ['Buckets', (connection) => number(connection.buckets), 'number'],
  ['Open for', (connection) => age(connection.opened_at), 'number'],
  ['State', (connection) => html`<${Behind} seconds=${connection.behind_seconds} />`],
];

export const ClientsPage = ({ shown }) => html`
  <div class="heading"><h1>Clients</h1><p>What is open, and how far behind it is.</p></div>
  <${Connections} shown=${shown} />
`;

function Connections({ shown }) {
  const [user, setUser] = useState('');
  const { data, error } = usePoll(() => get(`admin/v1/connections?user_id=${encodeURIComponent(user)}`), POLL_MS, [user], shown);
  const search = html`<input type="search" aria-label="Find a user" placeholder="Find a user" onInput=${(event) => setUser(event.target.value)} />`;
  return html`
    <${Card} title=${data ? count(data.total, 'connection') : 'Connections'} aside=${search}>
      <${Failure} error=${error} />
      ${data?.total > 0 && html`<${Table} label="Connections" columns=${CONNECTION_COLUMNS} rows=${data.connections} />`}
      ${data?.total > data?.connections.length && html`<p class="muted footnote">These are the ${data.connections.length} furthest behind.</p>`}
      ${data?.total === 0 &&
      html`<${Empty} title=${user ? 'No such user is connected' : 'No client is connected'}>Each process lists its own streams, as soon as they open.<//>`}
    <//>
  `;
}
