// The controls: the drop-down, the keys and their buttons, the scrubber, and the address.
class Page {
  // What each face can show, in the order of the faces. A link names these.
  static MODES = {
    math: ["index", "matrix", "ledger", "short"],
    source: ["m", "cost"],
    figure: ["dataflow", "circuit", "fusion"],
    trace: ["trace"],
  };
  static FACES = Object.keys(Page.MODES);

  constructor() {
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.stones = [...document.querySelectorAll(".stone-data")].map((element) => new Stone(element));
    this.prism = new Prism(byId("stage"), byId("stone"), calm);
    this.callout = new Callout(byId("stage"), byId("callout"));
    this.faces = new Faces(new Figure(Faces.content("figure"), () => this.turnTo("figure"), (name) => this.toggleCall(name)));
    const figure = this.stones[0].data.fused ? "fusion" : "dataflow";
    this.firstModes = { math: document.body.dataset.math, source: "m", figure, trace: "trace" };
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
    addEventListener("hashchange", () => this.followLink());
    this.followLink();
    this.watchSize();
    requestAnimationFrame((now) => this.animate(now, now));
  }

  // For each key: what it does, whether its button is down, and whether it applies to this stone.
  listCommands() {
    const { prism } = this;
    const { zoom } = this.faces.figure;
    const swap = (face, mode) => ({
      run: () => this.setMode(face, this.modes[face] === mode ? Page.MODES[face][0] : mode),
      isOn: () => this.modes[face] === mode,
      applies: () => this.stone.has(mode),
    });
    const zooming = (run) => ({ run, applies: () => Boolean(zoom.svg) });
    const commands = {
      0: { run: () => this.reset() },
      a: { run: () => prism.toggleTurning(), isOn: () => prism.turning, applies: () => !prism.flat },
      w: { run: () => this.layOut(!prism.flat), isOn: () => prism.flat },
      o: swap("source", "cost"),
      c: swap("figure", "circuit"),
      k: swap("figure", "fusion"),
      l: { run: () => this.nextStyle() },
      x: { run: () => this.copyLatex(), applies: () => this.stone.has(`${this.modes.math} latex`) },
      "+": zooming(() => zoom.by(Zoom.STEP)),
      "-": zooming(() => zoom.by(1 / Zoom.STEP)),
      f: zooming(() => zoom.fit()),
      p: { run: () => (this.playing = !this.playing), isOn: () => this.playing },
    };
    commands["="] = commands["+"];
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
    if (!command || event.ctrlKey || event.metaKey || event.altKey || event.target.closest?.("#slices")) return;
    event.preventDefault(); // or the drop-down would jump to the entry that starts with this key
    if (command.applies?.() ?? true) command.run();
  }

  reset() {
    this.bringForward(0);
    this.prism.reset();
    this.playing = true;
    this.fill();
    this.goTo(0);
  }

  turnTo(face) {
    if (!this.prism.flat) this.prism.face(Page.FACES.indexOf(face));
  }

  bringForward(index) {
    this.callout.pin(null);
    this.prism.face(index);
    if (this.prism.flat) this.layOut(false);
  }

  layOut(flat) {
    this.prism.flat = flat;
    this.fill();
  }

  setMode(face, mode) {
    this.modes[face] = mode;
    this.turnTo(face);
    this.fill();
  }

  // The figure keeps any zoom that the reader gave it.
  toggleCall(name) {
    const { figure } = this.faces;
    const { scale, first } = figure.zoom;
    const { scrollLeft, scrollTop } = figure.content;
    this.stone.layouts[this.modes.figure] = figure.layoutAfter(name);
    this.setMode("figure", this.modes.figure);
    if (scale !== first) figure.zoom.resize(scale);
    figure.content.scrollTo(scrollLeft, scrollTop);
    figure.reveal(name);
  }

  nextStyle() {
    const styles = Page.MODES.math;
    this.setMode("math", styles[(styles.indexOf(this.modes.math) + 1) % styles.length]);
  }

  // A frame in a notebook may not use the clipboard, but may still answer a copy.
  async copyLatex() {
    const latex = this.stone.views(`${this.modes.math} latex`)[0].content.textContent;
    const answer = (event) => {
      event.clipboardData.setData("text/plain", latex);
      event.preventDefault();
    };
    this.turnTo("math");
    document.addEventListener("copy", answer);
    let copied = document.execCommand("copy");
    document.removeEventListener("copy", answer);
    copied ||= await navigator.clipboard?.writeText(latex).then(() => true, () => false);
    byId("copied").textContent = copied ? "Copied" : "The browser refused";
  }

  pick(index) {
    this.stone = this.callout.stone = this.stones[index];
    const { title, blurb, curves } = this.stone.data;
    byId("picker").selectedIndex = index;
    byId("title").textContent = title;
    byId("blurb").textContent = blurb;
    document.body.classList.toggle("trains", curves.length > 0);
    byId("trace").hidden = curves.length === 0;
    byId("timeline").hidden = this.stone.moments === 0;
    byId("scrubber").max = Math.max(this.stone.moments - 1, 0);
    this.prism.setFaces([...document.querySelectorAll(".face:not([hidden])")]);
    for (const face of ["source", "figure"]) if (!this.stone.has(this.modes[face])) this.modes[face] = Page.MODES[face][0];
    this.offerSlices();
    this.moment = 0;
    byId("moment").textContent = this.stone.inWords(0); // it may wrap, and take room from the faces
    this.fill();
  }

  offerSlices() {
    const { choices, slices } = this.stone;
    byId("slices").replaceChildren();
    for (const { id, name, kept, labels } of choices) {
      const select = addHtml(addHtml(byId("slices"), "label", { textContent: name }), "select", { name });
      for (let at = 0; at < kept; at++) select.add(new Option(labels?.[at] ?? at));
      select.selectedIndex = slices[id] ?? 0;
      select.addEventListener("change", () => {
        slices[id] = select.selectedIndex;
        this.goTo(this.moment);
      });
    }
  }

  fill() {
    this.callout.pin(null);
    byId("copied").textContent = "";
    document.body.classList.toggle("flat", this.prism.flat);
    this.faces.fill(this.stone, this.modes, this.prism.flat && !Page.isWide());
    this.prism.faces.forEach((face) => this.callout.adopt(face));
    this.prism.place();
    this.goTo(this.moment);
  }

  // As page.css has it: the faces that lie side by side then share the window.
  static isWide = () => matchMedia("(min-width: 1000px)").matches;

  // On a phone only the width counts, since the height changes whenever its address bar slides.
  watchSize() {
    const measure = () => String([innerWidth, Page.isWide() && innerHeight]);
    let size = measure();
    addEventListener("resize", () => {
      if (measure() !== size) this.fill();
      size = measure();
    });
  }

  // As in #model/matrix/circuit: a stone's name or number, then modes. The last one's face is in front, unless it is `all`.
  get link() {
    const { prism, stone, stones, modes } = this;
    const { name } = stone.data;
    const words = [this.stoneCalled(name) === stones.indexOf(stone) ? name : stones.indexOf(stone) + 1];
    const front = prism.flat || prism.turning ? null : Page.FACES[prism.front];
    words.push(...Page.FACES.filter((face) => face !== front && modes[face] !== this.firstModes[face]).map((face) => modes[face]));
    if (prism.flat || front) words.push(prism.flat ? "all" : modes[front]);
    return `#${words.map(encodeURIComponent).join("/")}`;
  }

  // Negative if there is none.
  stoneCalled(name) {
    const byNumber = this.stones.findIndex((_, index) => name === String(index + 1));
    return byNumber >= 0 ? byNumber : this.stones.findIndex(({ data }) => data.name === name);
  }

  followLink() {
    const [name, ...words] = location.hash.slice(1).split("/").map((word) => new URLSearchParams(`=${word}`).get(""));
    const faceOf = (word) => Page.FACES.find((face) => Page.MODES[face].includes(word));
    this.modes = { ...this.firstModes };
    for (const word of words.filter(faceOf)) this.modes[faceOf(word)] = word;
    this.prism.flat = words.includes("all");
    this.pick(Math.max(this.stoneCalled(name), 0));
    const front = Page.FACES.indexOf(faceOf(words.at(-1)) ?? words.at(-1));
    if (front >= 0 && front < this.prism.faces.length) this.prism.jumpTo(front);
    this.linked = this.link;
  }

  // A frame in a notebook has no address of its own.
  updateLink() {
    const { link } = this;
    if (link !== this.linked && location.protocol !== "about:") history.replaceState(null, "", link);
    this.linked = link;
  }

  goTo(moment) {
    this.moment = moment;
    this.waited = 0;
    this.faces.show(moment);
    this.callout.showMoment(moment);
    byId("scrubber").value = moment;
    byId("moment").textContent = this.stone.inWords(moment);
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
    requestAnimationFrame((next) => this.animate(next, now));
    const seconds = Math.min((now - before) / 1000, 0.25);
    this.prism.advance(seconds, this.callout.isOpen);
    this.callout.follow();
    if (this.playing) this.play(seconds);
    for (const button of document.querySelectorAll("[data-key]")) {
      const { isOn, applies } = this.commands[button.dataset.key];
      if (isOn && button.ariaPressed !== String(isOn())) button.ariaPressed = isOn();
      if (applies) button.disabled = !applies();
    }
    this.updateLink();
  }
}

// Fitting measures text, so it waits for the fonts.
Promise.all([...document.fonts].map((font) => font.load())).finally(() => new Page());
