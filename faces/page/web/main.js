// The controls: the drop-down, the keys and their buttons, and the scrubber.
class Page {
  static STYLES = ["index", "ledger", "short"];

  constructor() {
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.stones = [...document.querySelectorAll(".stone-data")].map((element) => new Faces(element));
    this.prism = new Prism(byId("stage"), byId("stone"), calm);
    this.callout = new Callout(byId("stage"), byId("callout"));
    this.style = document.body.dataset.math;
    this.circuit = false;
    this.playing = !calm;
    this.commands = this.listCommands();

    const picker = byId("picker");
    this.stones.forEach(({ data }, index) => picker.add(new Option(`${index + 1}. ${data.title}`)));
    picker.hidden = this.stones.length < 2;
    picker.addEventListener("change", () => this.pick(picker.selectedIndex));
    byId("scrubber").addEventListener("input", (event) => {
      this.playing = false;
      this.goTo(event.target.valueAsNumber);
    });
    for (const button of document.querySelectorAll("[data-key]")) {
      button.addEventListener("click", () => this.commands[button.dataset.key].run());
    }
    addEventListener("keydown", (event) => this.press(event));
    this.pick(0);
    this.watchSize();
    requestAnimationFrame((now) => this.animate(now, now));
  }

  // For each key: what it does, whether its button is down, and whether it applies to this stone.
  listCommands() {
    const { prism } = this;
    const change = (action) => () => {
      action();
      this.fill();
    };
    const commands = {
      0: { run: () => this.reset() },
      a: { run: () => prism.toggleTurning(), isOn: () => prism.turning, applies: () => !prism.flat },
      w: { run: change(() => (prism.flat = !prism.flat)), isOn: () => prism.flat },
      c: { run: change(() => this.swapFigure()), isOn: () => this.circuit },
      l: { run: change(() => this.nextStyle()) },
      p: { run: () => (this.playing = !this.playing), isOn: () => this.playing },
    };
    for (const index of [0, 1, 2, 3]) {
      commands[index + 1] = {
        run: () => this.bringForward(index),
        isOn: () => !prism.flat && prism.front === index,
        applies: () => index < prism.faces.length,
      };
    }
    return commands;
  }

  press(event) {
    if (event.key === "Escape") this.callout.pin(null);
    const command = event.key.length === 1 && this.commands[event.key.toLowerCase()];
    if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault(); // or the drop-down would jump to the entry that starts with this key
    if (command.applies?.() ?? true) command.run();
  }

  reset() {
    this.bringForward(0);
    this.prism.reset();
    this.playing = true;
    this.goTo(0);
  }

  bringForward(index) {
    this.callout.pin(null);
    this.prism.face(index);
    if (!this.prism.flat) return;
    this.prism.flat = false;
    this.fill();
  }

  swapFigure() {
    this.circuit = !this.circuit;
    if (!this.prism.flat) this.prism.face(2);
  }

  nextStyle() {
    this.style = Page.STYLES[(Page.STYLES.indexOf(this.style) + 1) % Page.STYLES.length];
    if (!this.prism.flat) this.prism.face(0);
  }

  pick(index) {
    this.stone = this.stones[index];
    const { title, blurb, symbols, curves } = this.stone.data;
    byId("title").textContent = title;
    byId("blurb").textContent = blurb;
    document.body.classList.toggle("trains", curves.length > 0);
    byId("trace").hidden = curves.length === 0;
    byId("timeline").hidden = this.stone.moments === 0;
    byId("scrubber").max = Math.max(this.stone.moments - 1, 0);
    this.prism.setFaces([...document.querySelectorAll(".face:not([hidden])")]);
    this.callout.symbols = symbols;
    this.moment = 0;
    this.fill();
  }

  fill() {
    this.callout.pin(null);
    document.body.classList.toggle("flat", this.prism.flat);
    this.stone.fill({ style: this.style, circuit: this.circuit, flat: this.prism.flat });
    this.prism.faces.forEach((face) => this.callout.adopt(face));
    this.prism.place();
    this.goTo(this.moment);
  }

  // Only the width counts: a phone's height changes whenever its address bar slides.
  watchSize() {
    let width = innerWidth;
    addEventListener("resize", () => {
      if (innerWidth !== width) this.fill();
      width = innerWidth;
    });
  }

  goTo(moment) {
    this.moment = moment;
    this.waited = 0;
    byId("scrubber").value = moment;
    byId("moment").textContent = this.stone.show(moment);
    byId("scrubber").setAttribute("aria-valuetext", byId("moment").textContent);
  }

  // A pass takes about ten seconds, and rests on its last moment.
  play(seconds) {
    const { moments } = this.stone;
    this.waited += seconds;
    const wait = this.moment === moments - 1 ? 1.5 : Math.min(10 / moments, 1);
    if (moments > 1 && this.waited >= wait) this.goTo((this.moment + 1) % moments);
  }

  animate(now, before) {
    const seconds = Math.min((now - before) / 1000, 0.25);
    this.prism.advance(seconds, this.callout.isOpen);
    this.callout.follow();
    if (this.playing) this.play(seconds);
    for (const button of document.querySelectorAll("[data-key]")) {
      const { isOn, applies } = this.commands[button.dataset.key];
      if (isOn && button.ariaPressed !== String(isOn())) button.ariaPressed = isOn();
      if (applies) button.disabled = !applies();
    }
    requestAnimationFrame((next) => this.animate(next, now));
  }
}

// Fitting measures text, so it waits for the fonts.
Promise.all([...document.fonts].map((font) => font.load())).finally(() => new Page());
