// The command palette: a combobox whose options are commands, filtered here, and search results from the server.
import { request } from './bridge.js';
import { openDialog } from './forms.js';
import { byId, on } from './page.js';
import { styled } from './shortcuts.js';

/** How long typing has to pause before the server is asked, in milliseconds. */
const PAUSE = 70;

const dialog = /** @type {HTMLDialogElement} */ (byId('dialog'));
const field = () => /** @type {HTMLInputElement | null} */ (dialog.querySelector('.palette input'));
const all = (/** @type {string} */ selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
const options = () => all('.palette [role=option]:not([hidden])');
const selected = () => options().find((option) => option.ariaSelected === 'true');
const fold = (/** @type {string} */ text) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/** @type {WeakMap<Element, HTMLElement>} the control on the page that an option stands for */
const controls = new WeakMap();
let search = new AbortController();
/** @type {Promise<void> | undefined} set while results are on their way */
let searching;

/**
 * Opens the palette, or closes it if it is open.
 * @param {string[]} early keys that were pressed while it loaded; the list grows until it is open
 */
export async function open(early) {
  if (dialog.open) return field() && dialog.close(); // another dialog may hold unsaved text
  await styled;
  const workspace = new URL(/** @type {HTMLAnchorElement} */ (byId('search-link')).href).search;
  await openDialog(`/palette${workspace}`);
  const input = field();
  if (!input) return;
  addThreadCommands();
  fit();
  for (const key of early) {
    if (key !== 'Enter') input.value = key === 'Backspace' ? input.value.slice(0, -1) : input.value + key;
  }
  update(input.value);
  if (early.at(-1) === 'Enter') choose();
}

// They are read from the page, so the palette offers whatever the thread's header and menu do.
function addThreadCommands() {
  const found = [...all('#choose'), ...all('#head > a[title], #thread-menu .item')];
  for (const [name, control] of new Map(found.map((el) => [el.title || (el.textContent ?? '').trim(), el]))) {
    const option = Object.assign(document.createElement('div'), { className: control.matches('.danger') ? 'item danger' : 'item', role: 'option' });
    const icon = /** @type {Element | undefined} */ (control.querySelector('.icon')?.cloneNode(true));
    if (control.id === 'choose') icon?.firstElementChild?.setAttribute('href', '#i-swap');
    option.append(icon ?? '', name);
    controls.set(option, control);
    byId('palette-thread').append(option);
  }
}

/** @param {string} typed */
function update(typed) {
  const words = fold(typed).match(/[^\s:]+/g) ?? [];
  const text = typed.trim();
  for (const option of all('#palette-recent .item')) option.hidden = text !== '';
  for (const option of all('#palette-commands .item, #palette-thread .item')) {
    const name = fold((option.querySelector('.clip') ?? option).textContent ?? '').split(/[\s:]+/);
    const matches = words.length > 0 && words.every((word) => name.some((part) => part.startsWith(word)));
    option.hidden = text ? !matches : option.matches('.more');
  }
  search.abort();
  search = new AbortController();
  if (!text) byId('palette-results').replaceChildren();
  searching = text ? find(text, search.signal) : undefined;
  select(options()[0]);
  if (!text) report();
}

/**
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function find(text, signal) {
  await new Promise((resume) => setTimeout(resume, PAUSE));
  if (signal.aborted) return;
  const { error } = await request(`/palette/results?${new URLSearchParams({ q: text.slice(0, 1000) })}`, { signal });
  if (signal.aborted || !field()) return;
  if (error) byId('palette-results').replaceChildren();
  searching = undefined;
  select(selected() ?? options()[0]);
  report(error);
}

/** @param {string} [error] */
function report(error) {
  const [status] = all('.palette [role=status]');
  const count = options().length;
  status.textContent = error ?? (count ? `${count} to choose from` : 'No command, thread or message matches.');
  status.classList.toggle('shown', Boolean(error) || !count);
}

/** @param {HTMLElement | undefined} option */
function select(option, scroll = true) {
  all('.palette [role=option]').forEach((each, i) => {
    each.id = `palette-option-${i}`;
    each.ariaSelected = String(each === option);
  });
  field()?.setAttribute('aria-expanded', String(Boolean(option)));
  if (option) field()?.setAttribute('aria-activedescendant', option.id);
  else field()?.removeAttribute('aria-activedescendant');
  if (scroll) option?.scrollIntoView({ block: 'nearest' });
}

// Enter never opens a result of what was typed before.
async function choose() {
  const { signal } = search;
  if (!selected() || selected()?.closest('#palette-results')) await searching;
  if (!signal.aborted) selected()?.click();
}

function fit() {
  all('.palette')[0]?.style.setProperty('--room', `${visualViewport?.height ?? innerHeight}px`);
}

visualViewport?.addEventListener('resize', fit);
dialog.addEventListener('close', () => dialog.open || search.abort());
on('input', '.palette input', (input) => update(/** @type {HTMLInputElement} */ (input).value));
on('submit', '.palette form', (_, event) => {
  event.preventDefault();
  choose();
});
on('keydown', '.palette input', (_, event) => {
  // Safari ends a composition before its Enter arrives, which then only has the key code 229.
  if (event.key === 'Enter' && event.keyCode === 229) event.preventDefault();
  if (event.isComposing || !['ArrowDown', 'ArrowUp'].includes(event.key)) return;
  event.preventDefault();
  const list = options();
  const at = list.indexOf(selected() ?? list[0]);
  select(list.at((at + (event.key === 'ArrowDown' ? 1 : -1)) % list.length));
});
on('mousemove', '.palette [role=option]', (option) => option === selected() || select(option, false));
on('mousedown', '#palette-list', (_, event) => event.preventDefault()); // the focus stays in the field
on('click', '.palette [role=option]', (option, event) => {
  if (event.metaKey || event.ctrlKey) return;
  dialog.close();
  controls.get(option)?.click();
});
