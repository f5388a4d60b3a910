// Ask what a user gets, and why a row is or is not among it.
import { post } from './api.js';
import { Inspection } from './inspection.js';
import { Empty, Failure, Field } from './parts.js';
import { useCall } from './requests.js';
import { html } from './view.js';

/** Passes a field's JSON on as typed, since parsing would round large numbers. */
function typedJson(label, text, ifBlank) {
  try {
    JSON.parse(text.trim() || ifBlank);
  } catch (error) {
    throw new Error(`${label} is not valid JSON. ${error.message}`);
  }
  return text.trim() || ifBlank;
}

async function inspect(form) {
  const { user, claims, parameters, subscriptions, table, key } = Object.fromEntries(new FormData(form));
  if (!table.trim() !== !key) {
    throw new Error('To ask about a row, give both its table and its key.');
  }
  return post(
    'admin/v1/inspect',
    `{"user_id": ${JSON.stringify(user || null)},
      "claims": ${typedJson('Claims', claims, '{}')},
      "parameters": ${typedJson('Connection parameters', parameters, '{}')},
      "streams": {"subscriptions": ${typedJson('Subscriptions', subscriptions, '[]')}},
      "table": ${JSON.stringify(table.trim() || null)}, "key": ${JSON.stringify(key || null)}}`,
  );
}

export function InspectPage({ status, diagnostics }) {
  const [answer, run] = useCall();
  const tables = new Set(diagnostics?.active_sync_rules?.connections[0].tables.map((table) => `${table.schema}.${table.name}`));
  function submit(event) {
    event.preventDefault();
    run(() => inspect(event.target));
  }
  return html`
    <div class="heading"><h1>Inspect</h1><p>Why is this row on that device, or not? The live rules answer, on the real row.</p></div>
    <div class="columns form-first">
      <form class="card stack" autocomplete="off" onSubmit=${submit}>
        <${Field} label="User id"><input name="user" placeholder="The token's sub" /><//>
        <details>
          <summary>Claims, parameters, subscriptions</summary>
          <div class="stack">
            <${Field} label="Claims"><textarea name="claims" rows="2" placeholder='{"org_id": 7}' /><//>
            <${Field} label="Connection parameters"><textarea name="parameters" rows="2" placeholder='{"region": "eu"}' /><//>
            <${Field} label="Subscriptions">
              <textarea name="subscriptions" rows="3" placeholder='[{"stream": "list", "parameters": {"id": 1}}]' />
            <//>
          </div>
        </details>
        <${Field} label="Table" hint="optional"><input name="table" list="tables" /><//>
        <datalist id="tables">${[...tables].map((name) => html`<option value=${name} />`)}</datalist>
        <${Field} label="Key" hint="JSON for several columns"><input name="key" /><//>
        <button class="primary" aria-busy=${answer.busy}>Inspect</button>
      </form>
      <div class="stack">
        <${Failure} error=${answer.error} />
        ${answer.data && html`<${Inspection} inspection=${answer.data} />`}
        ${!answer.data &&
        html`
          <div class="card">
            ${status.active_version
              ? html`<${Empty} title="See what a user gets">Enter a user's id for their streams and buckets. Add a table and a key to follow one row through the rules.<//>`
              : html`<${Empty} title="No sync config is live yet"><a href="#rules">Deploy one</a>, and then see here what each user gets.<//>`}
          </div>
        `}
      </div>
    </div>
  `;
}
