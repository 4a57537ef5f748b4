// Zooms the <svg> in a scrolling element by resizing it, so that scroll bars, touch and the arrow keys all pan it. A
// mouse drags it.
class Zoom {
  static LARGEST = 6;
  static STEP = 1.4;

  // `used` is called whenever the reader moves it.
  constructor(content, used) {
    this.content = content;
    this.used = used;
    content.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    content.addEventListener("touchstart", (event) => (this.spread = Zoom.pinch(event)?.spread), { passive: true });
    content.addEventListener("touchmove", (event) => this.touch(event), { passive: false });
    content.addEventListener("pointerdown", (event) => this.press(event));
    addEventListener("pointermove", (event) => this.drag(event));
    addEventListener("pointerup", () => (this.grip = null));
    content.addEventListener("click", (event) => this.dragged && event.stopPropagation(), { capture: true });
  }

  // `whole` is the scale at which all of it is in view.
  attach(svg, { scale, whole }) {
    Object.assign(this, { svg, whole, first: scale });
    if (svg) this.resize(scale);
  }

  get overflows() {
    const { scrollWidth, clientWidth, scrollHeight, clientHeight } = this.content;
    return scrollWidth > clientWidth || scrollHeight > clientHeight;
  }

  resize(scale) {
    const { width, height } = this.svg.viewBox.baseVal;
    this.scale = Math.min(Math.max(scale, Math.min(this.whole, this.first)), Zoom.LARGEST);
    this.svg.setAttribute("width", Math.floor(width * this.scale));
    this.svg.setAttribute("height", Math.floor(height * this.scale));
    this.content.classList.toggle("pans", this.content.scrollWidth > this.content.clientWidth);
  }

  // What lies under the point stays there.
  by(factor, { x, y } = centreOf(this.content)) {
    if (!this.svg) return;
    this.used();
    const before = this.svg.getBoundingClientRect();
    this.resize(this.scale * factor);
    const after = this.svg.getBoundingClientRect();
    this.content.scrollBy(
      after.left + ((x - before.left) * after.width) / before.width - x,
      after.top + ((y - before.top) * after.height) / before.height - y,
    );
  }

  // Shows the whole figure or, if it is in view already, goes back to the first scale.
  fit() {
    this.by((Math.abs(this.scale - this.whole) < 1e-6 ? this.first : this.whole) / this.scale);
  }

  // A pinch on a touchpad comes as the wheel with Ctrl.
  wheel(event) {
    this.used();
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.by(Zoom.STEP ** -Math.min(Math.max(event.deltaY / 30, -1), 1), event);
  }

  static pinch({ touches: [a, b] }) {
    const spread = b && Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    return b && { spread, x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 };
  }

  touch(event) {
    const pinch = Zoom.pinch(event);
    if (!pinch || !this.spread) return;
    if (event.cancelable) event.preventDefault();
    this.by(pinch.spread / this.spread, pinch);
    this.spread = pinch.spread;
  }

  // A figure that is all in view leaves the drag to turn the stone.
  press(event) {
    const { content } = this;
    this.dragged = false;
    if (!event.isPrimary) return event.stopPropagation();
    if (event.pointerType === "touch" || event.button !== 0 || !this.overflows) return;
    event.stopPropagation();
    this.used();
    const onScrollBar = event.target === content && (event.offsetX >= content.clientWidth || event.offsetY >= content.clientHeight);
    if (!onScrollBar) this.grip = { x: event.x, y: event.y, left: content.scrollLeft, top: content.scrollTop };
  }

  drag({ x, y }) {
    if (!this.grip) return;
    this.dragged ||= Math.hypot(x - this.grip.x, y - this.grip.y) > DRAG_THRESHOLD;
    if (this.dragged) this.content.scrollTo(this.grip.left + this.grip.x - x, this.grip.top + this.grip.y - y);
  }
}
