/** The lines of a file or of its patch, and how they pair up side by side. */
import { parsePatch, type StructuredPatchHunk } from "diff";

export interface Line {
  kind: "hunk" | "same" | "added" | "removed" | "note";
  text: string;
  before?: number;
  after?: number;
  /** The line that this one replaces, or that replaces it. */
  twin?: Line;
}

/** What stands on the left and on the right. */
export type Pair = [Line | undefined, Line | undefined];

export const SIGNS = { added: "+", removed: "-", same: " ", hunk: "", note: "\\" };

export function linesOfText(text: string): Line[] {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  return lines.map((line, index) => ({ kind: "same", text: line, after: index + 1 }));
}

/** Of one file's patch, as git prints it. If the file became a folder, git adds what is in that. */
export function linesOfPatch(patch: string, path: string): Line[] {
  const parts = parsePatch(patch);
  const own = parts.filter((part) => part.oldFileName === `a/${path}` || part.newFileName === `b/${path}`);
  const lines = (own.length ? own : parts).flatMap(({ oldMode, newMode, hunks }) => [
    ...modeNote(oldMode, newMode),
    ...hunks.flatMap(linesOfHunk),
  ]);
  findTwins(lines);
  return lines;
}

export function paired(lines: Line[]): Pair[] {
  return lines.flatMap((line): Pair[] => {
    if (line.kind === "removed") return [[line, line.twin]];
    if (line.kind === "added") return line.twin ? [] : [[undefined, line]];
    return [[line, line]];
  });
}

function modeNote(before?: string, after?: string): Line[] {
  if (!after || after === (before ?? "100644")) return [];
  const name = { 100644: "not executable", 100755: "executable", 120000: "a link", 160000: "a submodule" };
  return [{ kind: "note", text: `It is now ${name[Number(after) as keyof typeof name]}` }];
}

function linesOfHunk(hunk: StructuredPatchHunk): Line[] {
  let [before, after] = [hunk.oldStart, hunk.newStart];
  const heading: Line = { kind: "hunk", text: `From line ${hunk.newLines ? after : before}` };
  const lines = hunk.lines.map((line): Line => {
    const text = line.slice(1);
    if (line[0] === "+") return { kind: "added", text, after: after++ };
    if (line[0] === "-") return { kind: "removed", text, before: before++ };
    if (line[0] === "\\") return { kind: "note", text: text.trim() };
    return { kind: "same", text, before: before++, after: after++ };
  });
  return hunk.newStart > 1 ? [heading, ...lines] : lines;
}

/** Removed lines are matched, in order, with the added ones that follow them. */
function findTwins(lines: Line[]): void {
  let removed: Line[] = [];
  for (const line of lines) {
    if (line.kind === "removed") removed.push(line);
    else if (line.kind === "added") {
      line.twin = removed.shift();
      if (line.twin) line.twin.twin = line;
    } else if (line.kind !== "note") removed = [];
  }
}
