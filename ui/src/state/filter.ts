import type { Filter } from "../api/types";
import { STATES } from "../tasks/states";
import { useApp, useRoute } from "./app";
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
  const { q: text, agent, type, tag } = route;
  const project = useApp().options.project ?? route.project;
  const filter: Filter = { text, project, agent, type, tag, ...SHOWN[route.show ?? ""]?.filter };
  const states = STATES.filter((state) => !route.state || state === route.state);
  return { filter, states, filtered: FILTERS.some((name) => route[name]) };
}
