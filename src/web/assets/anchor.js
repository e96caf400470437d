// Keeps what the reader is pointing or looking at in its place while the content around it changes.

const SCROLLING_AREAS = "#list, #filters, .page";
const LANDMARKS = "[data-key], .card, summary, form";

/**
 * @param {HTMLElement} element
 * @param {() => void} change alters only `element`
 */
export function keepingPlace(element, change) {
  const area = element.closest(SCROLLING_AREAS);
  if (!area) return change();
  const height = element.offsetHeight;
  const tops = new Map(anchors(area).map((anchor) => [anchor, top(anchor)]));
  const observer = new MutationObserver(() => {});
  observer.observe(element, { childList: true, subtree: true });
  change();
  // A row that has changed its place in a list is no anchor: the view would follow it there.
  const moved = observer.takeRecords().flatMap((record) => [...record.removedNodes]);
  observer.disconnect();
  const kept = [...tops].find(([anchor]) => anchor.isConnected && !moved.some((node) => node.contains(anchor)));
  element.style.minHeight = "";
  if (!kept) return;
  const shift = () => top(kept[0]) - kept[1];
  // At the top, scrolling cannot make up for content that has shrunk. It keeps its height until it is next used.
  if (area.scrollTop + shift() < 0 && element !== area) {
    element.style.minHeight = `${height}px`;
    element.addEventListener("click", () => element.style.removeProperty("min-height"), { once: true });
  }
  area.scrollTop += shift();
}

/**
 * The best first: what is under the pointer, what has the focus or the selection, then whatever is in sight.
 * @param {Element} area
 */
function anchors(area) {
  const isAtTop = area.scrollTop === 0;
  // A list that is not scrolled shows its new rows.
  if (isAtTop && area.id === "list") return [];
  const box = area.getBoundingClientRect();
  const isInSight = (/** @type {Element} */ landmark) => top(landmark) >= box.top && top(landmark) < box.bottom;
  const inSight = [...area.querySelectorAll(LANDMARKS)].filter(isInSight);
  const innermostFirst = inSight.toReversed();
  const selected = getSelection()?.isCollapsed ? null : (getSelection()?.anchorNode ?? null);
  return [
    ...innermostFirst.filter((landmark) => landmark.matches(":hover")),
    ...innermostFirst.filter((landmark) => landmark.contains(selected) || landmark.matches(":focus-within")),
    ...(isAtTop ? [] : inSight),
  ];
}

/** @param {Element} element */
function top(element) {
  return element.getBoundingClientRect().top;
}
