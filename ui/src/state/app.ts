import { createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import { type Client, client } from "../api/client";
import { type ActionName, type MountOptions, type Theme, VIEWS, type ViewName } from "../options";
import { ANYTHING, Live } from "./live";
import { Resources } from "./resource";
import { type Route, Router } from "./router";
import { useValue, Value } from "./value";

interface Toast {
  text: string;
  /** Default: "done". */
  kind?: "done" | "busy" | "failed";
}

/** All that one mounted dashboard shares. Nothing is global, so a page may hold several. */
export class App {
  readonly api: Client;
  readonly live: Live;
  readonly resources: Resources;
  readonly router: Router;
  readonly theme: Value<Theme>;
  readonly views: readonly ViewName[];
  readonly dialog = new Value<VNode | null>(null);
  readonly toast = new Value<Toast | null>(null);
  /** Text that was typed and not sent, by where it was typed. */
  readonly drafts = new Map<string, string>();

  constructor(readonly options: MountOptions) {
    const { transport, view, task } = options;
    this.api = client(transport);
    this.live = new Live(transport);
    this.resources = new Resources(transport);
    this.router = new Router({ view, task }, options.routing === "url");
    this.theme = new Value(options.theme ?? "system");
    this.views = options.views ?? VIEWS;
  }

  offers(action: ActionName): boolean {
    return this.options.actions?.includes(action) ?? true;
  }

  readonly closeDialog = () => this.dialog.set(null);

  /** Shows the effect of a write without waiting for the stream, which may be down. */
  async commit(work: Promise<unknown>, done?: string): Promise<void> {
    await work.finally(() => this.live.changes.send(ANYTHING));
    if (done) this.toast.set({ text: done });
  }

  /** The same, for a caller with no place of its own for an error. Resolves to whether it worked. */
  async attempt(work: Promise<unknown>, done?: string): Promise<boolean> {
    try {
      await this.commit(work, done);
      return true;
    } catch (error) {
      this.toast.set({ text: (error as Error).message, kind: "failed" });
      return false;
    }
  }
}

export const AppContext = createContext<App | null>(null);

export function useApp(): App {
  const app = useContext(AppContext);
  if (!app) throw new Error("A view was rendered outside mount().");
  return app;
}

export function useRoute(): Route {
  return useValue(useApp().router);
}
