/** Comments on the lines of a task's diff. They are a draft until they go out, as one follow-up. */
import type { TaskRow } from "../api/types";
import { type Line, SIGNS } from "../code/lines";
import { useDraft } from "../state/app";
import type { Drafts } from "../state/drafts";

const LONGEST_QUOTE = 60;

export interface Comment {
  id: number;
  path: string;
  /** The names of its lines, from `nameOf`, with the one that was pressed first. */
  lines: string[];
  origin: string;
  /** Such as "lines 3-5". */
  where: string;
  /** The lines as they were, each with its sign. */
  quote: string[];
  text: string;
}

export const useFollowUp = ({ uuid }: TaskRow) => useDraft(`follow-up ${uuid}`, "");

export function hasUnsent(drafts: Drafts, { uuid }: TaskRow): boolean {
  const words = drafts.at<string>(`follow-up ${uuid}`).current?.content;
  const comments = drafts.at<Comment[]>(`comments ${uuid}`).current?.content;
  return Boolean(words?.trim() || comments?.some(({ text }) => text.trim()));
}

export function useComments({ uuid }: TaskRow) {
  const [comments, draft] = useDraft<Comment[]>(`comments ${uuid}`, []);
  return {
    comments,
    draft,
    /** Adds a comment, or replaces it. Others that were left empty go. */
    put(comment: Comment) {
      const others = comments.filter(({ id, text }) => id !== comment.id && text.trim());
      draft.save([...others, comment].sort((one, other) => one.id - other.id));
    },
    remove: (comment: Comment) => draft.save(comments.filter(({ id }) => id !== comment.id)),
  };
}

export const nameOf = (line: Line) => (line.after ? `+${line.after}` : `-${line.before}`);

/** The part of a comment that says which lines it is on: `origin`, `end`, and those between. */
export function spanning(all: Line[], origin: Line, end: Line) {
  const ends = [all.indexOf(origin), all.indexOf(end)];
  const lines = all
    .slice(Math.min(...ends), Math.max(...ends) + 1)
    .filter((each) => each.before || each.after);
  const kept = lines.flatMap(({ after }) => after ?? []);
  const numbers = kept.length ? kept : lines.map(({ before }) => before);
  const range = numbers.length > 1 ? `lines ${numbers[0]}-${numbers.at(-1)}` : `line ${numbers[0]}`;
  return {
    lines: lines.map(nameOf),
    origin: nameOf(origin),
    where: kept.length ? range : `removed ${range}`,
    quote: lines.map(({ kind, text }) => SIGNS[kind] + text),
  };
}

/** Whether the comment ends on this line, and the line still reads as it did. */
export function endsOn(comment: Comment, line: Line): boolean {
  return comment.lines.at(-1) === nameOf(line) && comment.quote.at(-1)?.slice(1) === line.text;
}

/** What the agent is sent: the reader's own words first, then each comment under the code that it is about. */
export function followUp(words: string, comments: Comment[]): string {
  const parts = comments.map(({ path, where, quote, text }) => {
    const code = shortened(quote).join("\n");
    const fence = "`".repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
    return `In \`${path}\`, ${where}:\n\n${fence}diff\n${code}\n${fence}\n\n${text.trim()}`;
  });
  return [words.trim(), ...parts].filter(Boolean).join("\n\n");
}

function shortened(quote: string[]): string[] {
  const half = LONGEST_QUOTE / 2;
  if (quote.length <= LONGEST_QUOTE) return quote;
  return [...quote.slice(0, half), `… ${quote.length - LONGEST_QUOTE} more lines …`, ...quote.slice(-half)];
}
