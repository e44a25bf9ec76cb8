import { diffWordsWithSpace } from "diff";
import { highlight, type Span } from "./languages";
import type { Line } from "./lines";

const LINES_AT_ONCE = 400;
const LONGEST_COLOURED = 1000;
const MOST_EDITS = 30;

/** Gives a line's spans. A stretch of lines is coloured when one of them is first asked for. */
export function colourer(lines: Line[], path: string): (line: Line) => Span[] {
  const stretches = new Map<Line, Line[]>();
  let stretch: Line[] = [];
  for (const line of lines) {
    if (line.kind === "hunk" || stretch.length === LINES_AT_ONCE) stretch = [];
    if ((line.before || line.after) && line.text.length <= LONGEST_COLOURED) {
      stretch.push(line);
      stretches.set(line, stretch);
    }
  }

  const known = new Map<Line, Span[]>();
  return (line) => {
    if (!known.has(line)) {
      // A string or a comment may run over several lines, and differently before and after the change.
      const side = stretches.get(line)?.filter((each) => (line.after ? each.after : each.before)) ?? [];
      const spans = highlight(side.map(shownText).join("\n"), path);
      for (const [at, each] of side.entries()) if (!known.has(each)) known.set(each, spans[at] ?? []);
    }
    const spans = known.get(line);
    return spans ? withEdits(spans, editsOf(line)) : [{ text: shownText(line) }];
  };
}

/** A carriage return at the end shows only where it is what changed. */
function shownText({ text, twin }: Line): string {
  return twin && !twin.text.endsWith("\r") ? text : text.replace(/\r$/, "");
}

/** For each character of a line, whether its twin lacks it. Nothing, if the two have little in common. */
function editsOf(line: Line): boolean[] {
  if (!line.twin || line.twin.text.length > LONGEST_COLOURED) return [];
  const parts = diffWordsWithSpace(line.twin.text, line.text, { maxEditLength: MOST_EDITS }) ?? [];
  const own = parts.filter(({ removed }) => !removed);
  const shared = own.filter(({ added }) => !added).reduce((sum, { value }) => sum + value.trim().length, 0);
  if (shared < Math.min(line.text.trim().length, line.twin.text.trim().length) / 3) return [];
  return own.flatMap(({ value, added }) => Array<boolean>(value.length).fill(added));
}

function withEdits(spans: Span[], edits: boolean[]): Span[] {
  if (!edits.length) return spans;
  const parts: Span[] = [];
  let at = 0;
  for (const { text, kind } of spans) {
    for (const character of text) {
      const [last, edited] = [parts.at(-1), edits[at]];
      if (last && last.kind === kind && last.edited === edited) last.text += character;
      else parts.push({ text: character, kind, edited });
      at += character.length;
    }
  }
  return parts;
}
