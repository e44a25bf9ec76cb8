import { httpTransport } from "../api/http";
import { type Handle, mount as mountViews } from "../mount";
import css from "../styles/index.css?text";

/** The part of CloudCLI's plugin API that the tab uses. */
interface Host {
  context: HostContext;
  onContextChange(listener: (context: HostContext) => void): () => void;
}

interface HostContext {
  theme: "dark" | "light";
  project: { path: string } | null;
}

const PROXY = "/api/plugins/task-queue/rpc";

const mounted = new WeakMap<HTMLElement, () => void>();

export function mount(container: HTMLElement, host: Host): void {
  unmount(container);
  // The host reuses its container for the next plugin, and a shadow root could not be taken off it.
  const frame = container.appendChild(document.createElement("div"));
  frame.style.cssText = "all: initial; display: block; height: 100%";
  const shadow = frame.attachShadow({ mode: "open" });
  shadow.appendChild(document.createElement("style")).textContent = css;

  const views: Handle = mountViews(shadow, {
    transport: httpTransport({ base: PROXY, headers: login() }),
    theme: host.context.theme,
    folder: host.context.project?.path,
    views: ["list"],
    group: "agent",
  });
  const stopListening = host.onContextChange(({ theme, project }) => {
    views.setTheme(theme);
    views.setFolder(project?.path);
  });
  mounted.set(container, () => {
    stopListening();
    views.unmount();
    frame.remove();
  });
}

export function unmount(container: HTMLElement): void {
  mounted.get(container)?.();
  mounted.delete(container);
}

/** The host's own `rpc` can neither stream nor show an error's text, so the tab calls its proxy directly. */
function login(): Record<string, string> {
  return {
    get Authorization() {
      return `Bearer ${localStorage.getItem("auth-token") ?? ""}`;
    },
  };
}
