// Editing the board in place. Loaded once a page has one.
import { request } from './bridge.js';
import { on, toast } from './page.js';

/**
 * Text that is typed and not saved, by the selector of its field. A patch redraws a whole form, so it is put back after each.
 * @type {Map<string, string>}
 */
const drafts = new Map();
/** @type {{selector: string, start: number, end: number} | undefined} */
let caret;
let patching = false;

/** @param {Element} el */
const selectorOf = (el) => `#${el.closest('form')?.getAttribute('id')} [aria-label="${el.getAttribute('aria-label')}"]`;
/** @param {string} selector */
const fieldAt = (selector) => /** @type {HTMLTextAreaElement | null} */ (document.querySelector(selector));

on('input', '#board textarea', (el) => drafts.set(selectorOf(el), /** @type {HTMLTextAreaElement} */ (el).value));
// What was typed before this module arrived.
for (const el of document.querySelectorAll('textarea')) {
  if (el.closest('#board') && el.value !== el.defaultValue) drafts.set(selectorOf(el), el.value);
}

// This goes round the form's own submit, which would block a click on its buttons meanwhile.
on('focusout', '#board textarea', async (el) => {
  const { form, value } = /** @type {HTMLTextAreaElement} */ (el);
  const selector = selectorOf(el);
  if (patching || !form || !drafts.delete(selector)) return;
  const { error } = await request(form.getAttribute('action') ?? '', { fields: new FormData(form) });
  if (!error) return;
  toast(error);
  if (!drafts.has(selector)) drafts.set(selector, value);
  restoreDrafts();
});

function restoreDrafts() {
  for (const [selector, text] of drafts) {
    const field = fieldAt(selector);
    if (!field) drafts.delete(selector);
    else if (field.value !== text) field.value = text;
  }
}

document.addEventListener('patching', () => {
  const el = document.activeElement;
  const typing = el instanceof HTMLTextAreaElement && el.matches('#board textarea');
  caret = typing ? { selector: selectorOf(el), start: el.selectionStart, end: el.selectionEnd } : undefined;
  patching = true;
});

document.addEventListener('patched', () => {
  restoreDrafts();
  const field = caret && fieldAt(caret.selector);
  if (caret && field) {
    if (field !== document.activeElement) field.focus({ preventScroll: true });
    if (field.selectionStart !== caret.start || field.selectionEnd !== caret.end) field.setSelectionRange(caret.start, caret.end);
  }
  patching = false;
});

on('keydown', '#board textarea', (el, e) => {
  if (e.key !== 'Enter' || e.shiftKey || e.isComposing || e.keyCode === 229) return;
  e.preventDefault();
  el.blur();
});

const times = document.getElementsByClassName('local');
// The form in which the server writes times on the other pages.
const format = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });

function showLocalTimes() {
  for (const el of [...times]) {
    el.textContent = format.format(Date.parse(/** @type {HTMLTimeElement} */ (el).dateTime));
    el.classList.remove('local');
  }
}

document.addEventListener('patched', showLocalTimes);
showLocalTimes();
