// What the single-key shortcuts do, and their help sheet.
import { openDialog } from './forms.js';
import { mac } from './keys.js';
import { on, toast } from './page.js';

const sheet = Object.assign(document.createElement('link'), { rel: 'stylesheet', href: new URL('../css/search.css', import.meta.url).href });
/** Settles when the styles of the palette and the help sheet apply, or have failed to load. */
export const styled = new Promise((resume) => {
  sheet.onload = resume;
  sheet.onerror = resume;
  document.head.append(sheet);
});

/** @param {string} selector */
const last = (selector) => /** @type {HTMLElement | undefined} */ ([...document.querySelectorAll(selector)].at(-1));

/** @param {number} step through the side panel's list */
function move(step) {
  const links = /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll('#threads > a[id^="t-"]')]);
  const next = links[links.findIndex((link) => link.ariaCurrent) + step];
  if (next) location.assign(`${next.href}#scroll`);
}

function copyAnswer() {
  const link = last('#messages > .assistant > footer a.copy');
  if (!link) return toast('There is no finished answer to copy.');
  link.click();
}

/** @type {Record<string, () => void>} */
const actions = {
  n: () => last('#side > a[href^="/new"]')?.click(),
  j: () => move(1),
  k: () => move(-1),
  s: () => (last('.work[open] > summary') ?? last('#messages .work > summary'))?.click(),
  c: copyAnswer,
  '?': () => styled.then(() => openDialog('/shortcuts')),
};

/** @param {string} key */
export const run = (key) => actions[key]();

document.addEventListener('patched', () => {
  const choice = /** @type {HTMLInputElement | null} */ (document.getElementById('single-keys'));
  if (choice) choice.checked = !document.cookie.includes('single_keys=off');
  const command = document.getElementById('command-key');
  if (command && mac) command.textContent = '⌘';
});

on('change', '#single-keys', (choice) => {
  const state = /** @type {HTMLInputElement} */ (choice).checked ? 'on' : 'off';
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `single_keys=${state}; path=/; max-age=31536000; samesite=lax`;
});
