import type { components, paths } from "./schema";

export type Shapes = components["schemas"];
export type Task = Shapes["Task"];
/** What needs only a list's row takes a whole task too. */
export type TaskRow = Shapes["TaskRow"] | Task;
export type State = Task["state"];
export type Ask = Shapes["Ask"];
export type Entry = Shapes["Entry"];
export type Status = Shapes["Status"];
export type Filter = NonNullable<paths["/api/counts"]["get"]["parameters"]["query"]>;
