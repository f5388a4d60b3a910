// Light or dark: the system's choice until the user makes one.
import { html } from './view.js';

const CHOICE = 'sluice.theme';
const apply = () => (document.documentElement.style.colorScheme = localStorage.getItem(CHOICE) ?? '');
const current = () => localStorage.getItem(CHOICE) ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');

apply();

export function ThemeButton() {
  function flip() {
    localStorage.setItem(CHOICE, current() === 'dark' ? 'light' : 'dark');
    apply();
  }
  return html`
    <button class="quiet" aria-label="Switch between light and dark" title="Light or dark" onClick=${flip}>
      <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1.5a6.5 6.5 0 010 13z" fill="currentColor" />
      </svg>
    </button>
  `;
}
