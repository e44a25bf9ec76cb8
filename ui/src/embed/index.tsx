// The `ui()` frame. The page around it is untrusted, and all that it may tell this frame is the theme.
import { httpTransport } from "../api/http";
import { ApiError } from "../api/transport";
import { mount } from "../mount";
import { type ActionName, THEMES, type Theme, type ViewName } from "../options";
import { THEME } from "../runtime/theme";
import { guardKeys } from "./keys";

const VIEWS: readonly ViewName[] = ["list", "board", "cards", "calendar"];
const ACTIONS: readonly ActionName[] = [
  ...(["add", "edit", "approve", "start", "reorder", "beside", "send", "answer"] as const),
  ...(["retry", "cancel", "archive", "unarchive"] as const),
];

const query = new URLSearchParams(location.search);
const project = query.get("project") ?? undefined;
const transport = httpTransport({
  headers: {
    Authorization: `Bearer ${localStorage.getItem("sparetime-person")}`,
    "Sparetime-Scope": project ? "app" : "all",
  },
});

let theme: Theme = "system";
let show: ((theme: Theme) => void) | undefined;
addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.type !== THEME) return;
  theme = THEMES.find((name) => name === data.theme) ?? "system";
  show?.(theme);
});
parent.postMessage(THEME, "*");

guardKeys();

async function idOf(key: string | null): Promise<string | undefined> {
  if (!key) return undefined;
  const task = await transport.request("GET", `/api/tasks/${encodeURIComponent(key)}`).catch(() => undefined);
  return (task as { id: string } | undefined)?.id;
}

try {
  const [task] = await Promise.all([idOf(query.get("peek")), transport.request("GET", "/api/status")]);
  const view = VIEWS.find((name) => name === query.get("view"));
  show = mount(document.body, {
    transport,
    theme,
    project,
    view,
    task,
    views: VIEWS,
    actions: ACTIONS,
  }).setTheme;
} catch (error) {
  if (!(error instanceof ApiError)) throw error;
  document.body.append(
    Object.assign(document.createElement("p"), { role: "alert", textContent: error.message }),
  );
}
