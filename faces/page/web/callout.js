// The one callout, and the lighting of its symbol on every face.
class Callout {
  static BLEED = 4; // beside a panel, for its captions

  constructor(stage, box) {
    this.stage = stage;
    this.box = box;
    this.panels = [];
    const tokenOf = (event) => event.target.closest("[data-symbol]");
    stage.addEventListener("pointerover", (event) => event.buttons || this.show(tokenOf(event) ?? this.pinned));
    stage.addEventListener("pointerleave", () => this.show(this.pinned));
    stage.addEventListener("focusin", (event) => this.pin(tokenOf(event)));
    stage.addEventListener("focusout", (event) => event.relatedTarget?.matches(":not(footer *)") && this.pin(null));
    // The scrubber and the slices leave it open, to show its numbers change.
    document.addEventListener("click", (event) => event.target.closest("footer") || this.pin(tokenOf(event)));
  }

  get isOpen() {
    return !this.box.hidden;
  }

  get symbols() {
    return this.stone.data.symbols;
  }

  // Gives each token its role. The keyboard stops at a symbol once on each face.
  adopt(face) {
    const seen = new Set();
    for (const token of face.querySelectorAll("[data-symbol]")) {
      const id = token.dataset.symbol;
      if (!this.symbols[id]) {
        token.removeAttribute("data-symbol");
        continue;
      }
      token.dataset.role = this.symbols[id].role;
      if (!seen.has(id)) token.setAttribute("tabindex", "0");
      seen.add(id);
    }
  }

  pin(token) {
    this.pinned = token;
    this.show(token);
  }

  show(token) {
    this.token?.removeAttribute("aria-describedby");
    for (const lit of this.stage.querySelectorAll(".lit")) lit.classList.remove("lit");
    this.token = token;
    this.box.hidden = !token;
    if (!token) return;
    const id = token.dataset.symbol;
    for (const same of this.stage.querySelectorAll(`[data-symbol="${id}"]`)) same.classList.add("lit");
    token.setAttribute("aria-describedby", this.box.id);
    this.write(this.symbols[id]);
    this.follow();
  }

  write(symbol) {
    const { box } = this;
    const part = (tag, className) => addHtml(box, tag, { className, textContent: symbol[className] ?? "" });
    box.replaceChildren();
    part("span", "name").insertAdjacentHTML("afterend", symbol.mathml ?? "");
    part("span", "role");
    part("div", "type");
    part("div", "doc");
    const values = addHtml(box, "div", { className: "values" });
    this.panels = (symbol.values ?? []).map(({ panel: index, label }) => {
      const layout = Panel.roomy(this.stone.data.panels[index]);
      const figure = addHtml(values, "figure");
      const caption = addHtml(figure, "figcaption");
      const svg = addSvg(figure, "svg", {});
      const panel = new Panel(addSvg(svg, "g", { "data-panel": "" }), layout);
      const width = layout.width + 2 * Callout.BLEED;
      svg.setAttribute("viewBox", `${-Callout.BLEED} -1 ${width} ${panel.height}`);
      svg.setAttribute("width", width * (symbol.values.length > 2 ? 1.1 : 1.35));
      return { panel, caption, label };
    });
    this.showMoment(this.moment);
  }

  showMoment(moment) {
    this.moment = moment;
    if (!this.isOpen) return;
    const { slices } = this.stone;
    for (const { panel, caption, label } of this.panels) {
      panel.show(moment, slices);
      caption.textContent = `${label} ${Panel.part(panel.layout, slices)}`.trim();
    }
  }

  // What the callout must leave in sight: the part in view of its token's equation or statement, or its box in a figure.
  formula() {
    const { token } = this;
    const { x, y } = centreOf(token);
    const holds = (shape) => {
      const { left, right, top, bottom } = shape.getBoundingClientRect();
      return left <= x && x <= right && top <= y && y <= bottom;
    };
    const card = [...(token.closest("svg")?.querySelectorAll("rect[data-symbol]") ?? [])].find(holds);
    const whole = (card ?? token.closest(".headlines, .statement") ?? token.closest(".equation, .line, tr, text") ?? token).getBoundingClientRect();
    const view = token.closest(".content").getBoundingClientRect();
    const [left, top] = ["left", "top"].map((side) => Math.max(whole[side], view[side]));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.min(whole[side], view[side]));
    return { x, y, left, top, right, bottom, view };
  }

  // Below its formula, above it or beside it. Where none has room, it is cut short in the taller gap.
  follow() {
    if (!this.token) return;
    const margin = 8;
    const { x, y, left, top, right, bottom, view } = this.formula();
    const { clientWidth, clientHeight } = document.documentElement;
    const [width, height] = [this.box.offsetWidth, this.box.scrollHeight + 2];
    const within = (start, length, room) => Math.max(Math.min(start, room - length - margin), margin);
    const overOwnFace = Math.max(Math.min(x - width / 2, view.right - width), view.left);
    const [across, down] = [within(overOwnFace, width, clientWidth), within(y - height / 2, height, clientHeight)];
    const places = [
      { left: across, top: bottom + margin, room: clientHeight - bottom - 2 * margin },
      { left: across, top: Math.max(top - height - margin, margin), room: top - 2 * margin },
      { left: right + margin, top: down, room: right + width + 2 * margin <= clientWidth ? clientHeight - 2 * margin : 0 },
      { left: left - width - margin, top: down, room: left >= width + 2 * margin ? clientHeight - 2 * margin : 0 },
    ];
    const place = places.find(({ room }) => room >= height) ?? places.reduce((a, b) => (b.room > a.room ? b : a));
    Object.assign(this.box.style, { left: `${place.left}px`, top: `${place.top}px`, maxHeight: `${Math.max(place.room, 0)}px` });
  }
}
