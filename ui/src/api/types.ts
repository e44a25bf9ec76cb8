import type { components, paths } from "./schema";

export type Shapes = components["schemas"];
export type Task = Shapes["Task"];
export type TaskRow = Shapes["TaskRow"];
export type State = Task["state"];
export type Ask = Shapes["Ask"];
export type Entry = Shapes["Entry"];
export type Status = Shapes["Status"];
export type Filter = NonNullable<paths["/api/counts"]["get"]["parameters"]["query"]>;
