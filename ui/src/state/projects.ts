import type { Options } from "../components/Fields";
import { baseName } from "../text/words";
import { useGet } from "./get";
import { ANYTHING } from "./live";

/** Projects by their last name, or by their whole path where two share it. */
export function useProjects(): Options {
  const projects = useGet("/api/choices", {}, { about: ANYTHING }).data?.projects ?? [];
  const names = projects.map(baseName);
  const shared = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);
  return projects.map((path) => [path, shared(baseName(path)) ? path : baseName(path)]);
}
