// Round numbers that cover the range in about `count` steps.
function roundTicks(least, greatest, count, smallestStep = 0) {
  const rough = Math.max((greatest - least) / count || Math.abs(least) || 1, smallestStep);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const first = Math.floor(least / step);
  const steps = Math.max(Math.ceil(greatest / step) - first, 1);
  return Array.from({ length: steps + 1 }, (_, i) => (first + i) * step);
}

// A loss, or another scalar of its loop, in one cell of an <svg>. One that spans decades, and is mostly low, gets
// a logarithmic scale.
class Chart {
  // Only a chart that `hasAxis` writes out its steps; the others share those of the one below.
  constructor(svg, curve, series, { left, top, width, height, hasAxis }) {
    const values = readNumbers(series.values);
    const [least, greatest] = finiteRange(values);
    const low = values.filter((value) => value < greatest / 4);
    const logarithmic = least > 0 && greatest / least > 100 && low.length > values.length / 2;
    const level = logarithmic ? Math.log10 : (value) => value;
    const box = { left: left + 62, right: left + width - 24, top: top + 32, bottom: top + height - (hasAxis ? Chart.AXIS : 0) - 8 };
    const levels = roundTicks(level(least), level(greatest), Math.max((box.bottom - box.top) / 45, 2), logarithmic ? 1 : 0);
    const lastStep = Math.max(curve.series[0].steps.at(-1) ?? 0, 1);
    const toX = (step) => box.left + ((box.right - box.left) * step) / lastStep;
    const toY = (at) => box.bottom - ((box.bottom - box.top) * (at - levels[0])) / (levels.at(-1) - levels[0]);

    const spacing = Math.ceil(15 / (toY(levels[0]) - toY(levels[1])));
    levels.forEach((at, index) => {
      addSvg(svg, "path", { class: "rule", d: `M${box.left} ${toY(at)}H${box.right}` });
      const text = formatNumber(logarithmic ? 10 ** at : at, 4).replace(/\.0+e/, "e");
      if (index % spacing === 0) addSvg(svg, "text", { class: "muted", x: box.left - 8, y: toY(at) + 4, "text-anchor": "end" }, text);
    });
    if (hasAxis) Chart.writeAxis(svg, curve.loops, box, lastStep, toX);

    const title = addSvg(svg, "text", { class: "series", x: left + 16, y: top + 17 });
    addSvg(title, "tspan", "symbol" in series ? { "data-symbol": series.symbol } : {}, series.name);
    this.reading = addSvg(title, "tspan", { class: "reading" });
    if (logarithmic) addSvg(title, "tspan", { class: "muted" }, ", on a log scale");

    this.points = series.steps
      .map((step, i) => ({ step, value: values[i], x: toX(step), y: toY(level(values[i])) }))
      .filter((point) => Number.isFinite(point.y));
    addSvg(svg, "polyline", { class: "future", points: Chart.line(this.points) });
    if (this.points.length <= Chart.MOST_DOTS) for (const { x, y } of this.points) addSvg(svg, "circle", { class: "point", cx: x, cy: y, r: 2.5 });
    this.past = addSvg(svg, "polyline", { class: "past", points: Chart.line(this.points) });
    this.now = addSvg(svg, "circle", { class: "now" });
    this.isLoss = series === curve.series[0];
  }

  static AXIS = 38; // pixels
  static MOST_DOTS = 20;

  static writeAxis(svg, loops, box, lastStep, toX) {
    for (const step of roundTicks(0, lastStep, Math.max((box.right - box.left) / 80, 2), 1)) {
      if (step > lastStep) continue;
      addSvg(svg, "text", { class: "muted", x: toX(step), y: box.bottom + 20, "text-anchor": "middle" }, step);
    }
    const title = addSvg(svg, "text", { x: (box.left + box.right) / 2, y: box.bottom + 38, "text-anchor": "middle" });
    loops.forEach((loop, depth) => {
      if (depth > 0) title.append(" × ");
      addSvg(title, "tspan", { class: "shape", "data-symbol": loop.symbol }, loop.name);
    });
  }

  static line(points) {
    return points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
  }

  // An outer loop's scalar stands at the end of the iteration that the step is in.
  show(step) {
    const now = this.points.find((point) => (this.isLoss ? point.step === step : point.step >= step));
    this.past.setAttribute("points", Chart.line(this.points.filter((point) => point.step <= (now?.step ?? step))));
    this.reading.textContent = now ? ` ${formatNumber(now.value, 4)}` : "";
    this.now.setAttribute("r", now ? 4.5 : 0);
    this.now.setAttribute("cx", now?.x ?? 0);
    this.now.setAttribute("cy", now?.y ?? 0);
  }
}

// Fills the element with a chart of each scalar, in as few columns as keep them all in view. Gives those of the first
// curve, which follow the scrubber.
function drawTrace(content, curves) {
  const [LEAST_HEIGHT, LEAST_WIDTH] = [100, 190];
  content.replaceChildren();
  const all = curves.flatMap((curve) => curve.series.map((series) => ({ curve, series })));
  if (all.length === 0) return [];
  const { clientWidth, clientHeight } = content;
  const wanted = Math.ceil(all.length / Math.max(Math.floor((clientHeight - Chart.AXIS) / LEAST_HEIGHT), 1));
  const rows = Math.ceil(all.length / Math.min(wanted, Math.max(Math.floor(clientWidth / LEAST_WIDTH), 1)));
  const width = clientWidth / Math.ceil(all.length / rows);
  const svg = addSvg(content, "svg", { width: clientWidth, height: clientHeight });
  const charts = [];
  for (let first = 0; first < all.length; first += rows) {
    const column = all.slice(first, first + rows);
    const axes = column.map(({ curve }, row) => curve !== column[row + 1]?.curve);
    const each = Math.max((clientHeight - Chart.AXIS * axes.filter(Boolean).length) / column.length, 0.7 * LEAST_HEIGHT);
    let top = 0;
    column.forEach(({ curve, series }, row) => {
      const height = each + (axes[row] ? Chart.AXIS : 0);
      const chart = new Chart(svg, curve, series, { left: (first / rows) * width, top, width, height, hasAxis: axes[row] });
      if (curve === curves[0]) charts.push(chart);
      top += height;
    });
    svg.setAttribute("height", Math.max(Math.floor(top), svg.getAttribute("height")));
  }
  return charts;
}
