import { render } from "preact";
import type { Handle, MountOptions } from "./options";
import { Shell } from "./shell/Shell";
import { App, AppContext } from "./state/app";
import { keyHandler } from "./state/keys";
import { NO_TASK } from "./state/router";
import { keepSteady } from "./state/steady";

export type { Handle, MountOptions };

const JUST_MOVED = "That button had just moved, so the press was not taken. Look, and press again.";

/** Fills `container`, which needs a height. The caller supplies the styles. */
export function mount(container: HTMLElement | ShadowRoot, options: MountOptions): Handle {
  const app = new App(options);
  const root = container.appendChild(document.createElement("div"));
  const mounted = new AbortController();
  const { signal } = mounted;
  const showTheme = () => root.setAttribute("data-theme", app.theme.current);

  Object.assign(root, { className: "sparetime", tabIndex: -1 });
  showTheme();
  app.theme.listen(showTheme);
  container.addEventListener("keydown", keyHandler(root) as EventListener, { signal });
  keepSteady(root, () => app.toast.set({ text: JUST_MOVED, kind: "note" }), signal);
  app.drafts.follow(signal);
  app.router.follow(signal);
  app.live.connect();
  render(
    <AppContext.Provider value={app}>
      <Shell />
    </AppContext.Provider>,
    root,
  );

  return {
    setTheme: (theme) => app.theme.set(theme),
    setFolder(folder) {
      app.folder = folder;
    },
    openTask: (task) => app.router.go({ ...NO_TASK, task }),
    refresh: () => app.live.refresh(),
    unmount() {
      mounted.abort();
      app.live.disconnect();
      render(null, root);
      root.remove();
    },
  };
}
