// One array's numbers in the dataflow: a heat map, with digits on it if it is small.
class Panel {
  constructor(group, layout) {
    this.layout = layout;
    this.snapshots = layout.snapshots.map(readNumbers);
    const [least, greatest] = finiteRange(this.snapshots.flat());
    this.scale = Math.max(-least, greatest) || 1; // one scale for all moments, so that change shows

    const [blockRows, blockColumns] = layout.blocks;
    const [rows, columns] = layout.cells;
    const [width, height] = layout.cell;
    const pitchX = columns * width + layout.gap;
    const pitchY = rows * height + layout.gap;
    const left = (layout.width - blockColumns * pitchX + layout.gap) / 2;
    this.cells = [];
    for (let block = 0; block < blockRows * blockColumns; block++) {
      const blockX = left + (block % blockColumns) * pitchX;
      const blockY = Math.floor(block / blockColumns) * pitchY;
      addSvg(group, "rect", { class: "backing", x: blockX, y: blockY, width: columns * width, height: rows * height });
      for (let cell = 0; cell < rows * columns; cell++) {
        const x = blockX + (cell % columns) * width;
        const y = blockY + Math.floor(cell / columns) * height;
        const tile = addSvg(group, "rect", { x, y, width, height, "shape-rendering": "crispEdges" });
        const label = layout.digits && addSvg(group, "text", { x: x + width / 2, y: y + height / 2 + 3.4 });
        this.cells.push({ x, y, tile, label });
      }
    }
    this.outline = addSvg(group, "path", { class: "read" });
    const captions = layout.digits ? 0 : layout.sliced ? 3 : 1;
    this.captions = Array.from({ length: captions }, (_, line) =>
      addSvg(group, "text", {
        class: "muted",
        x: layout.width / 2,
        y: blockRows * pitchY - layout.gap + (line + 1) * layout.line,
      }),
    );
  }

  // `lit` has a "1" for each cell to outline.
  show(moment, lit = "") {
    const at = Math.min(moment, this.snapshots.length - 1);
    if (at !== this.shown) this.paint(at);
    this.shown = at;
    this.outline.setAttribute("d", this.border(lit));
  }

  paint(at) {
    const numbers = this.snapshots[at];
    const strongest = this.layout.digits ? 0.5 : 1;
    this.cells.forEach(({ tile, label }, cell) => {
      const number = numbers[cell];
      const strength = Number.isNaN(number) ? 1 : Math.min(Math.abs(number) / this.scale, 1);
      tile.setAttribute("class", Number.isNaN(number) ? "missing" : number < 0 ? "negative" : "positive");
      tile.setAttribute("fill-opacity", (strongest * strength).toFixed(2));
      if (label) label.textContent = formatNumber(number, numbers.length === 1 ? 4 : 3);
    });
    const lines = this.describe(at);
    this.captions.forEach((caption, line) => (caption.textContent = lines[line]));
  }

  describe(at) {
    const numbers = this.snapshots[at].filter((number) => number !== null);
    if (numbers.length === 0) return ["not run", "", ""];
    const whole = this.layout.summaries?.[at];
    const sum = numbers.reduce((a, b) => a + b);
    const [least, mean, greatest] = whole
      ? readNumbers(whole)
      : [Math.min(...numbers), sum / numbers.length, Math.max(...numbers)];
    const range = `${formatNumber(least, 2)} … ${formatNumber(greatest, 2)}`;
    if (!this.layout.sliced) return [range];
    return [whole ? "a slice; of all:" : "a slice; of it:", range, `mean ${formatNumber(mean, 2)}`];
  }

  // The sides that lit cells do not share with one another.
  border(lit) {
    const [width, height] = this.layout.cell;
    const sides = new Set();
    this.cells.forEach(({ x, y }, cell) => {
      if (lit[cell] !== "1") return;
      const own = [`M${x} ${y}h${width}`, `M${x} ${y + height}h${width}`];
      own.push(`M${x} ${y}v${height}`, `M${x + width} ${y}v${height}`);
      for (const side of own) if (!sides.delete(side)) sides.add(side);
    });
    return [...sides].join("");
  }
}
