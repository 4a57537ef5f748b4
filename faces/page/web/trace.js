// Round numbers that cover the range in about `count` steps.
function roundTicks(least, greatest, count, smallestStep = 0) {
  const rough = Math.max((greatest - least) / count || Math.abs(least) || 1, smallestStep);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const first = Math.floor(least / step);
  const steps = Math.max(Math.ceil(greatest / step) - first, 1);
  return Array.from({ length: steps + 1 }, (_, i) => (first + i) * step);
}

// One training loop's loss, in a band of an <svg>. A loss that spans decades gets a logarithmic scale.
class LossChart {
  constructor(svg, curve, { top, width, height }) {
    const losses = readNumbers(curve.losses);
    const [least, greatest] = finiteRange(losses);
    const logarithmic = least > 0 && greatest / least > 100;
    const level = logarithmic ? Math.log10 : (loss) => loss;
    const box = { left: 62, right: width - 24, top: top + 36, bottom: top + height - 46 };
    const levels = roundTicks(level(least), level(greatest), Math.max((box.bottom - box.top) / 55, 2), logarithmic ? 1 : 0);
    const lastStep = Math.max(curve.steps.at(-1), 1);
    const toX = (step) => box.left + ((box.right - box.left) * step) / lastStep;
    const toY = (at) => box.bottom - ((box.bottom - box.top) * (at - levels[0])) / (levels.at(-1) - levels[0]);

    for (const at of levels) {
      addSvg(svg, "path", { class: "rule", d: `M${box.left} ${toY(at)}H${box.right}` });
      const text = formatNumber(logarithmic ? 10 ** at : at, 4).replace(/\.0+e/, "e");
      addSvg(svg, "text", { class: "muted", x: box.left - 8, y: toY(at) + 4, "text-anchor": "end" }, text);
    }
    for (const step of roundTicks(0, lastStep, Math.max((box.right - box.left) / 80, 2), 1)) {
      if (step > lastStep) continue;
      addSvg(svg, "text", { class: "muted", x: toX(step), y: box.bottom + 20, "text-anchor": "middle" }, step);
    }
    addSvg(svg, "text", { x: 16, y: top + 20 }, logarithmic ? "loss, on a log scale" : "loss");
    const title = addSvg(svg, "text", { x: (box.left + box.right) / 2, y: box.bottom + 38, "text-anchor": "middle" });
    curve.loops.forEach((loop, depth) => {
      if (depth > 0) title.append(" × ");
      addSvg(title, "tspan", { class: "shape", "data-symbol": loop.symbol }, loop.name);
    });

    this.points = curve.steps
      .map((step, i) => ({ step, x: toX(step), y: toY(level(losses[i])) }))
      .filter((point) => Number.isFinite(point.y));
    addSvg(svg, "polyline", { class: "future", points: LossChart.line(this.points) });
    this.past = addSvg(svg, "polyline", { class: "past" });
    this.now = addSvg(svg, "circle", { class: "now" });
    this.show(Infinity);
  }

  static line(points) {
    return points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
  }

  show(step) {
    const past = this.points.filter((point) => point.step <= step);
    this.past.setAttribute("points", LossChart.line(past));
    const now = past.at(-1);
    this.now.setAttribute("r", now?.step === step ? 4.5 : 0);
    this.now.setAttribute("cx", now?.x ?? 0);
    this.now.setAttribute("cy", now?.y ?? 0);
  }
}

// Fills the element with a chart of each curve, and gives the first, which follows the scrubber.
function drawTrace(content, curves) {
  content.replaceChildren();
  if (curves.length === 0) return undefined;
  const width = content.clientWidth;
  const height = content.clientHeight / curves.length;
  const svg = addSvg(content, "svg", { width, height: content.clientHeight });
  return curves.map((curve, i) => new LossChart(svg, curve, { top: i * height, width, height }))[0];
}
