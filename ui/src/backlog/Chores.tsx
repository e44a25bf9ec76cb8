import { useState } from "preact/hooks";
import type { Shapes } from "../api/types";
import { Button } from "../components/Button";
import { Field } from "../components/Fields";
import { Problem } from "../components/Notices";
import { Section } from "../components/Section";
import { Sentence } from "../components/Sentence";
import { useApp } from "../state/app";
import { useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { ANYTHING } from "../state/live";

const FIRST_SUGGESTIONS = 4;

/** The standing chores. While nothing is queued, also those that would suit a project. */
export function Chores({ idle }: { idle: boolean }) {
  const { filter, filtered } = useFilter();
  const { project } = filter;
  const all = useGet("/api/chores", {}).data?.added ?? [];
  const added = all.filter(({ dir }) => !project || `${dir}/`.startsWith(`${project}/`));
  return (
    <>
      {added.length > 0 && (
        <Section title="Chores" total={added.length}>
          {added.map((chore) => (
            <Added key={chore.dir + chore.name} chore={chore} />
          ))}
        </Section>
      )}
      {idle && (project || !filtered) && <Suggestions />}
    </>
  );
}

function Added({ chore: { dir, name, title, waiting_for } }: { chore: Shapes["AddedChore"] }) {
  const app = useApp();
  const remove = () => app.attempt(app.api.post("/api/chores/remove", {}, { dir, names: [name] }));
  return (
    <div class="line chore" data-chore={name}>
      <div class="grow">
        {title} <span class="faint">{dir.split("/").pop()}</span>
        <p class="faint">
          Waiting for: <Sentence text={waiting_for} />
        </p>
      </div>
      <Button steady look="quiet" onClick={remove}>
        Remove
      </Button>
    </div>
  );
}

function Suggestions() {
  const app = useApp();
  const { project } = useFilter().filter;
  const known = useGet("/api/choices", {}, { about: ANYTHING }).data?.projects;
  const [chosen, choose] = useState<string>();
  const [all, showAll] = useState(false);
  const dir = project ?? chosen ?? app.folder ?? known?.[0] ?? "";
  // This asks git, so it is not read again at each change of a task.
  const { data, error } = useGet("/api/chores", { dir }, { about: ANYTHING, keep: true });
  const suggested = data?.suggested ?? [];
  const add = (name: string) => app.attempt(app.api.post("/api/chores/add", {}, { dir, names: [name] }));
  if (project && !suggested.length) return null;
  return (
    <section class="section stack tight" aria-label="Suggested chores">
      <h2>Suggested chores</h2>
      <p class="faint">A chore makes one small change, when nothing else waits and capacity would expire.</p>
      {!project && (
        <Field name="For the project in">
          <input
            key={dir}
            list="chore-projects"
            placeholder="~/code/shop"
            defaultValue={dir}
            onChange={(event) => choose(event.currentTarget.value.trim())}
          />
          <datalist id="chore-projects">
            {known?.map((path) => (
              <option key={path} value={path} />
            ))}
          </datalist>
        </Field>
      )}
      <Problem error={error} />
      {chosen && data && !suggested.length && (
        <p class="faint">No more chores fit, or this folder is not in git.</p>
      )}
      {suggested.length > 0 && (
        <div class="panel rows">
          {suggested.slice(0, all ? undefined : FIRST_SUGGESTIONS).map(({ name, title, about }) => (
            <div key={name} class="line chore" data-chore={name}>
              <div class="grow">
                {title}
                <p class="faint">{about}</p>
              </div>
              <Button steady onClick={() => add(name)}>
                Add
              </Button>
            </div>
          ))}
        </div>
      )}
      {!all && suggested.length > FIRST_SUGGESTIONS && (
        <Button look="quiet" onClick={() => showAll(true)}>
          Show all {suggested.length}
        </Button>
      )}
    </section>
  );
}
