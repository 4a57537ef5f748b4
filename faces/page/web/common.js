// What the other scripts share. The build joins them all into one.

const NARROW = 520; // pixels of room, below which a face uses its narrow variant
const DRAG_THRESHOLD = 5; // pixels; less is a click

const byId = (id) => document.getElementById(id);

const addHtml = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

function addSvg(parent, tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

function centreOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

function roomIn(content) {
  const style = getComputedStyle(content);
  return {
    width: content.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight) - 1,
    height: content.clientHeight - parseFloat(style.paddingTop) - parseFloat(style.paddingBottom) - 1,
  };
}

// The compiler writes a list of numbers as one text. A cell that holds none is null.
const readNumbers = (text) =>
  text.split(" ").map((word) => (word === "_" ? null : Number(word.replace("inf", "Infinity"))));

// The smallest and the largest; [0, 0] if none is finite.
function finiteRange(numbers) {
  const finite = numbers.filter(Number.isFinite);
  if (finite.length === 0) return [0, 0];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

function formatNumber(number, digits) {
  if (number === null) return "";
  const size = Math.abs(number);
  const rounded = Number(number.toPrecision(digits));
  let text = String(rounded);
  if (size === Infinity) text = text.replace("Infinity", "∞");
  else if (Number.isInteger(number) && size < 10 ** (digits + 3)) text = String(number);
  else if (size < 0.01 || size >= 1e5) text = number.toExponential(digits - 2).replace("+", "");
  return text.replaceAll("-", "−");
}
