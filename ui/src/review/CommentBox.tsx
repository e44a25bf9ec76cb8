import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../components/Button";
import { label } from "../text/words";
import type { Comment } from "./comments";

const FRESH_MS = 1000;

interface Props {
  comment: Comment;
  /** When its lines were last pressed. Just after that, it takes the focus. */
  pressedAt: number;
  onChange: (comment: Comment) => void;
  onRemove: () => void;
}

export function CommentBox({ comment, pressedAt, onChange, onRemove }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (Date.now() - pressedAt >= FRESH_MS) return;
    field.current?.focus();
    field.current?.scrollIntoView({ block: "nearest" });
  }, [pressedAt]);

  // Escape goes back to the line above, from which j and k go on. Ctrl+Enter does the same.
  const leave = (event: KeyboardEvent) => {
    if (event.key !== "Escape" && !(event.key === "Enter" && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    let above = field.current?.closest(".comment");
    while (above?.matches(".comment")) above = above.previousElementSibling;
    [...(above?.querySelectorAll("button") ?? [])].at(-1)?.focus();
  };
  return (
    <div class="comment">
      <p class="line note">
        <span class="grow">{label(comment.where)}</span>
        <Button look="quiet" icon="close" label="Remove this comment" onClick={onRemove} />
      </p>
      <textarea
        ref={field}
        rows={2}
        aria-label={`Comment on ${comment.path}, ${comment.where}`}
        placeholder="Write a comment, or press another line's number for a range"
        value={comment.text}
        onInput={(event) => onChange({ ...comment, text: event.currentTarget.value })}
        onKeyDown={leave}
      />
    </div>
  );
}
