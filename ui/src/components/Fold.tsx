import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  summary: ComponentChildren;
  class?: string;
  open?: boolean;
  children: ComponentChildren;
}

/** Its content costs nothing until it is first opened, and keeps its state after that. */
export function Fold({ summary, open: atFirst = false, children, class: name = "" }: Props) {
  const [open, setOpen] = useState(atFirst);
  const [opened, setOpened] = useState(atFirst);
  const toggle = (event: Event) => {
    setOpen((event.target as HTMLDetailsElement).open);
    setOpened(true);
  };
  return (
    <details class={`fold ${name}`} open={open} onToggle={toggle}>
      <summary>
        <Icon name="right" />
        {summary}
      </summary>
      {opened && children}
    </details>
  );
}
