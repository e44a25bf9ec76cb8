/** Reads a unified diff, as git prints it. */
export interface PatchLine {
  kind: "hunk" | "same" | "added" | "removed" | "note";
  text: string;
  before?: number;
  after?: number;
}

export interface PatchFile {
  path: string;
  /** What git says beyond the lines: a new file, a rename, a change of mode, a binary file. */
  notes: string[];
  lines: PatchLine[];
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
const NOTE = /^(new file|deleted file|old mode|new mode|rename from|copy from|Binary files|GIT binary)/;
const NAME = /^(?:\+\+\+ "?b\/|--- "?a\/|rename to "?|copy to "?)(.*?)"?\t?$/;

export function parsePatch(patch: string): PatchFile[] {
  const sections = `\n${patch.replace(/\n$/, "")}`.split("\ndiff --git ").slice(1);
  return sections.map((section) => {
    const [header = "", ...rest] = section.split("\n");
    const firstHunk = rest.findIndex((line) => HUNK.test(line));
    const preamble = firstHunk < 0 ? rest : rest.slice(0, firstHunk);
    const named = preamble.map((line) => NAME.exec(line)?.[1]).findLast(Boolean);
    return {
      path: named ?? header.replace(/^.* "?b\/|"$/g, ""),
      notes: preamble.filter((line) => NOTE.test(line)).map((line) => line.replace(" mode 100644", "")),
      lines: numbered(rest.slice(preamble.length)),
    };
  });
}

function numbered(lines: string[]): PatchLine[] {
  let [before, after] = [0, 0];
  return lines.map((line) => {
    const [hunk, text] = [HUNK.exec(line), line.slice(1)];
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return { kind: "hunk", text: line };
    }
    if (line[0] === "+") return { kind: "added", text, after: after++ };
    if (line[0] === "-") return { kind: "removed", text, before: before++ };
    return line[0] === "\\"
      ? { kind: "note", text }
      : { kind: "same", text, before: before++, after: after++ };
  });
}
