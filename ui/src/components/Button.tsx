import type { ButtonHTMLAttributes } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "./Icon";

interface Props
  extends Pick<ButtonHTMLAttributes, "children" | "disabled" | "type" | "title" | "aria-expanded"> {
  look?: "plain" | "primary" | "danger" | "quiet";
  icon?: IconName;
  /** The name of a button that shows only its icon. */
  label?: string;
  shortcut?: string;
  /** While a promise from this is pending, further presses are ignored. */
  onClick?: () => unknown;
}

export function Button({ look = "plain", icon, label, shortcut, onClick, children, ...rest }: Props) {
  const [busy, setBusy] = useState(false);
  const press = (event: MouseEvent) => {
    // By a double click's second half, the next task's Merge or Allow may be in this place.
    const doubled = event.detail > 1 && children;
    const work = busy || doubled ? undefined : onClick?.();
    if (!(work instanceof Promise)) return;
    setBusy(true);
    work.finally(() => setBusy(false));
  };
  return (
    <button
      type="button"
      class={`button ${look} ${children ? "" : "square"}`}
      title={label}
      aria-label={label}
      aria-keyshortcuts={shortcut}
      aria-busy={busy}
      onClick={press}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
