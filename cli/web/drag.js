// Dragging a piece from one cell of a board to another, with a mouse or a finger.

/** A press that moves less than so many pixels is a click. */
const SLACK = 6;

/** @type {(grid: HTMLElement, drop: (from: number, to: number) => unknown) => void} */
export function allowDragging(grid, drop) {
  /** @param {Element | null | undefined} cell */
  const placeOf = (cell) => Number(cell?.getAttribute("data-place") ?? NaN);
  grid.addEventListener("pointerdown", (press) => {
    const from = press.target instanceof Element ? press.target.closest(".source, .picked") : null;
    const piece = from?.querySelector("svg");
    if (!from || !piece || press.button) return;
    const gesture = new AbortController();
    const { signal } = gesture;
    const end = () => {
      gesture.abort();
      from.classList.remove("dragged");
      piece.style.transform = "";
    };
    /** @param {PointerEvent} event */
    const follow = ({ clientX, clientY }) => {
      const [x, y] = [clientX - press.clientX, clientY - press.clientY];
      if (Math.hypot(x, y) > SLACK) from.classList.add("dragged");
      if (from.matches(".dragged")) piece.style.transform = `translate(${x}px, ${y}px)`;
    };
    /** @param {PointerEvent} event */
    const release = ({ clientX, clientY }) => {
      end();
      const to = document.elementFromPoint(clientX, clientY)?.closest(".cell");
      if (to && to !== from) drop(placeOf(from), placeOf(to));
    };
    addEventListener("pointermove", follow, { signal });
    addEventListener("pointerup", release, { signal });
    addEventListener("pointercancel", end, { signal });
  });
}
