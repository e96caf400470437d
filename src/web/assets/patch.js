// Changes a part of the page into a new drawing of it. What both have in common stays in place, and so keeps its focus,
// selection, open folds and scroll position.

const HANDLERS = /** @type {const} */ (["onclick", "oninput", "onchange", "onsubmit", "onkeydown"]);

/**
 * Makes `parent`'s children look like `fresh`. Nodes are paired by tag and `data-key`, and otherwise in order. A fresh
 * node that has a partner is thrown away, so a handler must find its element through the event.
 * @param {Element} parent
 * @param {Node[]} fresh
 */
export function patch(parent, fresh) {
  const partners = Map.groupBy(parent.childNodes, identity);
  const updated = (/** @type {Node} */ node) => {
    const old = partners.get(identity(node))?.shift();
    if (old instanceof HTMLElement && node instanceof HTMLElement) update(old, node);
    else if (old instanceof Text && node instanceof Text && old.data !== node.data) old.data = node.data;
    else if (!old?.isEqualNode(node)) return node;
    return old;
  };
  arrange(parent, fresh.map(updated));
}

/**
 * Makes `nodes` the children of `parent`. Those that are in order already are not moved.
 * @param {Element} parent
 * @param {Node[]} nodes
 */
export function arrange(parent, nodes) {
  const staying = new Set(nodes);
  for (const child of [...parent.childNodes]) if (!staying.has(child)) child.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} node */
function identity(node) {
  return `${node.nodeName} ${node instanceof HTMLElement ? node.dataset.key : ""}`;
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function update(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Whether a fold is open is the reader's choice.
    if (name === "open" || value === old.getAttribute(name)) continue;
    // The Content-Security-Policy forbids setting `style` as an attribute.
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  Object.assign(old, Object.fromEntries(HANDLERS.map((name) => [name, fresh[name]])));
  patch(old, [...fresh.childNodes]);
}
