import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  summary: ComponentChildren;
  class?: string;
  open?: boolean;
  /** A stop for the j and k keys. */
  row?: boolean;
  children: ComponentChildren;
}

/** Its content costs nothing until it is first opened, and keeps its state after that. */
export function Fold({ summary, open: atFirst = false, row, children, class: name = "" }: Props) {
  const [open, setOpen] = useState(atFirst);
  const [opened, setOpened] = useState(atFirst);
  const toggle = (event: Event) => {
    setOpen((event.target as HTMLDetailsElement).open);
    setOpened(true);
  };

  // A conversation is anchored at its end, so what unfolds would push the pressed line up and away.
  const fold = useRef<HTMLDetailsElement>(null);
  const pressedAt = useRef<number | undefined>(undefined);
  const top = () => fold.current?.getBoundingClientRect().top ?? 0;
  const press = () => {
    pressedAt.current = open ? undefined : top();
  };
  useLayoutEffect(() => {
    if (!open || pressedAt.current === undefined) return;
    fold.current?.closest(".from-end")?.scrollBy(0, top() - pressedAt.current);
    pressedAt.current = undefined;
  });
  return (
    <details ref={fold} class={`fold ${name}`} open={open} onToggle={toggle}>
      <summary data-row={row} onClickCapture={press}>
        <Icon name="right" />
        {summary}
      </summary>
      {opened && children}
    </details>
  );
}
