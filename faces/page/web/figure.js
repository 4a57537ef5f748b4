// The face that shows the dataflow or the circuit. The compiler lays out each figure several times: wide and narrow,
// and with different functions closed.
class Figure {
  static SMALLEST = 0.6; // at first; the reader may zoom out further
  static LARGEST = 1.7;

  // `used` is called whenever the reader moves it, and `toggle` with the name of a function that is clicked.
  constructor(content, used, toggle) {
    this.content = content;
    this.toggle = toggle;
    this.zoom = new Zoom(content, used);
    this.panels = [];
    content.addEventListener("click", (event) => {
      const name = this.callOf(event.target);
      if (!this.layoutAfter(name)) return;
      event.stopPropagation();
      toggle(name);
    });
  }

  // The function that a box or its title stands for.
  callOf(element) {
    const symbol = this.stone.data.symbols[element.closest("[data-symbol]")?.dataset.symbol];
    return element.closest("[data-call]")?.dataset.call ?? (symbol?.role === "function" ? symbol.name : undefined);
  }

  // Of the layouts in which the function is open if it is closed now, or the reverse, the one that changes least else.
  layoutAfter(name) {
    const now = this.layout.open;
    if (!Object.hasOwn(now, name)) return undefined;
    const changes = ({ open }) => Object.keys(now).filter((other) => open[other] === !now[other]).length;
    return this.layouts.filter(({ open }) => open[name] === !now[name]).sort((a, b) => changes(a) - changes(b))[0];
  }

  // Scrolls to where the function is drawn, unless that is in view.
  reveal(name) {
    const box = [...this.content.querySelectorAll("[data-call], [data-symbol]")].find((part) => this.callOf(part) === name);
    if (!box) return;
    const [at, view] = [box, this.content].map((element) => element.getBoundingClientRect());
    const gap = (start, end) => (at[start] < view[start] || at[start] > view[end] - 100 ? at[start] - view[start] - 40 : 0);
    this.content.scrollBy(gap("left", "right"), gap("top", "bottom"));
  }

  offerCalls() {
    const focused = document.activeElement.closest("#calls button")?.textContent;
    byId("calls").replaceChildren();
    for (const [name, isOpen] of Object.entries(this.layout.open)) {
      if (!this.layoutAfter(name)) continue;
      const button = addHtml(byId("calls"), "button", { textContent: name, ariaExpanded: isOpen, onclick: () => this.toggle(name) });
      if (name === focused) button.focus();
    }
  }

  // A face that `grows` has no set height.
  fill(stone, name, grows) {
    const { content } = this;
    this.stone = stone;
    content.replaceChildren();
    const [first, ...others] = stone.views(`${name} wide`);
    const isNarrow = Figure.prefersNarrow(first, stone.views(`${name} narrow`)[0], roomIn(content).width);
    this.layouts = [isNarrow ? stone.views(`${name} narrow`)[0] : first, ...others];
    this.layout = others.includes(stone.layouts[name]) ? stone.layouts[name] : this.layouts[0];
    this.offerCalls();
    const room = roomIn(content);
    content.append(this.layout.content.cloneNode(true));

    const svg = content.querySelector("svg");
    room.height -= content.querySelector(".note")?.offsetHeight + 12 || 0;
    const { width, height } = svg?.viewBox.baseVal ?? room;
    const whole = Math.min(room.width / width, grows ? 1.25 : room.height / height, Figure.LARGEST);
    const legible = Math.max(Math.min(room.width / width, 1), Figure.SMALLEST);
    this.zoom.attach(svg, { whole, scale: whole < Figure.SMALLEST ? legible : whole });
    this.panels = [...content.querySelectorAll("[data-panel]")].map((group) => {
      const index = this.layout.panels[group.dataset.panel];
      return { index, panel: new Panel(group, stone.data.panels[index]) };
    });
    for (const part of content.querySelectorAll("[data-call], [data-symbol]")) {
      if (this.layoutAfter(this.callOf(part))) part.classList.add("toggles");
    }
  }

  // Left to right, unless only the narrow variant spares the reader from scrolling sideways.
  static prefersNarrow(wide, narrow, room) {
    const overflow = (view) => Math.max(((view.content.querySelector("svg")?.viewBox.baseVal.width ?? 0) * 0.7) / room, 1);
    return narrow && overflow(wide) > (room < NARROW ? 1 : 1.6) && overflow(narrow) < overflow(wide);
  }
}
