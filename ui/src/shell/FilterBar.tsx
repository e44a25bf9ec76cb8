import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "../components/Button";
import { labelled, type Options, Select } from "../components/Fields";
import { Icon } from "../components/Icon";
import { Empty } from "../components/Notices";
import { useApp, useRoute } from "../state/app";
import { SHOWN, useFilter } from "../state/filter";
import { useGet } from "../state/get";
import { ANYTHING } from "../state/live";
import { cleared, FILTERS, type Route } from "../state/router";
import { STATES } from "../tasks/states";
import { baseName, label } from "../text/words";
import { NewTask } from "./ViewBar";

const TYPING_MS = 200;

export function FilterBar({ children }: { children?: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  const { data: choices } = useGet("/api/choices", {});
  const plain = (values: string[] = []): Options => values.map((value) => [value, value]);
  return (
    <div class="bar wrap">
      <Search />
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

export function Search() {
  const { router } = useApp();
  const { q = "" } = useRoute();
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  useEffect(() => {
    if (input.current && !timer.current) input.current.value = q;
  }, [q]);
  const typed = (text: string) => {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      timer.current = 0;
      router.go({ q: text }, "replace");
    }, TYPING_MS);
  };
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        placeholder="Search"
        aria-label="Search"
        aria-keyshortcuts="/"
        onInput={(event) => typed(event.currentTarget.value)}
      />
    </div>
  );
}

/** Projects by their last name, or by their whole path where two share it. */
export function useProjects(): Options {
  const projects = useGet("/api/choices", {}, { about: ANYTHING }).data?.projects ?? [];
  const names = projects.map(baseName);
  const shared = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);
  return projects.map((path) => [path, shared(baseName(path)) ? path : baseName(path)]);
}

export function ProjectPick() {
  const projects = useProjects();
  return useApp().options.project ? null : <Pick name="project" options={projects} />;
}

/** What a view says when it has no task to show. */
export function NoTasks({ children }: { children?: ComponentChildren }) {
  const { router } = useApp();
  const { q, show } = useRoute();
  if (useFilter().filtered) {
    return (
      <Empty icon="search" title="No task matches">
        <p>Search looks in ids, titles, tags and prompts.</p>
        {q && !show && <Button onClick={() => router.go({ show: "archived" })}>Search archived tasks</Button>}
        <ClearFilters />
      </Empty>
    );
  }
  return (
    <Empty icon="logo" title="Nothing is queued">
      <p>
        {children ?? "Describe a piece of work, and it runs on plan capacity that you would not have used."}
      </p>
      <p>
        From a terminal: <code>sparetime add . "Fix the flaky test"</code>
      </p>
      <NewTask />
    </Empty>
  );
}

function ClearFilters() {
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
