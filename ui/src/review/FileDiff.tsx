import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Shapes, Task } from "../api/types";
import { Code, LINE_HEIGHT } from "../code/Code";
import { linesOfPatch } from "../code/lines";
import { DiffStat } from "../components/DiffStat";
import { Exact } from "../components/Exact";
import { Fold } from "../components/Fold";
import { Banner, Problem } from "../components/Notices";
import { useNear } from "../components/Windowed";
import { useGet } from "../state/get";
import { useMargin } from "./margin";

export type File = Shapes["FileChange"];

const FOLDED_FROM = 2500;
const ALL_LINES = 1_000_000;
const CONTEXT_LINES = 7;

interface Props {
  task: Task;
  file: File;
  changes: Shapes["ChangedFiles"];
  sideBySide: boolean;
}

export function FileDiff(props: Props) {
  const { path, old_path, status, added, removed, binary, generated } = props.file;
  const notes = [
    old_path ? `renamed from ${old_path}` : status !== "modified" && status,
    binary && "binary",
    generated && "generated",
  ];
  const summary = (
    <>
      <span class="mono grow">
        <Exact text={path} />
      </span>
      <span class="faint">
        <Exact text={notes.filter(Boolean).join(", ")} />
      </span>
      <DiffStat added={added} removed={removed} />
    </>
  );
  return (
    <Fold class="file panel" open={!generated && added + removed < FOLDED_FROM} summary={summary} row>
      <OnceNear {...props} />
    </Fold>
  );
}

/** A file's patch is asked for only when the reader comes near it. */
function OnceNear(props: Props) {
  const { file, changes } = props;
  const box = useRef<HTMLDivElement>(null);
  const reached = useRef(false);
  const near = useNear(box, false);
  reached.current ||= near;
  const room = <div style={{ height: `${(file.added + file.removed + CONTEXT_LINES) * LINE_HEIGHT}px` }} />;
  const version = [changes.since, file.added, file.removed].join();
  return (
    <div ref={box}>
      {reached.current ? <Patch key={version} {...props} near={near} meanwhile={room} /> : room}
    </div>
  );
}

function Patch({
  task,
  file,
  changes,
  sideBySide,
  near,
  meanwhile,
}: Props & { near: boolean; meanwhile: VNode }) {
  const { path, old_path, status } = file;
  const [whole, setWhole] = useState(false);
  const wanted = {
    id: task.id,
    path: [path, old_path ?? path],
    since: changes.since ?? undefined,
    context: whole ? ALL_LINES : undefined,
  };
  const { data, error } = useGet("/api/tasks/{id}/patch", wanted, {
    about: task.id,
    frozen: !near,
    keep: true,
  });
  const lines = useMemo(() => linesOfPatch(data?.patch ?? "", path), [data, path]);
  const margin = useMargin(task, path, lines);
  if (!data) return error ? <Problem error={error} /> : meanwhile;
  const hasTwoSides = status === "modified" || status === "renamed";
  const why = data.too_large ? "is too large to show" : "cannot be shown here";
  return (
    <>
      {!data.patch ? (
        <Banner tone="amber" text={`This change ${why}. \`sparetime diff ${task.id}\` prints it.`} />
      ) : lines.length ? (
        <Code path={path} lines={lines} sideBySide={sideBySide && hasTwoSides} margin={margin} />
      ) : (
        <p class="nothing">{file.binary ? "A binary file is not shown." : "No line has changed."}</p>
      )}
      {hasTwoSides && (whole || lines.some(({ kind }) => kind === "same")) && (
        <button type="button" class="context note" onClick={() => setWhole(!whole)}>
          {whole ? "Show only the changes" : "Show the whole file"}
        </button>
      )}
    </>
  );
}
