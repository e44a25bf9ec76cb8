import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../components/Button";
import { labelled, type Options, Select } from "../components/Fields";
import { useApp, useRoute } from "../state/app";
import { SHOWN, useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { useProjects } from "../state/projects";
import { cleared, FILTERS, type Route } from "../state/router";
import { STATES } from "../tasks/states";
import { label } from "../text/words";
import { Search } from "./Search";

export function FilterBar({ children }: { children?: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  const { data: choices } = useGet("/api/choices", {});
  const plain = (values: string[] = []): Options => values.map((value) => [value, value]);
  return (
    <div class="bar wrap">
      <Search name="q" />
      <span class="narrow-only">
        <Button icon="filter" label="Filters" aria-expanded={open} onClick={() => setOpen(!open)} />
      </span>
      <div class={`filters ${open ? "open" : ""}`}>
        <Pick name="state" options={labelled(STATES)} />
        <ProjectPick />
        <Pick name="agent" options={plain(choices?.agents)} />
        <Pick name="type" options={plain(choices?.types)} />
        <Pick name="tag" options={plain(choices?.tags)} />
        <Pick
          name="show"
          none="The queue"
          options={Object.entries(SHOWN).map(([name, { text }]) => [name, text])}
        />
      </div>
      <ClearFilters />
      {children && <div class="line end grow trailing">{children}</div>}
    </div>
  );
}

export function ProjectPick() {
  const projects = useProjects();
  return useApp().options.project ? null : <Pick name="project" options={projects} />;
}

export function ClearFilters() {
  const { router } = useApp();
  if (!useFilter().filtered) return null;
  return (
    <Button look="quiet" icon="close" onClick={() => router.go(cleared(FILTERS))}>
      Clear filters
    </Button>
  );
}

function Pick({
  name,
  options,
  none = `Any ${name}`,
}: {
  name: keyof Route;
  options: Options;
  none?: string;
}) {
  const { router } = useApp();
  const value = useRoute()[name] ?? "";
  if (!options.length && !value) return null;
  return (
    <Select
      class={`pick ${value ? "set" : ""}`}
      aria-label={label(name)}
      options={[["", none], ...options]}
      value={value}
      onPick={(picked) => router.go({ [name]: picked })}
    />
  );
}
