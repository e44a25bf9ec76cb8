import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Client } from "../api/client";
import type { Entry } from "../api/types";
import { useApp } from "./app";
import { ANYTHING } from "./live";
import { paced } from "./paced";
import { useValue, Value } from "./value";

const PATH = "/api/tasks/{id}/transcript";
const PAGE = 200;

interface Known {
  entries?: Entry[];
  /** There are entries before the first of these. */
  earlier?: boolean;
  error?: Error;
}

/** The end of a conversation. It grows forwards from the stream, and backwards on request. */
class Transcript extends Value<Known> {
  /** Up to this entry nothing is missing. The stream's entries prove nothing: it may have been down. */
  #whole: number | undefined;

  constructor(
    private readonly api: Client,
    private readonly id: string,
    private readonly tail?: number,
  ) {
    super({});
  }

  readonly catchUp = paced(() =>
    this.#reporting(async () => {
      const after = this.tail ? undefined : this.#whole;
      const { entries, more } = await this.api.get(PATH, { id: this.id, after, limit: this.tail ?? PAGE });
      this.#whole = Number(entries.at(-1)?.id ?? after ?? 0);
      this.add(entries, after === undefined ? { earlier: more && !this.tail } : {});
      if (more && after !== undefined) this.catchUp();
    }),
  );

  readonly loadEarlier = () =>
    this.#reporting(async () => {
      const before = Number(this.current.entries?.[0]?.id);
      const { entries, more } = await this.api.get(PATH, { id: this.id, before, limit: PAGE });
      this.add(entries, { earlier: more });
    });

  add(news: Entry[], also: Known = {}): void {
    const byId = new Map([...news, ...(this.current.entries ?? [])].map((entry) => [entry.id, entry]));
    const entries = [...byId.values()].sort((one, other) => Number(one.id) - Number(other.id));
    this.set({ earlier: this.current.earlier, entries: entries.slice(-(this.tail ?? 0)), ...also });
  }

  #reporting(work: () => Promise<void>): Promise<void> {
    return work().catch((error) => this.set({ ...this.current, error }));
  }
}

/** With `tail`, only that many of the last entries are ever kept. */
export function useTranscript(id: string, tail?: number) {
  const { api, live } = useApp();
  const transcript = useMemo(() => new Transcript(api, id, tail), [api, id, tail]);
  useLayoutEffect(() => {
    transcript.catchUp();
    return live.changes.listen((topic) => [id, ANYTHING].includes(topic) && transcript.catchUp());
  }, [live, id, transcript]);
  useLayoutEffect(
    () => live.entries.listen((entry) => entry.task_id === id && transcript.add([entry])),
    [live, id, transcript],
  );
  return { ...useValue(transcript), loadEarlier: transcript.loadEarlier };
}
