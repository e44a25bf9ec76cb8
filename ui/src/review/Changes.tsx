import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Shapes, Task } from "../api/types";
import { Button } from "../components/Button";
import { DiffStat } from "../components/DiffStat";
import { Exact } from "../components/Exact";
import { Fold } from "../components/Fold";
import { Banner, Empty, Problem } from "../components/Notices";
import { Tabs } from "../components/Tabs";
import { useApp, useRoute } from "../state/app";
import { useGet } from "../state/get";
import { count, plural } from "../text/words";
import { type File, FileDiff } from "./FileDiff";
import { Summary } from "./Summary";

const WIDE = 940;
const LISTED_AT_ONCE = 12;
const SPANS = { review: "Since your review", start: "All changes" };

/** All that a decision to merge needs: what is known of the work, and its diff. */
export function Changes({ task }: { task: Task }) {
  const { id } = task;
  const whole = useRoute().since === "start";
  const following = { about: id, entries: task.state === "running", keep: true };
  const { data, error } = useGet("/api/tasks/{id}/changes", { id, whole }, following);
  const { tipsOnShow, tipsRead } = useApp();
  useLayoutEffect(() => {
    tipsOnShow.set(id, data?.tip);
    if (data && task.awaits_review) tipsRead.set(id, data.tip);
    return () => void tipsOnShow.delete(id);
  }, [tipsOnShow, tipsRead, id, data, task.awaits_review]);
  return (
    <>
      <Summary task={task} adopted={data?.adopted} />
      <Problem error={error} />
      {data?.reviewed && (
        <div class="line">
          <Tabs label="Which changes" name="since" chosen={whole ? "start" : "review"} choices={SPANS} />
        </div>
      )}
      {data?.total === 0 && (
        <Empty icon="file" title={data.since ? "Nothing has changed since your review" : "No changes"}>
          <p>What the agent changes on its own branch shows here, to merge or discard.</p>
        </Empty>
      )}
      {data && data.total > 0 && <Diff task={task} changes={data} />}
    </>
  );
}

function Diff({ task, changes }: { task: Task; changes: Shapes["ChangedFiles"] }) {
  const { files, total } = changes;
  const diffs = useRef<HTMLDivElement>(null);
  const wide = useIsWide(diffs);
  const [inOneColumn, setInOneColumn] = useState(false);
  const goTo = (index: number) => {
    const fold = diffs.current?.querySelectorAll("details")[index];
    fold?.setAttribute("open", "");
    fold?.scrollIntoView();
    fold?.querySelector("summary")?.focus();
  };
  const unlisted = `${count(total - files.length)} more files are not shown. \`sparetime diff ${task.id}\` prints them.`;
  return (
    <div class="diff">
      <FileList files={files} total={total} onPick={goTo} />
      <div ref={diffs} class="stack">
        <p class="line note">
          <span class="grow">Press a line's number to comment on it.</span>
          {wide && (
            <Button look="quiet" onClick={() => setInOneColumn(!inOneColumn)}>
              {inOneColumn ? "Show side by side" : "Show in one column"}
            </Button>
          )}
        </p>
        {files.map((file) => (
          <FileDiff
            key={file.path}
            task={task}
            file={file}
            changes={changes}
            sideBySide={wide && !inOneColumn}
          />
        ))}
        {total > files.length && <Banner tone="amber" text={unlisted} />}
      </div>
    </div>
  );
}

function FileList({
  files,
  total,
  onPick,
}: {
  files: File[];
  total: number;
  onPick: (index: number) => void;
}) {
  const sum = (side: "added" | "removed") => files.reduce((sum, file) => sum + file[side], 0);
  const summary = (
    <>
      <strong class="grow">{plural(total, "file")} changed</strong>
      <DiffStat added={sum("added")} removed={sum("removed")} />
    </>
  );
  return (
    <Fold class="file-list panel" open={total > 1 && total <= LISTED_AT_ONCE} summary={summary}>
      <nav class="names" aria-label="Changed files">
        {files.map(({ path, added, removed, generated }, index) => (
          <button key={path} type="button" title={path} onClick={() => onPick(index)}>
            <span class={`mono grow clip ${generated ? "faint" : ""}`}>
              <Exact text={path} />
            </span>
            <DiffStat added={added} removed={removed} />
          </button>
        ))}
      </nav>
    </Fold>
  );
}

function useIsWide(box: RefObject<HTMLElement | null>): boolean {
  const [wide, setWide] = useState(false);
  useLayoutEffect(() => {
    if (!box.current) return;
    const observer = new ResizeObserver(([seen]) => setWide((seen?.contentRect.width ?? 0) >= WIDE));
    observer.observe(box.current);
    return () => observer.disconnect();
  }, [box]);
  return wide;
}
