// One program's data, and the templates of its faces.
class Stone {
  constructor(element) {
    this.templates = [...element.querySelectorAll("template")].map(({ content, dataset }) => ({
      name: dataset.view,
      content,
      ...JSON.parse(dataset.json),
    }));
    this.data = JSON.parse(element.querySelector("script").textContent);
    this.layouts = {}; // of each figure, once the reader has opened or closed a function
    this.slices = {}; // the coordinate chosen along each axis
  }

  views(name) {
    return this.templates.filter((template) => template.name === name);
  }

  has(name) {
    return this.views(name).length + this.views(`${name} wide`).length > 0;
  }

  // The epochs of a stone that trains, or else the cells of its result.
  get moments() {
    return this.data.moments.length || (this.data.tour?.length ?? 0);
  }

  // The axes along which the reader may choose a slice.
  get choices() {
    const axes = this.data.panels.flatMap(({ axes, choices }) => axes.slice(0, choices));
    axes.sort((a, b) => a.id - b.id || a.kept - b.kept);
    return [...new Map(axes.filter(({ kept }) => kept > 1).map((axis) => [axis.id, axis])).values()];
  }

  stopAt(moment) {
    return this.data.tour?.[moment % this.data.tour.length];
  }

  inWords(moment) {
    const [curve] = this.data.curves;
    const stop = this.stopAt(moment);
    if (!curve) return stop ? `${stop.name} = ${formatNumber(readNumbers(stop.value)[0], 4)}` : "";
    const places = [];
    let step = this.data.moments[moment];
    const [{ steps, values }] = curve.series;
    const loss = readNumbers(values)[steps.indexOf(step)];
    if (loss === undefined) return "";
    for (const { name, size } of [...curve.loops].reverse()) {
      places.unshift(`${name} ${step % size}`);
      step = Math.floor(step / size);
    }
    return `${places.join(", ")} · loss ${formatNumber(loss, 4)}`;
  }
}

// Fills the faces from a stone's templates, fitted to the room that each has.
class Faces {
  constructor(figure) {
    this.figure = figure;
  }

  static content = (face) => byId(face).querySelector(".content");

  // `modes` says what each of the first three faces shows.
  fill(stone, modes, grows) {
    this.stone = stone;
    byId("math").querySelector("h2").textContent = `Math · ${modes.math}`;
    for (const face of ["source", "figure"]) byId(face).querySelector("h2").textContent = modes[face];
    this.fillText(Faces.content("math"), (shape) => `${modes.math} ${shape}`);
    this.fillText(Faces.content("source"), () => modes.source);
    this.figure.fill(stone, modes.figure, grows);
    this.charts = drawTrace(Faces.content("trace"), stone.data.curves);
  }

  // A block that is too wide shrinks, but only while it stays legible; past that it wraps or scrolls.
  fillText(content, viewFor) {
    const narrow = roomIn(content).width < NARROW;
    content.classList.toggle("narrow", narrow);
    content.replaceChildren(this.stone.views(viewFor(narrow ? "narrow" : "wide"))[0].content.cloneNode(true));
    for (const block of content.children) {
      const smallest = (block.matches(".headlines") ? 14 : 11.5) / parseFloat(getComputedStyle(block).fontSize);
      const needed = Math.max(block.scrollWidth, ...[...block.children].map((line) => line.offsetWidth));
      const fit = Math.min(roomIn(content).width / Math.max(needed - 1, 1), 1);
      if (fit < 1) block.style.setProperty("--fit", Math.max(0.98 * fit, smallest));
      block.classList.add("wraps");
    }
    content.classList.toggle("pans", content.scrollWidth > content.clientWidth);
  }

  show(moment) {
    const { data, slices } = this.stone;
    const stop = this.stone.stopAt(moment);
    for (const { index, panel } of this.figure.panels) panel.show(moment, slices, stop?.lit[index]);
    for (const chart of this.charts) chart.show(data.moments[moment]);
  }
}
