// An asynchronous script for Selenium. It picks a stone, types each string of keys, and after each lists the text
// that is clipped or that overlaps other text. A face may scroll up and down, but not sideways.
const [stone, views, done] = arguments;

function findFaults() {
  const pieces = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const parent = node.parentElement;
    if (!node.data.trim() || parent.closest("[inert], [hidden], script, noscript, select") || !parent.checkVisibility()) continue;
    // Mathematics and a figure's label are each set as a whole.
    const owner = parent.closest("math, text") ?? node;
    if (pieces.at(-1)?.owner === owner) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    const boxes = owner === node ? [...range.getClientRects()] : [owner.getBoundingClientRect()];
    // A font's line is taller than its letters.
    const slack = (box) => (owner.localName === "math" ? 1 : 0.24 * box.height);
    for (const box of boxes) {
      const [left, right, top, bottom] = [box.left + 1, box.right - 1, box.top + slack(box), box.bottom - slack(box)];
      pieces.push({ owner, parent, left, right, top, bottom, layer: parent.closest(".content, footer") });
    }
  }

  const faults = [];
  for (const [index, piece] of pieces.entries()) {
    const frame = (piece.parent.closest("svg") ?? piece.layer ?? document.documentElement).getBoundingClientRect();
    const inFigure = piece.parent.closest("svg") !== null;
    const cut = piece.left < frame.left || piece.right > frame.right || piece.top < frame.top || (inFigure && piece.bottom > frame.bottom);
    if (cut) faults.push(`clipped: ${piece.owner.textContent}`);
    for (const other of pieces.slice(0, index)) {
      const meets = piece.left < other.right && other.left < piece.right && piece.top < other.bottom && other.top < piece.bottom;
      if (meets && piece.layer === other.layer) faults.push(`${piece.owner.textContent} overlaps ${other.owner.textContent}`);
    }
  }
  for (const content of document.querySelectorAll("html, .face:not([inert], [hidden]) .content")) {
    if (content.scrollWidth > content.clientWidth) faults.push(`scrolls sideways: ${content.parentElement?.id ?? "the page"}`);
  }
  return faults;
}

async function visit() {
  const set = (id, property, value, event) => {
    document.getElementById(id)[property] = value;
    document.getElementById(id).dispatchEvent(new Event(event));
  };
  set("picker", "selectedIndex", stone, "change");
  set("scrubber", "value", 9, "input");
  const faults = [];
  for (const keys of views) {
    for (const key of keys) dispatchEvent(new KeyboardEvent("keydown", { key }));
    await new Promise(requestAnimationFrame);
    faults.push(...findFaults().map((fault) => `after ${keys}: ${fault}`));
  }
  return faults;
}

visit().then(done, (error) => done([String(error)]));
