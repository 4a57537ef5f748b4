// The one callout, and the lighting of its symbol on every face.
class Callout {
  constructor(stage, box) {
    this.stage = stage;
    this.box = box;
    this.symbols = {};
    const tokenOf = (event) => event.target.closest("[data-symbol]");
    stage.addEventListener("pointerover", (event) => event.buttons || this.show(tokenOf(event) ?? this.pinned));
    stage.addEventListener("pointerleave", () => this.show(this.pinned));
    stage.addEventListener("focusin", (event) => this.pin(tokenOf(event)));
    stage.addEventListener("focusout", () => this.pin(null));
    document.addEventListener("click", (event) => this.pin(tokenOf(event)));
  }

  get isOpen() {
    return !this.box.hidden;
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
    const part = (tag, className) =>
      Object.assign(document.createElement(tag), { className, textContent: symbol[className] ?? "" });
    this.box.replaceChildren(part("span", "name"), part("span", "role"), part("div", "type"), part("div", "doc"));
    if (symbol.mathml) this.box.firstChild.insertAdjacentHTML("afterend", symbol.mathml);
  }

  // Below its token if there is room, and else above it.
  follow() {
    if (!this.token) return;
    const margin = 8;
    const at = this.token.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.box;
    const { clientWidth, clientHeight } = document.documentElement;
    const left = Math.min(at.left + (at.width - width) / 2, clientWidth - width - margin);
    const top = at.bottom + height + 2 * margin < clientHeight ? at.bottom + margin : at.top - height - margin;
    this.box.style.left = `${Math.max(left, margin)}px`;
    this.box.style.top = `${Math.max(top, margin)}px`;
  }
}
