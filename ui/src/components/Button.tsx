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
  /** It acts at once, so it takes no press just after it has moved. See state/steady.ts. */
  steady?: boolean;
  /** While a promise from this is pending, further presses are ignored. */
  onClick?: () => unknown;
}

export function Button({ look = "plain", icon, label, shortcut, steady, onClick, children, ...rest }: Props) {
  const [busy, setBusy] = useState(false);
  const press = () => {
    const work = busy ? undefined : onClick?.();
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
      data-steady={steady && String(children)}
      onClick={press}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
