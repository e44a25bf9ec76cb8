import { failure } from "./failure";
import type { Change, Task, TasksError } from "./types";

const RETRY_MS = [100, 500, 1000, 3000];

export interface Watcher {
  changed(rows: Task[], change: Change): void;
  refused?(error: TasksError): void;
}

interface View {
  name: string;
  /** Unknown until the server has sent them, and again while the connection is down. */
  rows?: Map<string, Task>;
  refusal?: string;
  watchers: Set<Watcher>;
  /** Those that have not had their first, full call. */
  newcomers: Set<Watcher>;
}

interface Frame {
  number: number;
  changes: Record<string, Change | { refused: string }>;
}

/** One connection for all that a document watches, open only while something is watched. */
export class Stream {
  private readonly views = new Map<string, View>();
  private readonly waiting = new Map<number, () => void>();
  private socket?: WebSocket;
  private retry?: ReturnType<typeof setTimeout>;
  private failures = 0;
  private number = 0;

  constructor(private readonly url: string) {}

  /** `subject` is a scope, or the id of one task. */
  watch(subject: string, watcher: Watcher): () => void {
    const view = this.views.get(subject) ?? this.add(subject);
    view.watchers.add(watcher);
    view.newcomers.add(watcher);
    queueMicrotask(() => tell(view));
    return () => {
      if (!view.watchers.delete(watcher) || view.watchers.size) return;
      this.views.delete(subject);
      if (this.views.size) this.speak();
      else this.hangUp();
    };
  }

  /** Resolves once the watchers have had all that happened before now. */
  caughtUp(): Promise<void> {
    if (!this.socket) return Promise.resolve();
    return new Promise((resolve) => this.waiting.set(this.speak(), resolve));
  }

  private add(subject: string): View {
    const view: View = { name: String(++this.number), watchers: new Set(), newcomers: new Set() };
    this.views.set(subject, view);
    if (this.socket) this.speak();
    else if (!this.retry) this.connect();
    return view;
  }

  private connect(): void {
    const socket = new WebSocket(this.url);
    this.socket = socket;
    this.retry = undefined;
    socket.onopen = () => this.speak();
    socket.onmessage = (message) => this.hear(JSON.parse(message.data));
    socket.onclose = ({ reason }) => {
      if (reason) console.error(`fused.tasks: ${reason}`);
      this.hangUp();
      for (const view of this.views.values()) view.rows = undefined;
      this.retry = setTimeout(() => this.connect(), RETRY_MS[this.failures++] ?? RETRY_MS.at(-1));
    };
  }

  private hangUp(): void {
    if (this.socket) {
      const { socket } = this;
      socket.onmessage = socket.onclose = null;
      // Closing one that is still connecting would be logged as an error.
      if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
      else socket.close();
    }
    clearTimeout(this.retry);
    this.socket = this.retry = undefined;
    this.release(Number.POSITIVE_INFINITY);
  }

  private speak(): number {
    const number = ++this.number;
    if (this.socket?.readyState === WebSocket.OPEN) {
      const views = Object.fromEntries([...this.views].map(([subject, { name }]) => [name, subject]));
      this.socket.send(JSON.stringify({ number, views }));
    }
    return number;
  }

  private hear({ number, changes }: Frame): void {
    this.failures = 0;
    const changed = [...this.views.values()].flatMap((view) => {
      const change = changes[view.name];
      return change ? [{ view, change }] : [];
    });
    // All views are brought up to date first, since a callback of one may look at another.
    for (const { view, change } of changed) apply(view, change);
    for (const { view, change } of changed) tell(view, "refused" in change ? undefined : change);
    this.release(number);
  }

  private release(upTo: number): void {
    for (const [number, resolve] of this.waiting)
      if (number <= upTo && this.waiting.delete(number)) resolve();
  }
}

function apply(view: View, change: Frame["changes"][string]): void {
  if ("refused" in change) {
    Object.assign(view, { rows: undefined, refusal: change.refused, newcomers: new Set(view.watchers) });
    return;
  }
  if (change.full || !view.rows) view.rows = new Map();
  view.refusal = undefined;
  for (const key of change.gone) view.rows.delete(key);
  for (const row of change.rows) view.rows.set(row.key, row);
}

function tell(view: View, change?: Change): void {
  if (!view.rows && !view.refusal) return;
  const rows = [...(view.rows?.values() ?? [])];
  for (const watcher of [...view.watchers]) {
    const told = view.newcomers.delete(watcher) ? { full: true, rows, gone: [] } : change;
    if (!told || !view.watchers.has(watcher)) continue;
    try {
      if (view.refusal) watcher.refused?.(failure(403, view.refusal));
      else watcher.changed(rows, told);
    } catch (error) {
      console.error(error);
    }
  }
}
