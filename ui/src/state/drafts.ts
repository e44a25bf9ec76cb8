import { Value } from "./value";

const PREFIX = "sparetime-draft:";
const KEPT_MS = 30 * 24 * 3600 * 1000;

interface Saved<T> {
  content: T;
  at: number;
  /** New at each edit. The server takes a draft with one stamp once, however often it is sent. */
  stamp: string;
}

/** Something that was typed and not sent. It survives a reload, and other tabs follow it. */
export class Draft<T> extends Value<Saved<T> | null> {
  constructor(private readonly key: string) {
    super(read(key));
  }

  save(content: T): void {
    const stamp = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.set({ content, at: Date.now(), stamp });
    try {
      localStorage.setItem(this.key, JSON.stringify(this.current));
    } catch {
      // It is too large for the browser's storage. An older copy must not come back in its place.
      localStorage.removeItem(this.key);
    }
  }

  clear(): void {
    localStorage.removeItem(this.key);
    this.set(null);
  }
}

export class Drafts {
  readonly #known = new Map<string, Draft<unknown>>();

  at<T>(name: string): Draft<T> {
    const key = PREFIX + name;
    if (!this.#known.has(key)) this.#known.set(key, new Draft(key));
    return this.#known.get(key) as Draft<T>;
  }

  /** Drops old drafts, and follows other tabs until `signal` aborts. */
  follow(signal: AbortSignal): void {
    for (const key of storedKeys())
      if ((read(key)?.at ?? 0) < Date.now() - KEPT_MS) localStorage.removeItem(key);
    addEventListener("storage", ({ key }) => key && this.#known.get(key)?.set(read(key)), { signal });
  }

  /** For a logout, which must leave nothing of the user's in the browser. */
  clear(): void {
    for (const key of storedKeys()) localStorage.removeItem(key);
    this.#known.clear();
  }
}

function storedKeys(): string[] {
  return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
}

function read<T>(key: string): Saved<T> | null {
  return JSON.parse(localStorage.getItem(key) ?? "null");
}
