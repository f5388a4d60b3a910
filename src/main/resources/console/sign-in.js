import { session } from './api.js';
import { Field, Notice } from './parts.js';
import { html } from './view.js';

export function SignIn({ refusal, onSignIn }) {
  function submit(event) {
    event.preventDefault();
    session.open(event.target.elements.token.value.trim());
    onSignIn();
  }
  return html`
    <main class="sign-in">
      <form class="card stack" onSubmit=${submit}>
        <h1 class="brand"><img src="console/icon.svg" alt="" />Sluice</h1>
        ${refusal && html`<${Notice} tone="fail" text=${refusal} />`}
        <${Field} label="Admin token">
          <input name="token" type="password" required pattern="\\s*[!-~]+\\s*" autofocus autocomplete="off" />
        <//>
        <button class="primary">Sign in</button>
        <p class="muted">
          Use one of <code>api.tokens</code> from the service file. It is forgotten when this tab closes.
        </p>
      </form>
    </main>
  `;
}
