// Every signed-in page.
import './forms.js';
import './keys.js';
import './stream.js';
import { on } from './page.js';

on('click', '#help-button', (_, event) => {
  if (event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  import('./assistant.js').then((module) => module.toggle());
});
if (document.getElementById('help') && sessionStorage.getItem('help')) import('./assistant.js').then((module) => module.restore());

// The thread list is grouped by the reader's days, which may not be the server's.
// biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
document.cookie = `utc_offset=${-new Date().getTimezoneOffset()}; path=/; max-age=31536000; samesite=lax`;

document.addEventListener('patched', () => {
  const title = `${document.querySelector('h1')?.textContent} · Respool`;
  if (document.title !== title) document.title = title;
});

// The service worker asks which thread is shown.
if (navigator.serviceWorker) navigator.serviceWorker.onmessage = ({ ports }) => ports[0]?.postMessage(location.pathname);
