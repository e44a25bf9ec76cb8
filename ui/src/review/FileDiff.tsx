import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Shapes, Task } from "../api/types";
import { Code, LINE_HEIGHT, type Margin } from "../code/Code";
import { type Line, linesOfPatch } from "../code/lines";
import { DiffStat } from "../components/DiffStat";
import { Exact } from "../components/Exact";
import { Fold } from "../components/Fold";
import { Banner, Problem } from "../components/Notices";
import { useNear } from "../components/Windowed";
import { useApp } from "../state/app";
import { useGet } from "../state/get";
import { CommentBox } from "./CommentBox";
import { endsOn, nameOf, spanning, useComments } from "./comments";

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

function useMargin(task: Task, path: string, lines: Line[]): Margin | undefined {
  const { comments: all, put, remove } = useComments(task);
  const [pressed, setPressed] = useState({ id: 0, at: 0 });
  const comments = all.filter((comment) => comment.path === path);
  const placed = comments.filter((comment) => lines.some((line) => endsOn(comment, line)));
  const marked = new Set(placed.flatMap((comment) => comment.lines));
  if (!useApp().offers("send")) return undefined;
  return {
    // The last comment stretches to the pressed line while it is empty, or with Shift.
    press(line, extend) {
      const last = placed.find(({ id }) => id === pressed.id);
      const growing = last && (extend || !last.text) ? last : undefined;
      const origin = lines.find((each) => nameOf(each) === growing?.origin) ?? line;
      const comment = { id: Date.now(), path, text: "", ...growing, ...spanning(lines, origin, line) };
      put(comment);
      setPressed({ id: comment.id, at: Date.now() });
    },
    isMarked: (line) => marked.has(nameOf(line)),
    under: (line) =>
      placed
        .filter((comment) => endsOn(comment, line))
        .map((comment) => (
          <CommentBox
            key={comment.id}
            comment={comment}
            pressedAt={comment.id === pressed.id ? pressed.at : 0}
            onChange={put}
            onRemove={() => remove(comment)}
          />
        )),
  };
}
