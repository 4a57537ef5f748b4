// One array's numbers: a heat map, with digits on it if it is small.
class Panel {
  static LEVELS = 43; // of colour, either side of 0

  constructor(group, layout) {
    this.layout = layout;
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
    const bottom = blockRows * pitchY - layout.gap;
    this.captions = Array.from({ length: captions }, (_, line) =>
      addSvg(group, "text", { class: "muted", x: layout.width / 2, y: bottom + (line + 1) * layout.line }),
    );
    this.height = bottom + captions * layout.line + 3;
  }

  // A layout for a callout, which has room for more digits than the dataflow has.
  static roomy(layout) {
    const across = layout.blocks[1] * layout.cells[1];
    const down = layout.blocks[0] * layout.cells[0];
    if (!layout.exact || layout.digits || across > 8 || down > 8) return layout;
    return { ...layout, digits: true, cell: [40, 15], width: 40 * across + (layout.blocks[1] - 1) * layout.gap };
  }

  // `slices` has the coordinate that is chosen along each axis, and `lit` a "1" for each cell of the first slice to outline.
  show(moment, slices, lit = "") {
    const { snapshots, axes, choices } = this.layout;
    const at = Math.min(moment, snapshots.length - 1);
    const place = (before, { id, kept }) => ((slices[id] ?? 0) < kept ? before * kept + (slices[id] ?? 0) : NaN);
    const slice = axes.slice(0, choices).reduce(place, 0);
    if (at !== this.at || slice !== this.slice) this.paint(at, slice);
    Object.assign(this, { at, slice });
    this.outline.setAttribute("d", this.border(slice === 0 ? lit : ""));
  }

  // A large array has only a character for each cell, which gives its colour.
  read(at, slice) {
    const { exact, snapshots, scale } = this.layout;
    if (exact) return readNumbers(snapshots[at]);
    return this.cells.map((_, cell) => {
      const shade = snapshots[at][slice * this.cells.length + cell] ?? " ";
      return shade === " " ? null : shade === "!" ? NaN : ((shade.charCodeAt(0) - "P".charCodeAt(0)) / Panel.LEVELS) * scale;
    });
  }

  paint(at, slice) {
    const numbers = this.read(at, slice);
    const opacity = (strength) => (this.layout.digits ? strength / 2 : strength ** 0.7); // or an outlier would bleach the rest
    this.cells.forEach(({ tile, label }, cell) => {
      const number = numbers[cell];
      const strength = Number.isNaN(number) ? 1 : Math.min(Math.abs(number) / this.layout.scale, 1);
      tile.setAttribute("class", Number.isNaN(number) ? "missing" : number < 0 ? "negative" : "positive");
      tile.setAttribute("fill-opacity", opacity(strength).toFixed(2));
      if (label) label.textContent = formatNumber(number, numbers.length === 1 ? 4 : 3);
    });
    const lines = this.describe(this.layout.summaries?.[at]);
    this.captions.forEach((caption, line) => (caption.textContent = lines[line]));
  }

  describe(summary) {
    if (!summary) return ["not run", "", ""];
    const [least, mean, greatest] = readNumbers(summary).map((number) => formatNumber(number, 2));
    const range = `${least} … ${greatest}`;
    if (!this.layout.sliced) return [range];
    return [this.layout.summarised ? "a slice; of all:" : "slices; of them:", range, `mean ${mean}`];
  }

  // Which cells it shows, as M would index them: [head=2, T<16].
  static part({ axes, choices }, slices) {
    const words = axes.map(({ id, name, size, kept, labels }, index) => {
      if (index >= choices) return kept < size && `${name}<${kept}`;
      return `${name}=${labels?.[slices[id] ?? 0] ?? slices[id] ?? 0}`;
    });
    return words.some(Boolean) ? `[${words.filter(Boolean).join(", ")}]` : "";
  }

  // The sides that lit cells do not share with one another.
  border(lit) {
    const [width, height] = this.layout.cell;
    const sides = new Set();
    for (let cell = lit.indexOf("1"); cell >= 0; cell = lit.indexOf("1", cell + 1)) {
      const { x, y } = this.cells[cell];
      const own = [`M${x} ${y}h${width}`, `M${x} ${y + height}h${width}`];
      own.push(`M${x} ${y}v${height}`, `M${x + width} ${y}v${height}`);
      for (const side of own) if (!sides.delete(side)) sides.add(side);
    }
    return [...sides].join("");
  }
}
