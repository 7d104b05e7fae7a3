// Copy buttons: of a value, of a block of code, or of what a link leads to.
import { announce, on, toast } from './page.js';

/**
 * @param {HTMLElement} button
 * @param {Promise<string>} pending the text
 */
async function copy(button, pending) {
  try {
    if (navigator.clipboard) {
      // Safari only allows a write that begins during the click, so it is given the promise.
      const blob = pending.then((text) => new Blob([text], { type: 'text/plain' }));
      await navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })]);
    } else {
      // Plain HTTP has no clipboard API.
      const area = Object.assign(document.createElement('textarea'), { value: await pending, className: 'unseen' });
      button.after(area);
      area.select();
      const copied = document.execCommand('copy');
      area.remove();
      button.focus();
      if (!copied) throw Error();
    }
    button.classList.add('copied');
    announce('Copied');
    setTimeout(() => button.classList.remove('copied'), 1500);
  } catch {
    toast('That could not be copied.');
  }
}

on('click', 'button.copy', (button) => {
  const text = button.getAttribute('value') ?? button.closest('.code')?.querySelector('pre')?.textContent;
  copy(button, Promise.resolve(text ?? ''));
});

on('click', 'a.copy', (link, event) => {
  if (event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  const reply = fetch(/** @type {HTMLAnchorElement} */ (link).href);
  copy(
    link,
    reply.then((r) => (r.ok ? r.text() : Promise.reject())),
  );
});
