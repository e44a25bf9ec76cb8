import { useEffect, useState } from "preact/hooks";
import { fullTime, relative } from "../text/time";

const TICK_MS = 30_000;

export function Time({ at }: { at: number }) {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={new Date(at * 1000).toISOString()} title={fullTime(at)}>
      {relative(at)}
    </time>
  );
}
