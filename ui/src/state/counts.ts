import type { Filter, State } from "../api/types";
import { STATES } from "../tasks/states";
import { useFilter } from "./filter";
import { useGet } from "./get";

/** How many tasks of some states pass a filter. States that the reader has filtered out count for none. */
export function useCounts(narrower: Filter = {}) {
  const { filter, states: shown } = useFilter();
  const { data, error } = useGet("/api/counts", { ...filter, ...narrower }, { keep: true });
  const total = (states: readonly State[] = STATES) =>
    states.reduce((sum, state) => sum + ((shown.includes(state) && data?.[state]) || 0), 0);
  return { total, ready: Boolean(data), error };
}

export const STUCK: State[] = ["proposed", "unfinished", "failed"];

/** What waits for the operator, in three parts that do not overlap. */
export function useAttention() {
  const [all, asking, changed] = [
    useCounts(),
    useCounts({ needs: "answer" }),
    useCounts({ needs: "review" }),
  ];
  const asks = asking.total();
  const diffs = changed.total(["done"]);
  const stuck = Math.max(0, all.total(STUCK) - asking.total(STUCK));
  return { asks, diffs, stuck, total: asks + diffs + stuck };
}
