// Small things that the other modules share.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Handles an event on every element that matches, also those patched in later.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(el: HTMLElement, event: DocumentEventMap[K]) => void} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(
    type,
    (event) => {
      const el = event.target instanceof Element && event.target.closest(selector);
      if (el) handle(/** @type {HTMLElement} */ (el), event);
    },
    true,
  );
}

/** A random id. crypto.randomUUID does not exist over plain HTTP. */
export const randomId = () => Array.from(crypto.getRandomValues(new Uint32Array(3)), (n) => n.toString(36)).join('');

let toastTimer = 0;

/** @param {string} text shown for a few seconds, and read out */
export function toast(text) {
  byId('toast').textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId('toast').replaceChildren(), 6000);
}
