/** The longest gap between two keys of someone who is typing a sentence. */
const TYPING_MS = 700;
const FIELD = "input:not([type=checkbox]), textarea, select";

/**
 * Shortcuts are declared where they act: a key presses, or focuses, the control that names it in
 * `aria-keyshortcuts`. So a shortcut exists exactly while its control does.
 *
 * A sentence typed outside any field must do nothing. A letter that is no shortcut shows that one is being
 * typed, and keys are then ignored until the typing stops. A capital could be a sentence's first letter,
 * so it acts only if no other key follows at once.
 */
export function keyHandler(root: HTMLElement): (event: KeyboardEvent) => void {
  let typingUntil = 0;
  let capital: number | undefined;

  return (event) => {
    const { key, timeStamp } = event;
    const target = event.composedPath()[0] as HTMLElement;
    if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Shift" || (event.repeat && isCapital(key))) return;
    const inDialog = Boolean(root.querySelector("dialog[open]"));
    if (target.matches(FIELD)) return void (key === "Escape" && !inDialog && root.focus());

    const control = inDialog ? undefined : controlFor(root, target, key);
    const continues = timeStamp < typingUntil && (key.length === 1 || key === "Enter");
    clearTimeout(capital);
    if (continues || (!control && /^\p{L}$/u.test(key))) {
      typingUntil = timeStamp + TYPING_MS;
      return event.preventDefault();
    }
    if (!control) return;
    event.preventDefault();
    if (isCapital(key)) {
      typingUntil = timeStamp + TYPING_MS;
      capital = setTimeout(() => control.isConnected && control.click(), TYPING_MS);
    } else if (key === "j" || key === "k" || control.matches(FIELD)) control.focus();
    else if (!event.repeat) control.click();
  };
}

/** Submits the form on Ctrl+Enter or ⌘+Enter. */
export function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  (event.currentTarget as HTMLFormElement).requestSubmit();
}

/** The item `step` places on from `from`, stopping at the ends. */
export function neighbour<T>(items: readonly T[], from: T, step: number): T | undefined {
  return items[Math.min(Math.max(items.indexOf(from) + step, 0), items.length - 1)];
}

function isCapital(key: string): boolean {
  return /^[A-Z]$/.test(key);
}

function controlFor(root: HTMLElement, focused: HTMLElement, key: string): HTMLElement | undefined {
  const usable = (selector: string) =>
    [...root.querySelectorAll<HTMLElement>(selector)].filter((each) => !each.closest("[inert]"));
  if (key === "j" || key === "k") return neighbour(usable("[data-row]"), focused, key === "j" ? 1 : -1);
  if (key === "x") return focused.closest(".row")?.querySelector<HTMLElement>("[type=checkbox]") ?? undefined;
  const name = isCapital(key) ? `Shift+${key}` : key;
  return usable("[aria-keyshortcuts]").find((each) => each.getAttribute("aria-keyshortcuts") === name);
}
