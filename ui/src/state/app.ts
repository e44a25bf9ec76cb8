import { createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import { type Client, client } from "../api/client";
import { type ActionName, type MountOptions, type Theme, VIEWS, type ViewName } from "../options";
import { type Draft, Drafts } from "./drafts";
import { ANYTHING, Live } from "./live";
import { Resources } from "./resource";
import { type Route, Router } from "./router";
import { useValue, Value } from "./value";

interface Toast {
  text: string;
  /** Default: "done". */
  kind?: "done" | "note" | "busy" | "failed";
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
  readonly drafts = new Drafts();
  /** By task, the commit whose diff the reader has open. A merge lands that one or nothing. */
  readonly tipsOnShow = new Map<string, string | null | undefined>();
  /** By task, the finished commit whose diff was open last. "Merge all" lands that one or nothing. */
  readonly tipsRead = new Map<string, string | null>();
  /** The tasks that were last sent to be merged together. */
  readonly merging = new Value<string[]>([]);
  /** The folder that a new task starts with, where the page around the views has chosen one. */
  folder?: string;

  constructor(readonly options: MountOptions) {
    const { transport, view, task } = options;
    this.api = client(transport);
    this.live = new Live(transport);
    this.resources = new Resources(transport);
    this.router = new Router({ view, task }, options.routing === "url");
    this.theme = new Value(options.theme ?? "system");
    this.views = options.views ?? VIEWS;
    this.folder = options.folder;
  }

  offers(action: ActionName): boolean {
    return this.options.actions?.includes(action) ?? true;
  }

  readonly closeDialog = () => this.dialog.set(null);

  /** Shows the effect of a write without waiting for the stream, which may be down. */
  async commit(work: Promise<unknown>, done?: string): Promise<void> {
    await work.finally(() => {
      this.live.changes.send(ANYTHING);
      if (this.toast.current?.kind === "busy") this.toast.set(null);
    });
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

/** What has been typed under this name, or else `empty`, and the draft that keeps it. */
export function useDraft<T>(name: string, empty: T): [T, Draft<T>] {
  const draft = useApp().drafts.at<T>(name);
  return [useValue(draft)?.content ?? empty, draft];
}
