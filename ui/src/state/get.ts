import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { address, type Params, type Path, type Reply } from "../api/client";
import type { paths } from "../api/schema";
import { useApp } from "./app";
import { ANYTHING } from "./live";
import type { Loaded } from "./resource";
import { useValue } from "./value";

interface Options {
  /** Read again only when this task changes. Default: on any change. */
  about?: string;
  /** Also read again at each new entry of a transcript. */
  entries?: boolean;
  /** Stop following changes, such as while it is out of sight. */
  frozen?: boolean;
  /** Also read again after each so many milliseconds, for what changes with no event. */
  every?: number;
  /** Go on showing the last address's reply until the new one has come. */
  keep?: boolean;
}

/** The reply to a GET, kept current by the stream. */
export function useGet<P extends Path<"get">>(
  path: P,
  params: Params<paths[P]["get"]>,
  { about, entries, frozen, every, keep }: Options = {},
): Loaded<Reply<paths[P]["get"]>> {
  const { resources, live } = useApp();
  const url = address(path, params);
  const resource = useMemo(() => resources.at(url), [resources, url]);
  const missed = useRef(false);
  const last = useRef<unknown>(undefined);

  useLayoutEffect(() => resources.hold(url, resource), [resources, url, resource]);
  useLayoutEffect(() => {
    const changed = (topic: string) => {
      if (about && topic !== about && topic !== ANYTHING) return;
      missed.current = Boolean(frozen);
      if (!frozen) resource.load();
    };
    if (missed.current) changed(ANYTHING);
    const stops = [
      live.changes.listen(changed),
      live.entries.listen((entry) => entries && changed(entry.task_id)),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [live, resource, about, entries, frozen]);
  useLayoutEffect(() => {
    const timer = every && setInterval(resource.load, every);
    return () => clearInterval(timer);
  }, [resource, every]);

  const { data, error } = useValue(resource);
  last.current = data ?? (keep && !error ? last.current : undefined);
  return { data: last.current as Reply<paths[P]["get"]> | undefined, error };
}
