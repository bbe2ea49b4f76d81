// Makes the document match a new drawing by changing only what differs. An element that stays the same thing stays the
// same element, and so keeps its focus, selection, scroll and open fold.

/** Like `fill`, for an element that may be on show. */
function patch(element, ...children) {
  patchChildren(element, h("", children));
}

/** Siblings of one identity are matched in order. */
function identityOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return "text";
  return `${node.nodeName} ${node.key ?? (node.id || node.getAttribute("href") || node.classList[0])}`;
}

function patchChildren(parent, drawing) {
  const unmatched = Map.groupBy([...parent.childNodes].reverse(), identityOf);
  const wanted = [...drawing.childNodes].map((drawn) => {
    const shown = unmatched.get(identityOf(drawn))?.pop();
    if (shown?.nodeType === Node.TEXT_NODE) patchText(shown, drawn.data);
    else if (shown) patchElement(shown, drawn);
    return shown ?? drawn;
  });
  for (const node of [...unmatched.values()].flat()) node.remove();

  // Moving a node would drop its focus and selection, so the one that has them stays and the others move around it.
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next || (node.parentNode === parent && isInUse(node))) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function isInUse(node) {
  return node.contains(document.activeElement) || node.contains(getSelection().anchorNode);
}

/** The part that is unchanged is left alone, for the sake of a selection in a growing log. */
function patchText(shown, text) {
  const old = shown.data;
  if (old === text) return;
  let same = 0;
  while (same < old.length && old[same] === text[same]) same++;
  shown.replaceData(same, old.length - same, text.slice(same));
}

function patchElement(shown, drawn) {
  // Whether a fold is open is the reader's choice. Its drawing has content only once it is opened.
  if (shown.open) {
    drawn.open = true;
    drawn.listeners?.toggle?.({ currentTarget: drawn });
  }
  for (const name of shown.getAttributeNames()) {
    if (!drawn.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of drawn.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  shown.listeners &&= {};
  for (const [type, listener] of Object.entries(drawn.listeners ?? {})) listen(shown, type, listener);

  const { value, selectedIndex } = drawn;
  patchChildren(shown, drawn);
  if (shown.localName === "input" && shown.value !== value) shown.value = value;
  if (shown.localName === "select" && shown.selectedIndex !== selectedIndex) shown.selectedIndex = selectedIndex;
}
