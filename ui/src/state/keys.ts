/**
 * Shortcuts are declared where they act: a key presses, or focuses, the control that names it in
 * `aria-keyshortcuts`. So a shortcut exists exactly while its control does.
 */
export function handleKey(root: HTMLElement, event: KeyboardEvent): void {
  const target = event.composedPath()[0] as HTMLElement;
  if (event.defaultPrevented || event.isComposing || root.querySelector("dialog[open]")) return;
  if (target.matches("input, textarea, select")) {
    if (event.key === "Escape") root.focus();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const control = controlFor(root, target, event.key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input, textarea, [data-row]")) control.focus();
  else if (!event.repeat) control.click();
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

function controlFor(root: HTMLElement, focused: HTMLElement, key: string): HTMLElement | undefined {
  const usable = (selector: string) =>
    [...root.querySelectorAll<HTMLElement>(selector)].filter((each) => !each.closest("[inert]"));
  if (key === "j" || key === "k") return neighbour(usable("[data-row]"), focused, key === "j" ? 1 : -1);
  const name = /^[A-Z]$/.test(key) ? `Shift+${key}` : key;
  return usable("[aria-keyshortcuts]").find((each) => each.getAttribute("aria-keyshortcuts") === name);
}
