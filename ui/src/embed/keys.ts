/**
 * The page around the frame can move the focus into it while a person types. So keys count only once the
 * person has entered the frame, by a click or a Tab, and for as long as the focus stays where they left it.
 */
export function guardKeys(): void {
  let entered = false;
  let leftOn: Element | null = null;

  const enter = () => {
    entered = true;
  };
  addEventListener("pointerdown", enter, true);
  addEventListener("keyup", (event) => event.key === "Tab" && enter(), true);

  // A switch to another tab or window leaves the frame's focused element as it is. A move of the focus
  // to the page around the frame clears it.
  addEventListener("blur", () => {
    leftOn = entered && document.activeElement !== document.body ? document.activeElement : null;
    entered = false;
  });
  addEventListener("focus", () => {
    entered ||= document.activeElement === leftOn;
  });

  const screen = (event: KeyboardEvent) => {
    if (entered || event.key === "Tab") return;
    event.stopImmediatePropagation();
    event.preventDefault();
  };
  addEventListener("keydown", screen, true);
}
