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

/**
 * A live region that is emptied again, so that nobody comes across its text later.
 * @param {string} id
 * @returns {(text: string) => void}
 */
function region(id) {
  let timer = 0;
  return (text) => {
    byId(id).textContent = text;
    clearTimeout(timer);
    timer = setTimeout(() => byId(id).replaceChildren(), 6000);
  };
}

/** Shows text for a few seconds, and reads it out. */
export const toast = region('toast');
/** Only reads text out. */
export const announce = region('announce');
