import type { Filter, State } from "../api/types";
import { STATES } from "../tasks/states";
import { useApp, useRoute } from "./app";
import { useGet } from "./get";
import { FILTERS } from "./router";

/** What the "show" filter can bring into the views. */
export const SHOWN: Record<string, { text: string; filter: Filter }> = {
  review: { text: "To review", filter: { needs: "review" } },
  quarantined: { text: "Quarantined", filter: { quarantined: "true" } },
  archived: { text: "Archived", filter: { archived: "true" } },
  terminal: { text: "Terminal sessions", filter: { terminal: "true" } },
};

/** The reader's filters. The state is apart, since every view splits by it in its own way. */
export function useFilter() {
  const route = useRoute();
  const { agent, type, tag } = route;
  // Ids are shown as "#12", so that is how a reader looks for one.
  const text = route.q?.replace(/^#(?=\d+$)/, "");
  const project = useApp().options.project ?? route.project;
  const filter: Filter = { text, project, agent, type, tag, ...SHOWN[route.show ?? ""]?.filter };
  const states = STATES.filter((state) => !route.state || state === route.state);
  return { filter, states, filtered: FILTERS.some((name) => route[name]) };
}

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
