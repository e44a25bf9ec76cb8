import { useState } from "preact/hooks";
import type { Shapes, Task } from "../api/types";
import type { Margin } from "../code/Code";
import type { Line } from "../code/lines";
import { useApp } from "../state/app";
import { CommentBox } from "./CommentBox";
import { endsOn, nameOf, spanning, useComments } from "./comments";
import { FindingBox, findingsIn } from "./Opinion";

/** The comments and findings on one file's lines, and what a press on a line's number does. */
export function useMargin(task: Task, path: string, lines: Line[]): Margin | undefined {
  const { comments: all, put, remove } = useComments(task);
  const [pressed, setPressed] = useState({ id: 0, at: 0 });
  const comments = all.filter((comment) => comment.path === path);
  const placed = comments.filter((comment) => lines.some((line) => endsOn(comment, line)));
  const marked = new Set(placed.flatMap((comment) => comment.lines));
  const findings = findingsIn(task, path).filter(
    (finding) => !comments.some(({ text }) => text === finding.text),
  );
  const agree = ({ line, text }: Shapes["Finding"], end: Line) =>
    put({
      id: Date.now(),
      path,
      text,
      ...spanning(lines, lines.find(({ after }) => after === line) ?? end, end),
    });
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
    under: (line) => [
      ...findings
        .filter(({ end_line }) => end_line === line.after)
        .map((finding) => (
          <FindingBox key={finding.text} finding={finding} onAgree={() => agree(finding, line)} />
        )),
      ...placed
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
    ],
  };
}
