import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Entry, Shapes, TaskRow } from "../api/types";
import { useApp } from "./app";
import { ANYTHING } from "./live";
import { paced } from "./paced";
import { useValue, Value } from "./value";

const PAGE = 200;

interface Known {
  entries?: Entry[];
  /** There are entries before the first of these. */
  earlier?: boolean;
  error?: Error;
}

/** The end of a conversation. It grows forwards from the stream, and backwards on request. */
class Transcript extends Value<Known> {
  constructor(
    private readonly read: (before?: number) => Promise<Shapes["Transcript"]>,
    private readonly mostKept = Number.POSITIVE_INFINITY,
  ) {
    super({});
  }

  /** Reads the last page. If what is known does not reach it, that is dropped, or there would be a gap. */
  readonly catchUp = paced(() =>
    this.#load(undefined, ({ entries, more }) => {
      const first = Number(entries[0]?.id);
      const { entries: known = [], earlier } = this.current;
      if (earlier !== undefined && known.some(({ id }) => Number(id) === first)) this.add(entries);
      else this.#show([...entries, ...known.filter(({ id }) => !(Number(id) < first))], more);
    }),
  );

  readonly loadEarlier = () =>
    this.#load(Number(this.current.entries?.[0]?.id), ({ entries, more }) => this.add(entries, more));

  add(news: Entry[], earlier = this.current.earlier): void {
    this.#show([...(this.current.entries ?? []), ...news], earlier);
  }

  #show(entries: Entry[], earlier?: boolean): void {
    const distinct = [...new Map(entries.map((entry) => [entry.id, entry])).values()];
    distinct.sort((one, other) => Number(one.id) - Number(other.id));
    this.set({ entries: distinct.slice(-this.mostKept), earlier });
  }

  #load(before: number | undefined, use: (page: Shapes["Transcript"]) => void): Promise<void> {
    return this.read(before).then(use, (error) => this.set({ ...this.current, error }));
  }
}

/** With `tail`, only that many of the last entries are ever kept. */
export function useTranscript({ id, terminal }: TaskRow, tail?: number) {
  const { api, live } = useApp();
  const transcript = useMemo(() => {
    const path = terminal ? "/api/tasks/{id}/conversation" : "/api/tasks/{id}/transcript";
    return new Transcript((before) => api.get(path, { id, before, limit: tail ?? PAGE }), tail);
  }, [api, id, terminal, tail]);

  useLayoutEffect(() => {
    transcript.catchUp();
    return live.changes.listen((topic) => [id, ANYTHING].includes(topic) && transcript.catchUp());
  }, [live, id, transcript]);
  useLayoutEffect(
    () =>
      live.entries.listen((entry) => {
        // A terminal session numbers its entries itself, so the stream's would not fit in.
        if (entry.task_id === id) terminal ? transcript.catchUp() : transcript.add([entry]);
      }),
    [live, id, terminal, transcript],
  );
  return { ...useValue(transcript), loadEarlier: transcript.loadEarlier };
}
