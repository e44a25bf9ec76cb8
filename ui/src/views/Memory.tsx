import type { Shapes } from "../api/types";
import { Button } from "../components/Button";
import { Exact } from "../components/Exact";
import { Link } from "../components/Link";
import { Problem } from "../components/Notices";
import { Scroll } from "../components/Scroll";
import { Section } from "../components/Section";
import { Time } from "../components/Time";
import { ProjectPick } from "../shell/FilterBar";
import { ViewBar } from "../shell/ViewBar";
import { useApp } from "../state/app";
import { useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { toTask } from "../state/router";
import { baseName } from "../text/words";

export function Memory() {
  const { project } = useFilter().filter;
  const proposals = useGet("/api/memory", { project });
  const rules = useGet("/api/rules", {});
  const ruled = rules.data?.filter((rule) => !project || rule.project === project) ?? [];
  return (
    <>
      <ViewBar title="Memory">
        <ProjectPick />
      </ViewBar>
      <Scroll label="Memory" class="padded">
        <div class="reading stack loose">
          <Problem error={proposals.error ?? rules.error} />
          <Section
            title="Proposed facts"
            total={proposals.data?.length ?? 0}
            none="In a project set up with `sparetime init`, agents propose what they learn. A fact that you accept is told to every later task. To change what is told, edit the files in the project's `.agent/`."
          >
            {proposals.data?.map((each) => (
              <Proposal key={`${each.project}/${each.name}`} {...each} />
            ))}
          </Section>
          <Section
            title="Always allowed"
            total={ruled.length}
            none='What you answer with "Always allow" is listed here.'
          >
            {ruled.map((rule) => (
              <Rule key={rule.id} {...rule} />
            ))}
          </Section>
        </div>
      </Scroll>
    </>
  );
}

/** Shown exactly, since later agents will read all of it, not only what Markdown would display. */
function Proposal({ project, name, text, task_id, at }: Shapes["Proposal"]) {
  const app = useApp();
  const decide = (verdict: "accept" | "reject") =>
    app.attempt(
      app.api.post(`/api/memory/${verdict}`, {}, { project, name }),
      `The proposal is ${verdict}ed.`,
    );
  return (
    <article class="remembered stack tight">
      <pre>
        <Exact text={text} />
      </pre>
      <div class="line">
        <span class="line grow note">
          <span class="chip">{baseName(project)}</span>
          {task_id && (
            <Link class="link" to={toTask(task_id)}>
              Task {task_id}
            </Link>
          )}
          <Time at={at} />
        </span>
        <Button onClick={() => decide("reject")}>Reject</Button>
        <Button look="primary" onClick={() => decide("accept")}>
          Accept
        </Button>
      </div>
    </article>
  );
}

function Rule({ id, project, tool, signature }: Shapes["Rule"]) {
  const app = useApp();
  const revoke = () =>
    app.attempt(app.api.delete("/api/rules/{id}", { id: Number(id) }), "It will ask again.");
  return (
    <div class="remembered line">
      <strong>{tool}</strong>
      <pre class="grow">
        <Exact text={signature} />
      </pre>
      <span class="chip">{baseName(project)}</span>
      <Button onClick={revoke}>Revoke</Button>
    </div>
  );
}
