// Patches the inside of an answer. That is plain markup with no state to keep, and changes twenty times a second, so
// it is worth sparing it the general morph, which takes several times as long.

/**
 * Makes one node equal to another, touching only what differs. Growing text is extended, not replaced.
 * @param {ChildNode} node
 * @param {ChildNode} wanted may lose its children
 */
export function conform(node, wanted) {
  if (node instanceof Text && wanted instanceof Text) {
    if (!wanted.data.startsWith(node.data)) node.data = wanted.data;
    else if (wanted.length > node.length) node.appendData(wanted.data.slice(node.length));
  } else if (node instanceof Element && wanted instanceof Element && node.tagName === wanted.tagName) {
    if (node.isEqualNode(wanted)) return;
    copyAttributes(wanted, node);
    const children = [...wanted.childNodes];
    while (node.childNodes.length > children.length) node.lastChild?.remove();
    for (const [i, child] of children.entries()) {
      if (i < node.childNodes.length) conform(node.childNodes[i], child);
      else node.append(child);
    }
  } else {
    node.replaceWith(wanted);
  }
}

/**
 * Whether a section is open is the reader's business.
 * @param {Element} from
 * @param {Element} to
 */
export function copyAttributes(from, to) {
  for (const name of new Set([...to.getAttributeNames(), ...from.getAttributeNames()])) {
    const value = from.getAttribute(name);
    if (name === 'open' || value === to.getAttribute(name)) continue;
    if (value === null) to.removeAttribute(name);
    else to.setAttribute(name, value);
  }
}
