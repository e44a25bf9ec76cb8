import { failure } from "./failure";
import { Link } from "./link";
import { tasksOf } from "./tasks";
import { shareTheme } from "./theme";
import type { Runtime, Tasks } from "./types";

const HOSTED = 'fused.tasks works only in a page that Sparetime serves. Check `fused.env === "local"` first.';

function runtime(): Runtime {
  const { key = "", page = "" } = document.currentScript?.dataset ?? {};
  const tasks = tasksOf(new Link(key), page);
  // A saved copy of a served page still has the key, but not the address.
  if (key && location.pathname.startsWith(`/${key}/`)) {
    shareTheme();
    return { env: "local", tasks };
  }
  const refuse = (): never => {
    throw failure(0, HOSTED);
  };
  const refusing = Object.fromEntries(Object.keys(tasks).map((call) => [call, refuse]));
  return { env: "hosted", tasks: refusing as Record<keyof Tasks, typeof refuse> };
}

// A page that carries its own copy for other hosts keeps the one that was served with it.
window.sparetime ??= runtime();
window.fused = window.sparetime;
