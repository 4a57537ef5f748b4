// Fills the faces from one stone's templates, fitted to the room that each has.
class Faces {
  static NARROW = 520; // pixels of room, below which the narrow variants are used
  static SMALLEST_FIGURE = 0.7;
  static LARGEST_FIGURE = 1.7;

  constructor(element) {
    this.element = element;
    this.data = JSON.parse(element.querySelector("script").textContent);
  }

  view(name) {
    return this.element.querySelector(`template[data-view="${name}"]`).content.cloneNode(true);
  }

  fill({ style, circuit, flat }) {
    const content = (face) => byId(face).querySelector(".content");
    byId("math").querySelector("h2").textContent = `Math · ${style}`;
    byId("figure").querySelector("h2").textContent = circuit ? "Circuit" : "Dataflow";
    this.fillText(content("math"), (shape) => `${style} ${shape}`);
    this.fillText(content("source"), () => "m");
    this.fillFigure(content("figure"), circuit ? "circuit" : "dataflow", flat);
    this.chart = drawTrace(content("trace"), this.data.curves);
    for (const face of ["math", "source", "figure"].map(content)) {
      face.classList.toggle("pans", face.scrollWidth > face.clientWidth);
    }
  }

  static room(content) {
    const style = getComputedStyle(content);
    return {
      width: content.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight) - 1,
      height: content.clientHeight - parseFloat(style.paddingTop) - parseFloat(style.paddingBottom) - 1,
    };
  }

  // A block that is too wide shrinks, but only while it stays legible; past that it wraps or scrolls.
  fillText(content, viewFor) {
    const narrow = Faces.room(content).width < Faces.NARROW;
    content.classList.toggle("narrow", narrow);
    content.replaceChildren(this.view(viewFor(narrow ? "narrow" : "wide")));
    for (const block of content.children) {
      const smallest = (block.matches(".headlines") ? 14 : 11.5) / parseFloat(getComputedStyle(block).fontSize);
      const needed = Math.max(block.scrollWidth, ...[...block.children].map((line) => line.offsetWidth));
      const fit = Math.min(Faces.room(content).width / Math.max(needed - 1, 1), 1);
      if (fit < 1) block.style.setProperty("--fit", Math.max(0.98 * fit, smallest));
      block.classList.add("wraps");
    }
  }

  fillFigure(content, name, flat) {
    content.replaceChildren();
    const room = Faces.room(content);
    const scaleOf = (svg) => {
      const { width, height } = svg.viewBox.baseVal;
      const whole = Math.min(room.width / width, flat ? 1.25 : room.height / height, Faces.LARGEST_FIGURE);
      return Math.max(whole, Math.min(room.width / width, 1) * (whole < Faces.SMALLEST_FIGURE), Faces.SMALLEST_FIGURE);
    };
    // Left to right, unless only the narrow variant spares the reader from scrolling sideways.
    const overflow = (view) => {
      const svg = view.querySelector("svg");
      return svg ? Math.max((svg.viewBox.baseVal.width * Faces.SMALLEST_FIGURE) / room.width, 1) : 1;
    };
    const [wide, narrow] = [this.view(`${name} wide`), this.view(`${name} narrow`)];
    content.append(overflow(wide) > (room.width < Faces.NARROW ? 1 : 1.6) && overflow(narrow) < overflow(wide) ? narrow : wide);

    room.height -= content.querySelector(".note") ? 32 : 0;
    for (const svg of content.querySelectorAll("svg")) {
      const scale = scaleOf(svg);
      svg.setAttribute("width", Math.floor(svg.viewBox.baseVal.width * scale));
      svg.setAttribute("height", Math.floor(svg.viewBox.baseVal.height * scale));
    }
    this.panels = this.data.panels.map((layout) => {
      const group = content.querySelector(`[data-panel="${layout.id}"]`);
      return group && new Panel(group, layout);
    });
  }

  // The epochs of a stone that trains, or else the cells of its result.
  get moments() {
    return this.data.moments.length || (this.data.tour?.stops.length ?? 0);
  }

  // Gives the moment in words.
  show(moment) {
    const { tour, moments, curves, panels } = this.data;
    const stop = tour?.stops[moment % tour.stops.length];
    this.panels.forEach((panel, index) => panel?.show(moment, stop?.lit[index]));
    if (curves.length === 0) {
      return stop ? `${stop.name} = ${formatNumber(readNumbers(panels[tour.result].snapshots[0])[moment], 4)}` : "";
    }
    this.chart.show(moments[moment]);
    const places = [];
    let step = moments[moment];
    for (const { name, size } of [...curves[0].loops].reverse()) {
      places.unshift(`${name} ${step % size}`);
      step = Math.floor(step / size);
    }
    const loss = readNumbers(curves[0].losses)[curves[0].steps.indexOf(moments[moment])];
    return `${places.join(", ")} · loss ${formatNumber(loss, 4)}`;
  }
}
