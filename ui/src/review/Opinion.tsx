/** The second opinion: a fresh agent's verdict on the work, and its findings. */
import type { Shapes, Task } from "../api/types";
import { Button } from "../components/Button";
import { Markdown } from "../components/Markdown";
import { Sentence } from "../components/Sentence";

type Finding = Shapes["Finding"];

export const VERDICTS = {
  passed: ["green", "reviewed"],
  mended: ["green", "reviewed"],
  mending: ["amber", "open findings"],
  open: ["amber", "open findings"],
  none: ["amber", "not reviewed"],
} as const;

const linesOf = ({ line, end_line }: Finding) =>
  end_line > line ? `lines ${line}-${end_line}` : `line ${line}`;

export function Opinion({ task: { opinion } }: { task: Task }) {
  if (!opinion) return null;
  return (
    <section class="panel report stack tight" aria-label="Second opinion">
      <p class="line">
        <span class={`dot ${opinion.outdated ? "gray" : VERDICTS[opinion.verdict][0]}`} />
        <strong>
          Second opinion: <Sentence text={opinion.headline} />{" "}
          {opinion.outdated && "The work has changed since."}
        </strong>
      </p>
      {opinion.summary && <Markdown text={opinion.summary} />}
      {opinion.findings.map((finding, at) => (
        <p key={at} class="finding">
          <span class={`chip ${finding.mended ? "green" : "amber"}`}>
            {finding.mended ? "mended" : "open"}
          </span>{" "}
          <span class="mono faint">
            {finding.path}, {linesOf(finding)}:
          </span>{" "}
          <Sentence text={finding.text} />
        </p>
      ))}
    </section>
  );
}

/** Those of one file that are still open. Once the work has changed, their line numbers no longer hold. */
export function findingsIn({ opinion }: Task, path: string): Finding[] {
  return opinion && !opinion.outdated
    ? opinion.findings.filter((each) => each.path === path && !each.mended)
    : [];
}

/** A finding under its line. `onAgree` makes it one of the reader's own comments. */
export function FindingBox({ finding, onAgree }: { finding: Finding; onAgree: () => void }) {
  return (
    <div class="comment">
      <p class="line note">
        <span class="grow">Second opinion, {linesOf(finding)}</span>
        <Button look="quiet" onClick={onAgree}>
          Add to my comments
        </Button>
      </p>
      <Markdown text={finding.text} />
    </div>
  );
}
