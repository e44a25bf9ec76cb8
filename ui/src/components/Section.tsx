import type { ComponentChildren } from "preact";
import { count } from "../text/words";
import { Sentence } from "./Sentence";

interface Props {
  title: string;
  total: number;
  /** What to say while there is nothing. */
  none?: string;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, total, none = "", action, children }: Props) {
  return (
    <section class="section stack tight" aria-label={title}>
      <header class="line">
        <h2 class="grow">
          {title} <span class="faint">{count(total)}</span>
        </h2>
        {action}
      </header>
      <div class="panel">
        <div class="rows">{children}</div>
        {!total && (
          <p class="nothing">
            <Sentence text={none} />
          </p>
        )}
      </div>
    </section>
  );
}
