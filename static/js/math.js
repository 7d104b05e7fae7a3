// Typesets formulas. It is loaded when a page first has one.
//
// The MathML goes into a shadow root and the TeX stays where the server put it. So a patch of the paragraph
// leaves a formula alone, and whatever reads the page's text finds TeX.

const MAX_LENGTH = 4000;
// A few definitions can double a formula many times over, and a column count is a size in itself.
const UNBOUNDED = /\\([gex]?def|(future)?let|(re)?newcommand|providecommand)(?![a-zA-Z])|\\begin\s*\{align(ed)?at\*?\}(?!\s*\{\d\})/;

/** @param {string} path */
const asset = (path) => new URL(path, import.meta.url).href;

/** @param {string} path */
async function sheet(path) {
  const reply = await fetch(asset(path));
  return new CSSStyleSheet().replace(await reply.text());
}

// Temml's only minified build is a classic script, which defines a global.
const script = Object.assign(document.createElement('script'), { src: asset('../vendor/temml.js') });
const loaded = new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
const [sheets] = await Promise.all([Promise.all([sheet('../vendor/temml.css'), sheet('../css/math.css')]), loaded]);

/**
 * The CSP refuses a style attribute, but not the same styles set as properties.
 * @param {TemmlNode} node
 */
function moveStyles(node) {
  if (node.attributes?.style) {
    node.style = { cssText: node.attributes.style, ...node.style };
    delete node.attributes.style;
  }
  node.children?.forEach(moveStyles);
}

/**
 * @param {string} tex
 * @param {boolean} displayMode
 * @returns {Node | undefined} nothing for TeX that is wrong or too much
 */
function mathML(tex, displayMode) {
  if (tex.length > MAX_LENGTH || UNBOUNDED.test(tex)) return;
  try {
    const options = { displayMode, wrap: 'tex', throwOnError: true, trust: false, maxExpand: 1000, maxSize: [10, 100] };
    const tree = window.temml.__renderToMathMLTree(tex, options);
    moveStyles(tree);
    return tree.toNode();
  } catch {}
}

/** @param {Element} el */
const fence = (el) => (el.classList.contains('display') ? '$$' : '$');
const slot = () => document.createElement('slot');

/** @type {Map<Element, string>} what each shadow root shows */
const drawn = new Map();

function typeset() {
  // A morph may have put a formula's element to another use.
  for (const el of drawn.keys()) {
    if (el.isConnected && el.classList.contains('math')) continue;
    el.shadowRoot?.replaceChildren(slot());
    drawn.delete(el);
  }
  for (const el of document.querySelectorAll('span.math')) {
    const tex = el.textContent ?? '';
    const source = fence(el) + tex;
    if (drawn.get(el) === source) continue;
    drawn.set(el, source);
    const root = el.shadowRoot ?? el.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = sheets;
    root.replaceChildren(mathML(tex, fence(el) === '$$') ?? Object.assign(slot(), { className: 'source' }));
  }
}

// The glyphs of a formula mean little in a row, so it is copied as TeX.
document.addEventListener('copy', (event) => {
  const selection = getSelection();
  if (!selection?.rangeCount || document.activeElement?.matches('input, textarea')) return;
  const ends = selection.getComposedRanges?.()[0] ?? selection.getRangeAt(0);
  const range = new Range();
  range.setStart(ends.startContainer, ends.startOffset);
  range.setEnd(ends.endContainer, ends.endOffset);
  const formulas = [...drawn.keys()].filter((el) => range.intersectsNode(el) && el.shadowRoot?.querySelector('math'));
  if (!formulas.length) return;
  for (const el of formulas) {
    if (el.contains(range.startContainer)) range.setStartBefore(el);
    if (el.contains(range.endContainer)) range.setEndAfter(el);
    el.shadowRoot?.replaceChildren(slot());
    el.prepend(fence(el));
    el.append(fence(el));
    drawn.delete(el);
  }
  selection.removeAllRanges();
  selection.addRange(range);
  event.clipboardData?.setData('text/plain', selection.toString());
  const rich = document.createElement('div');
  rich.append(range.cloneContents());
  event.clipboardData?.setData('text/html', rich.innerHTML);
  event.preventDefault();
  for (const el of formulas) {
    el.firstChild?.remove();
    el.lastChild?.remove();
  }
  typeset();
});

document.addEventListener('patched', typeset);
typeset();
