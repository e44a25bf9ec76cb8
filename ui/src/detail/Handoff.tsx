import type { Shapes, Task } from "../api/types";
import { Exact } from "../components/Exact";
import { Facts } from "../components/Facts";
import { Fold } from "../components/Fold";
import { Link } from "../components/Link";
import { Output } from "../components/Output";
import { Time } from "../components/Time";
import { useGet } from "../state/get";
import { toTask } from "../state/router";
import { label } from "../text/words";

const RISK_TONES = { low: "gray", medium: "amber", high: "red" };

export function useHandoff(id: string) {
  return useGet("/api/tasks/{id}/handoff", { id }, { about: id }).data;
}

/** What an agent said when it handed the task over, and what has been added since. */
export function Handoff({ task }: { task: Task }) {
  const handoff = useHandoff(task.id);
  if (!handoff) return null;
  const { handed_over, references, amendments, children } = handoff;
  if (!handed_over && !handoff.target && !amendments.length && !children.length) return null;
  return (
    <section class="handoff panel stack" aria-label="Handoff">
      <Facts
        facts={{
          From: handoff.source,
          To: handoff.target,
          Type: handoff.type,
          Risk: handed_over && <span class={RISK_TONES[handoff.risk]}>{label(handoff.risk)}</span>,
          Workflow: handed_over && handoff.workflow_mode,
          "Agents see": handed_over && handoff.status,
          Approval: handoff.approval !== task.detail && handoff.approval,
          "Came from": handoff.parent && <TaskLinks ids={[handoff.parent]} />,
          "Led to": children.length && <TaskLinks ids={children} />,
        }}
      />
      {references.map(({ path, preview }) => (
        <Fold key={path} class="step" summary={<span class="mono clip">{path}</span>}>
          {preview === null ? (
            <p class="note">No preview: it is missing, too large, or outside the agents' shared folders.</p>
          ) : (
            <Output text={preview} />
          )}
        </Fold>
      ))}
      {amendments.map((amendment, index) => (
        <Amendment key={index} {...amendment} />
      ))}
    </section>
  );
}

function Amendment({ at, actor, reason, text }: Shapes["Amendment"]) {
  return (
    <div class="said">
      <p class="note">
        Amended by {actor} {at && <Time at={at} />}
        {reason && `: ${reason}`}
      </p>
      <pre>
        <Exact text={text} />
      </pre>
    </div>
  );
}

function TaskLinks({ ids }: { ids: string[] }) {
  return (
    <span class="line wrap">
      {ids.map((id) => (
        <Link key={id} class="link" to={toTask(id)}>
          #{id}
        </Link>
      ))}
    </span>
  );
}
