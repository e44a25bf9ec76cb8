import { useState } from "preact/hooks";
import type { Task } from "../api/types";
import { Button } from "../components/Button";
import { Fold } from "../components/Fold";
import { Banner } from "../components/Notices";
import { type Comment, followUp, useComments, useFollowUp } from "../review/comments";
import { useApp } from "../state/app";
import { submitOnEnter } from "../state/keys";
import { isDiscarded } from "../tasks/states";
import { plural } from "../text/words";

const NOTHING_LEFT =
  "Its work was discarded, so there is none to follow up. Retry does the whole task again.";

/** The follow-up box. It sends the comments on the diff too. */
export function Composer({ task }: { task: Task }) {
  const app = useApp();
  const { id } = task;
  const [words, draft] = useFollowUp(task);
  const { comments: all, draft: commentsDraft, remove } = useComments(task);
  const [busy, setBusy] = useState(false);
  const comments = all.filter(({ text }) => text.trim());
  const text = followUp(words, comments);

  const send = async (event: SubmitEvent) => {
    event.preventDefault();
    if (!text || busy) return;
    const sent = [draft, commentsDraft].map((each) => ({ each, stamp: each.current?.stamp }));
    const key = sent.map(({ stamp }) => stamp).join();
    const reviewed = app.tipsOnShow.get(id);
    setBusy(true);
    const work = app.api.post("/api/tasks/{id}/send", { id }, { text, reviewed, idempotency_key: key });
    if (await app.attempt(work, reviewed ? `Sent to task ${id}.` : undefined))
      for (const { each, stamp } of sent) if (each.current?.stamp === stamp) each.clear();
    setBusy(false);
  };
  if (!app.offers("send")) return null;
  if (isDiscarded(task))
    return (
      <div class="composer">
        <Banner tone="gray" text={NOTHING_LEFT} />
      </div>
    );
  return (
    <form class="composer stack tight" onSubmit={send} onKeyDown={submitOnEnter}>
      {comments.length > 0 && <Unsent comments={comments} onRemove={remove} />}
      <div class="line">
        <textarea
          rows={1}
          aria-label="Follow-up"
          aria-keyshortcuts="f"
          placeholder={task.state === "running" ? "Tell the agent something" : "Follow up"}
          value={words}
          onInput={(event) => draft.save(event.currentTarget.value)}
        />
        <Button type="submit" look={comments.length ? "primary" : "plain"} disabled={!text || busy}>
          {comments.length ? `Send ${plural(comments.length, "comment")}` : "Send"}{" "}
          <span class="hint wide-only" aria-hidden="true">
            Ctrl Enter
          </span>
        </Button>
      </div>
    </form>
  );
}

/** All of them, since one may be on a file that is folded, or on a line that has changed since. */
function Unsent({ comments, onRemove }: { comments: Comment[]; onRemove: (comment: Comment) => void }) {
  return (
    <Fold class="unsent" summary={<span class="note">{plural(comments.length, "comment")} to send</span>}>
      <ul>
        {comments.map((comment) => (
          <li key={comment.id} class="line">
            <span class="grow clip">
              <span class="mono faint">
                {comment.path}, {comment.where}
              </span>{" "}
              {comment.text}
            </span>
            <Button look="quiet" icon="close" label="Remove this comment" onClick={() => onRemove(comment)} />
          </li>
        ))}
      </ul>
    </Fold>
  );
}
