import { useState } from "preact/hooks";
import { Link } from "../components/Link";
import { Empty, Problem } from "../components/Notices";
import { Scroll } from "../components/Scroll";
import { chunks, Windowed } from "../components/Windowed";
import { OfTask } from "../shell/OfTask";
import { Search } from "../shell/Search";
import { ViewBar } from "../shell/ViewBar";
import { useApp, useRoute } from "../state/app";
import { useGet } from "../state/get";
import { toTask } from "../state/router";
import { dayOf, exactClock, now, zone } from "../text/time";
import { count, plural } from "../text/words";

const LIMIT = 2000;
const LINES_A_CHUNK = 100;
const LONGEST = 400;
const TONES = { INFO: "", WARNING: "amber", ERROR: "red" };

export function Logs() {
  const { router } = useApp();
  const { date, of, find = "" } = useRoute();
  const { data, error } = useGet(
    "/api/logs",
    { date, task: of, limit: LIMIT, zone },
    { entries: true, keep: true },
  );
  const lines = data?.lines.filter(({ level, text }) =>
    `${level} ${text}`.toLowerCase().includes(find.trim().toLowerCase()),
  );
  const cut = data && data.total > data.lines.length;
  return (
    <>
      <ViewBar title="Logs">
        <span class="faint clip">
          {data && `${cut ? `The last ${count(LIMIT)} of ` : ""}${plural(data.total, "line")}`}
        </span>
      </ViewBar>
      <div class="bar wrap">
        <Search name="find" />
        <input
          type="date"
          aria-label="Day"
          value={date ?? (of ? "" : dayOf(now()))}
          onChange={(event) => router.go({ date: event.currentTarget.value }, "replace")}
        />
        <OfTask />
      </div>
      <Problem error={error} />
      <Scroll class="from-end" label="Log">
        <div class="log">
          {lines?.length === 0 && (
            <Empty icon="logs" title="No lines">
              <p>All that the queue and its agents do is listed here, a day at a time.</p>
            </Empty>
          )}
          {chunks(lines ?? [], LINES_A_CHUNK).map((chunk, index, all) => (
            <Windowed key={index} estimate={index < all.length - 2 ? chunk.length * 24 : undefined}>
              {chunk.map(({ at, task_id, level, text }, place) => (
                <div key={place} class="log-line mono">
                  <span class="faint">{exactClock(at)}</span>
                  <span>
                    {task_id && (
                      <Link class="link" to={toTask(task_id)}>
                        #{task_id}
                      </Link>
                    )}
                  </span>
                  <span class={TONES[level]}>
                    {level !== "INFO" && `${level} `}
                    <Opening text={text} />
                  </span>
                </div>
              ))}
            </Windowed>
          ))}
        </div>
      </Scroll>
    </>
  );
}

/** The start of a long line, and the rest on request. */
function Opening({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const start = text.slice(0, LONGEST).split("\n")[0];
  if (start === text) return <>{text}</>;
  return (
    <>
      {whole ? text : `${start}…`}{" "}
      <button type="button" class="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
        {whole ? "Show less" : "Show all"}
      </button>
    </>
  );
}
