// Changing a text node collapses a selection inside it, so its ends are noted as offsets and put back.

let selecting = false;
// Asking for the selection can force a layout, so it is only done while there is one.
document.addEventListener('selectionchange', () => {
  selecting = getSelection()?.isCollapsed === false;
});
// A drag begins as a caret, which is where its selection will start.
let pressed = false;
for (const type of ['pointerdown', 'pointerup', 'pointercancel']) {
  addEventListener(type, () => (pressed = type === 'pointerdown'), true);
}

/**
 * @param {Element} root
 * @param {() => void} change rewrites the inside of root
 */
export function keepSelection(root, change) {
  const selection = selecting || pressed ? getSelection() : null;
  if (!selection?.anchorNode || !selection.focusNode) return change();
  const anchor = mark(root, selection.anchorNode, selection.anchorOffset);
  const focus = mark(root, selection.focusNode, selection.focusOffset);
  const touched = root.contains(selection.anchorNode) || root.contains(selection.focusNode);
  change();
  if (touched && root.isConnected) selection.setBaseAndExtent(...anchor(), ...focus());
}

/**
 * @param {Element} root
 * @param {Node} node
 * @param {number} offset
 * @returns {() => [Node, number]} finds the same place again
 */
function mark(root, node, offset) {
  if (!root.contains(node)) return () => [node, offset];
  const before = new Range();
  before.setStart(root, 0);
  before.setEnd(node, offset);
  let left = before.toString().length;
  return () => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let text = walker.nextNode(); text; text = walker.nextNode()) {
      const { length } = /** @type {Text} */ (text);
      if (left <= length) return [text, left];
      left -= length;
    }
    return [root, root.childNodes.length];
  };
}
