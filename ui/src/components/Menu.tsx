import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { neighbour } from "../state/keys";
import { Icon } from "./Icon";

interface MenuItem {
  label: string;
  danger?: boolean;
  run: () => unknown;
}

const GAP = 4;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** A popover, so that no scrolling parent clips it and the browser closes it on a click elsewhere. */
export function Menu({ label, items, shortcut }: { label: string; items: MenuItem[]; shortcut?: string }) {
  const id = useId();
  const opener = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const buttons = () => [...(list.current?.querySelectorAll("button") ?? [])];

  // The items are those of the moment when it opened, so none moves if the task changes meanwhile.
  const [open, setOpen] = useState<MenuItem[]>();
  useLayoutEffect(() => {
    if (!open || !list.current || !opener.current) return;
    placeBy(opener.current.getBoundingClientRect(), list.current);
    list.current.querySelector("button")?.focus();
  }, [open]);

  const navigate = (event: KeyboardEvent) => {
    event.stopPropagation();
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    neighbour(buttons(), event.target as HTMLButtonElement, step)?.focus();
  };
  const choose = (item: MenuItem) => {
    list.current?.hidePopover();
    item.run();
  };
  if (!items.length) return null;
  return (
    <>
      <button
        ref={opener}
        type="button"
        class="button quiet square"
        aria-label={label}
        aria-haspopup="menu"
        aria-keyshortcuts={shortcut}
        popovertarget={id}
      >
        <Icon name="more" />
      </button>
      <div
        ref={list}
        id={id}
        class="menu"
        popover="auto"
        role="menu"
        aria-label={label}
        onKeyDown={navigate}
        onToggle={(event) => setOpen(event.newState === "open" ? items : undefined)}
      >
        {open?.map((item) => (
          <button
            key={item.label}
            type="button"
            role="menuitem"
            class={item.danger ? "red" : ""}
            onClick={() => choose(item)}
          >
            {item.label}
          </button>
        ))}
      </div>
    </>
  );
}

function placeBy(anchor: DOMRect, menu: HTMLElement): void {
  const fitsBelow = anchor.bottom + menu.offsetHeight + GAP < innerHeight;
  const top = fitsBelow ? anchor.bottom + GAP : anchor.top - menu.offsetHeight - GAP;
  menu.style.inset = `${Math.max(GAP, top)}px auto auto ${Math.max(GAP, anchor.right - menu.offsetWidth)}px`;
}
