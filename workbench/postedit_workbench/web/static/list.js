// A long list, of which only the rows near the screen exist. `pinned` keeps its row wherever it is.

const GUESS = 72; // pixels, for a row that has not been seen
const MARGIN = 500; // pixels of rows beyond each edge

export class List {
  rows = new Map();
  items = [];
  pinned = null;
  #scroller;
  #body;
  #create;
  #laidOut;
  #heights = new WeakMap();
  #indices = new Map();
  #tops = [0];
  #frame = 0;

  /** `create` makes an item's row, which has an `element`. `laidOut` is called when new rows have come. */
  constructor(scroller, body, create, laidOut) {
    [this.#scroller, this.#body, this.#create, this.#laidOut] = [scroller, body, create, laidOut];
    scroller.addEventListener("scroll", () => this.refresh());
    new ResizeObserver(() => this.refresh()).observe(scroller);
  }

  indexOf(item) {
    return this.#indices.get(item) ?? -1;
  }

  show(items) {
    this.#steadily(() => {
      this.items = items;
      this.#indices = new Map(items.map((item, index) => [item, index]));
    });
    this.#layOut();
  }

  refresh() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#layOut();
    });
  }

  /** Scrolls only if the row is out of sight, or close to the lower edge. */
  reveal(item) {
    const index = this.indexOf(item);
    const { scrollTop, clientHeight } = this.#scroller;
    if (this.#tops[index] < scrollTop || this.#tops[index + 1] > scrollTop + 0.8 * clientHeight) {
      this.#scroller.scrollTop = this.#tops[index] - clientHeight / 4;
    }
    this.#layOut();
  }

  #layOut() {
    let grew = false;
    for (let round = 0; round < 4; round++) {
      grew = this.#populate() || grew;
      const heights = [...this.rows].map(([item, row]) => [item, row.element.offsetHeight]);
      if (heights.every(([item, height]) => this.#heights.get(item) === height)) break;
      this.#steadily(() => heights.forEach(([item, height]) => this.#heights.set(item, height)));
    }
    for (const [item, row] of this.rows) row.element.style.top = `${this.#tops[this.indexOf(item)]}px`;
    if (grew) this.#laidOut();
  }

  /** Changes items or heights without moving what the person is looking at. */
  #steadily(change) {
    const { scrollTop, clientHeight } = this.#scroller;
    const pinnedTop = this.#tops[this.indexOf(this.pinned)];
    const seen = scrollTop <= pinnedTop && pinnedTop < scrollTop + clientHeight;
    const anchor = seen ? this.pinned : this.items[this.#indexAt(scrollTop)];
    const before = this.#tops[this.indexOf(anchor)];
    change();
    this.#tops = [0];
    for (const item of this.items) this.#tops.push(this.#tops.at(-1) + (this.#heights.get(item) ?? GUESS));
    this.#body.style.height = `${this.#tops.at(-1)}px`;
    const moved = this.#tops[this.indexOf(anchor)] - before;
    if (moved && scrollTop) this.#scroller.scrollTop = scrollTop + moved;
  }

  #indexAt(y) {
    const after = this.#tops.findIndex((top) => top > y);
    return after < 0 ? this.items.length : Math.max(0, after - 1);
  }

  /** Rows stand in the list's order, and one that stays is not moved, which would take its focus. */
  #populate() {
    const { scrollTop, clientHeight } = this.#scroller;
    const wanted = new Set(
      this.items.slice(this.#indexAt(scrollTop - MARGIN), this.#indexAt(scrollTop + clientHeight + MARGIN) + 1),
    );
    if (this.#indices.has(this.pinned)) wanted.add(this.pinned);
    for (const [item, row] of this.rows) if (!wanted.has(item) && this.rows.delete(item)) row.element.remove();
    const grew = this.rows.size < wanted.size;
    let next = this.#body.firstChild;
    for (const item of [...wanted].sort((a, b) => this.indexOf(a) - this.indexOf(b))) {
      if (!this.rows.has(item)) this.rows.set(item, this.#create(item));
      const { element } = this.rows.get(item);
      if (element === next) next = next.nextSibling;
      else this.#body.insertBefore(element, next);
    }
    return grew;
  }
}
