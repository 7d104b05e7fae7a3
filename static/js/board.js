// Editing the board in place. Loaded once a page has one.
import { request } from './bridge.js';
import { on, toast } from './page.js';

// This goes round the form's own submit, which would block a click on its buttons meanwhile.
on('change', '#board textarea', async (el) => {
  const form = /** @type {HTMLFormElement} */ (/** @type {HTMLTextAreaElement} */ (el).form);
  const { error } = await request(form.getAttribute('action') ?? '', { fields: new FormData(form) });
  if (error) toast(error);
});

on('keydown', '#board textarea', (el, e) => {
  if (e.key !== 'Enter' || e.shiftKey || e.isComposing || e.keyCode === 229) return;
  e.preventDefault();
  el.blur();
});

const times = document.getElementsByClassName('local');
const format = new Intl.DateTimeFormat([], { day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' });

function showLocalTimes() {
  for (const el of [...times]) {
    el.textContent = format.format(Date.parse(/** @type {HTMLTimeElement} */ (el).dateTime));
    el.classList.remove('local');
  }
}

document.addEventListener('patched', showLocalTimes);
showLocalTimes();
