// The stone as a solid: a prism of faces that turns by itself, by dragging, or to a chosen face. `turn` counts
// faces, so face n is in front when it is n.
class Prism {
  static SECONDS_PER_FACE = 7;

  constructor(stage, solid, calm) {
    this.solid = solid;
    this.calm = calm;
    this.faces = [];
    this.turn = 0;
    this.goal = null;
    this.turning = !calm;
    this.flat = false;
    stage.addEventListener("pointerdown", (event) => this.press(event));
    addEventListener("pointermove", (event) => this.drag(event));
    addEventListener("pointerup", () => this.release());
    addEventListener("pointercancel", () => this.release());
    stage.addEventListener("focusin", (event) => {
      if (event.target.matches(":focus-visible")) this.face(this.faces.indexOf(event.target.closest(".face")));
    });
  }

  get front() {
    const count = this.faces.length;
    return ((Math.round(this.goal ?? this.turn) % count) + count) % count;
  }

  // The same face stays in front, if the new stone has it.
  setFaces(faces) {
    const front = this.faces.length > 0 ? this.front : 0;
    this.faces = faces;
    this.turn = front < faces.length ? front : 0;
    this.goal = null;
  }

  // From the front to this face by the shorter way round, in faces.
  offset(index) {
    const turns = (index - this.turn) / this.faces.length;
    return (turns - Math.round(turns)) * this.faces.length;
  }

  face(index) {
    this.turning = false;
    this.goal = Math.round(this.turn + this.offset(index));
  }

  jumpTo(index) {
    Object.assign(this, { turning: false, goal: null, turn: index });
    this.place();
  }

  reset() {
    this.face(0);
    this.turning = true;
  }

  // A stone that stops comes to rest on a face.
  toggleTurning() {
    if (this.turning) this.face(this.front);
    else this.turning = true;
  }

  press(event) {
    if (event.target.closest("button, summary")) return this.face(this.front);
    const onScrollBar = event.target.matches(".content") && event.offsetY >= event.target.clientHeight;
    if (!this.flat && event.button === 0 && !onScrollBar) this.grip = { x: event.clientX, turn: this.turn };
  }

  drag(event) {
    if (!this.grip) return;
    const moved = event.clientX - this.grip.x;
    this.grip.dragged ||= Math.abs(moved) > DRAG_THRESHOLD;
    if (!this.grip.dragged) return;
    this.turning = false;
    this.goal = null;
    this.turn = this.grip.turn - moved / Math.min(this.solid.offsetWidth, 500);
  }

  // A drag of a fifth of a face is enough to reach the next.
  release() {
    if (this.grip?.dragged) this.goal = Math.round(this.turn + 0.3 * Math.sign(this.turn - this.grip.turn));
    this.grip = null;
  }

  advance(seconds, held) {
    if (this.goal !== null) {
      const left = (this.goal - this.turn) * Math.exp(-9 * seconds);
      const arrived = this.calm || Math.abs(left) < 0.002;
      this.turn = arrived ? this.goal : this.goal - left;
      if (arrived) this.goal = null;
    } else if (this.turning && !held && !this.flat && !this.grip) {
      // It lingers while a face is square on, and hurries past the corners.
      const pace = 0.13 + 6 * Math.sin(Math.PI * this.turn) ** 2;
      this.turn += (pace * seconds) / Prism.SECONDS_PER_FACE;
    }
    this.place();
  }

  place() {
    const width = this.solid.offsetWidth;
    const state = [this.turn, this.flat, width, this.faces.length].join();
    if (state === this.placed) return;
    this.placed = state;

    const angle = (2 * Math.PI) / this.faces.length;
    const radius = width / 2 / Math.tan(angle / 2);
    const swing = Math.abs(this.turn - Math.round(this.turn)) * angle;
    // It backs away as a corner swings forward, so that it stays within the stage.
    const depth = radius * Math.cos(swing) + 0.8 * width * Math.sin(swing);
    this.solid.style.transform = `translateZ(${-depth}px) rotateY(${-this.turn * angle}rad)`;
    this.faces.forEach((face, index) => {
      const facing = Math.cos(this.offset(index) * angle);
      face.style.transform = `rotateY(${index * angle}rad) translateZ(${radius}px)`;
      face.style.setProperty("--shade", (0.2 * (1 - facing)).toFixed(3));
      face.inert = !this.flat && facing < 0.5;
    });
  }
}
