// The frame: signing in, navigation, and the status that every page shares.
import { get, post, session } from './api.js';
import { ClientsPage } from './clients.js';
import { InspectPage } from './inspect.js';
import { Badge, Failure } from './parts.js';
import { usePoll } from './requests.js';
import { RulesPage } from './rules.js';
import { SignIn } from './sign-in.js';
import { StatusPage, healthOf } from './status.js';
import { ThemeButton } from './theme.js';
import { html, render, useEffect, useState } from './view.js';

const PAGES = {
  status: ['Status', StatusPage],
  rules: ['Rules', RulesPage],
  inspect: ['Inspect', InspectPage],
  clients: ['Clients', ClientsPage],
};

/** A link may carry the token in its fragment, which browsers never send. It must not stay in the address bar. */
function readAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) {
    session.open(token);
    history.replaceState(null, '', '#status');
  }
  const page = location.hash.slice(1);
  return { token: session.token(), page: Object.hasOwn(PAGES, page) ? page : 'status' };
}

function App() {
  const [{ token, page }, setAddress] = useState(readAddress);
  const [refusal, setRefusal] = useState('');
  const refresh = () => setAddress(readAddress());
  useEffect(() => {
    addEventListener('hashchange', refresh);
    addEventListener('signout', (event) => {
      setRefusal(event.detail);
      refresh();
    });
  }, []);
  return token ? html`<${Console} page=${page} />` : html`<${SignIn} refusal=${refusal} onSignIn=${refresh} />`;
}

function Console({ page }) {
  const { data: status, error } = usePoll(() => get('admin/v1/status'), 1000);
  // Diagnostics question the source, so they are asked for seldom.
  const { data: diagnostics } = usePoll(
    () => post('admin/v1/diagnostics'),
    10_000,
    [status?.active_version, status?.latest_version, status?.healthy],
    Boolean(status) && (page === 'status' || page === 'inspect'),
  );
  useEffect(() => {
    document.title = `${PAGES[page][0]} · Sluice`;
  }, [page]);
  const [tone, health] = error ? ['fail', 'No answer'] : status ? healthOf(status, diagnostics) : ['note', 'Connecting'];

  // Pages stay mounted, so that drafts, answers and charts outlive a look at another.
  return html`
    <header class="top">
      <span class="brand"><img src="console/icon.svg" alt="" />Sluice</span>
      <nav aria-label="Pages">
        ${Object.entries(PAGES).map(
          ([id, [name]]) => html`<a href="#${id}" aria-current=${id === page ? 'page' : undefined}>${name}</a>`,
        )}
      </nav>
      <span role="status"><${Badge} tone=${tone}>${health}<//></span>
      <${ThemeButton} />
      <button class="quiet" onClick=${() => session.close()}>Sign out</button>
    </header>
    <main>
      <${Failure} error=${error} />
      ${status &&
      Object.entries(PAGES).map(
        ([id, [, Page]]) => html`
          <div class="page" key=${id} hidden=${id !== page}>
            <${Page} shown=${id === page} status=${status} diagnostics=${diagnostics} />
          </div>
        `,
      )}
    </main>
  `;
}

render(html`<${App} />`, document.body.appendChild(document.createElement('div')));
