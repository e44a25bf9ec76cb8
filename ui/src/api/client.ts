import type { paths } from "./schema";
import type { Transport } from "./transport";

type Method = "get" | "post" | "patch" | "delete";
type Json<T> = { content: { "application/json": T } };

/** The server's own description decides which paths exist, what each takes and what it returns. */
export type Path<M extends Method> = {
  [P in keyof paths]: paths[P][M] extends undefined ? never : P;
}[keyof paths];
export type Params<Route> = Route extends { parameters: { path?: infer P; query?: infer Q } }
  ? ([P] extends [object] ? P : unknown) & ([Q] extends [object] ? Q : unknown)
  : never;
export type Reply<Route> = Route extends {
  responses: { 200: Json<infer T> } | { 201: Json<infer T> } | { 202: Json<infer T> };
}
  ? T
  : never;
type Body<Route> = Route extends { requestBody?: Json<infer T> } ? T : never;

/** Parameters that the path names go into it, and the rest into the query, unless they are empty. */
export function address(path: string, params: unknown): string {
  const query = new URLSearchParams();
  let filled = path;
  for (const [name, value] of Object.entries(params ?? {})) {
    if (path.includes(`{${name}}`)) filled = filled.replace(`{${name}}`, encodeURIComponent(value));
    else for (const each of [value].flat()) if ((each ?? "") !== "") query.append(name, each);
  }
  query.sort();
  return query.size ? `${filled}?${query}` : filled;
}

export function client(transport: Transport) {
  const call =
    <M extends Method>(method: M) =>
    <P extends Path<M>>(path: P, params: Params<paths[P][M]>, body?: Body<paths[P][M]>) =>
      transport.request(method.toUpperCase(), address(path, params), body) as Promise<Reply<paths[P][M]>>;
  return { get: call("get"), post: call("post"), patch: call("patch"), delete: call("delete") };
}

export type Client = ReturnType<typeof client>;
