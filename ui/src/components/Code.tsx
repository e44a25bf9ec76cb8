import { useMemo } from "preact/hooks";
import { type PatchFile, type PatchLine, parsePatch } from "../text/patch";
import { count } from "../text/words";
import { Exact } from "./Exact";
import { Fold } from "./Fold";
import { chunks, Windowed } from "./Windowed";

const LINE_HEIGHT = 20;
const LINES_A_CHUNK = 200;
const FOLDED_FROM = 1000;
const SIGNS = { added: "+", removed: "−", same: "", hunk: "", note: "" };

export function Diff({ patch }: { patch: string }) {
  const files = useMemo(() => parsePatch(patch), [patch]);
  return (
    <>
      {files.map((file, index) => (
        <Windowed key={index} estimate={index < 10 ? undefined : 200}>
          <FileDiff file={file} />
        </Windowed>
      ))}
    </>
  );
}

export function DiffStat({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="diff-stat">
      <span class="green">+{count(added)}</span> <span class="red">−{count(removed)}</span>
    </span>
  );
}

/** A file's text, with line numbers. */
export function Source({ text }: { text: string }) {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  return <Lines lines={lines.map((line, index) => ({ kind: "same", text: line, after: index + 1 }))} />;
}

function FileDiff({ file }: { file: PatchFile }) {
  const total = (kind: PatchLine["kind"]) => file.lines.filter((line) => line.kind === kind).length;
  const summary = (
    <>
      <span class="mono grow">
        <Exact text={file.path} />
      </span>
      <span class="faint">{file.notes.join(", ")}</span>
      <DiffStat added={total("added")} removed={total("removed")} />
    </>
  );
  return (
    <Fold class="file panel" open={file.lines.length < FOLDED_FROM} summary={summary}>
      <Lines lines={file.lines} />
    </Fold>
  );
}

function Lines({ lines }: { lines: PatchLine[] }) {
  return (
    <div class="code">
      {chunks(lines, LINES_A_CHUNK).map((chunk, index) => (
        <Windowed key={index} estimate={index ? chunk.length * LINE_HEIGHT : undefined}>
          {chunk.map((line, at) => (
            <div key={at} class={`code-line ${line.kind}`}>
              <span class="number before">{line.before}</span>
              <span class="number">{line.after}</span>
              <span class="sign">{SIGNS[line.kind]}</span>
              <span>
                <Exact text={line.text.replace(/\r$/, "")} />
              </span>
            </div>
          ))}
        </Windowed>
      ))}
    </div>
  );
}
