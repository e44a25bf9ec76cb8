/** About the time that a person needs to see a change and hold back a press. */
const SETTLING_MS = 600;

/**
 * A press is aimed at what was there a moment ago. So a control marked `data-steady` takes no click or tap
 * just after it has appeared, moved, or changed the value of that mark. The reader's own scrolling is exempt.
 */
export function keepSteady(root: HTMLElement, onRefused: () => void, signal: AbortSignal): void {
  const places = new WeakMap<HTMLElement, string>();
  const timers = new WeakMap<HTMLElement, number>();
  let redrawn = false;

  const unsettle = (control: HTMLElement) => {
    control.ariaDisabled = "true";
    clearTimeout(timers.get(control));
    timers.set(
      control,
      setTimeout(() => control.removeAttribute("aria-disabled"), SETTLING_MS),
    );
  };
  const measure = () => {
    for (const control of root.querySelectorAll<HTMLElement>("[data-steady]")) {
      const { x, y } = control.getBoundingClientRect();
      const place = [Math.round(x), Math.round(y), control.dataset.steady].join();
      if (redrawn && place !== places.get(control)) unsettle(control);
      places.set(control, place);
    }
    redrawn = false;
  };
  const screen = (click: MouseEvent) => {
    measure();
    const byPointer = click.detail > 0;
    if (!byPointer || !(click.target as Element).closest("[data-steady][aria-disabled]")) return;
    click.stopPropagation();
    click.preventDefault();
    if (click.detail === 1) onRefused();
  };

  const observer = new MutationObserver(() => {
    if (!redrawn) requestAnimationFrame(measure);
    redrawn = true;
  });
  observer.observe(root, { childList: true, characterData: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
  root.addEventListener("scroll", measure, { capture: true, signal });
  root.addEventListener("click", screen, { capture: true, signal });
}
