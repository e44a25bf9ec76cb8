import { Value } from "./value";

/** These follow the reader from view to view. */
export const FILTERS = ["q", "state", "project", "agent", "type", "tag", "show"] as const;
const PLACES = [
  "view",
  "group",
  "task",
  "tab",
  "review",
  "date",
  "range",
  "path",
  "file",
  "of",
  "find",
  "since",
] as const;

export type Route = Partial<Record<(typeof FILTERS | typeof PLACES)[number], string>>;

export const NO_TASK: Route = { task: undefined, tab: undefined, review: undefined, since: undefined };

/** Where the reader is. It is kept in the address bar, or only here when the page is someone else's. */
export class Router extends Value<Route> {
  constructor(
    first: Route,
    private readonly inUrl: boolean,
  ) {
    super(inUrl ? { ...first, ...readUrl() } : first);
  }

  /** Follows the browser's Back and Forward until `signal` aborts. */
  follow(signal: AbortSignal): void {
    if (this.inUrl) addEventListener("popstate", () => this.set(readUrl()), { signal });
  }

  href(changes: Route): string {
    const given = Object.entries({ ...this.current, ...changes }).filter(([, value]) => value);
    return `?${new URLSearchParams(given)}`;
  }

  go(changes: Route, how: "push" | "replace" = "push"): void {
    if (this.inUrl) history[`${how}State`](null, "", this.href(changes));
    this.set({ ...this.current, ...changes });
  }
}

/** The changes that lead to a view: all is forgotten but the filters. */
export function toView(view: string): Route {
  return { ...cleared(PLACES), view };
}

export function toTask(task: string, tab?: string): Route {
  return { ...NO_TASK, task, tab };
}

export function cleared(names: readonly (keyof Route)[]): Route {
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

function readUrl(): Route {
  const query = new URLSearchParams(location.search);
  const given = [...FILTERS, ...PLACES].filter((name) => query.get(name));
  return Object.fromEntries(given.map((name) => [name, query.get(name)]));
}
