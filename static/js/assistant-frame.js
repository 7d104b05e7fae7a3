// The conversation inside the help popup.
import './forms.js';
import './composer.js';
import './transcript.js';
import { on } from './page.js';

const page = /** @type {HTMLInputElement} */ (document.querySelector('[name=page]'));
// The address behind can change without a load: a new thread gets its own with its first message.
on('submit', '#composer', () => {
  if (frameElement) page.value = parent.location.pathname + parent.location.search;
});

addEventListener('keydown', (e) => e.key === 'Escape' && !e.isComposing && frameElement?.closest('dialog')?.close());
