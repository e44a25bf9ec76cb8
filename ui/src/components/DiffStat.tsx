import { count } from "../text/words";

export function DiffStat({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="diff-stat">
      <span class="green">+{count(added)}</span> <span class="red">−{count(removed)}</span>
    </span>
  );
}
