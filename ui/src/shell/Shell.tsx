import type { FunctionComponent } from "preact";
import { Link } from "../components/Link";
import { Banner } from "../components/Notices";
import { TaskView } from "../detail/TaskView";
import type { ViewName } from "../options";
import { useApp, useRoute } from "../state/app";
import { toView } from "../state/router";
import { useValue } from "../state/value";
import { label } from "../text/words";
import { Board } from "../views/Board";
import { Calendar } from "../views/Calendar";
import { Cards } from "../views/Cards";
import { Files } from "../views/Files";
import { Home } from "../views/Home";
import { List } from "../views/List";
import { Logs } from "../views/Logs";
import { Memory } from "../views/Memory";
import { Usage } from "../views/Usage";
import { Login } from "./Login";
import { Sidebar } from "./Sidebar";
import { Toasts } from "./Toasts";

const VIEW: Record<ViewName, FunctionComponent> = {
  home: Home,
  list: List,
  board: Board,
  cards: Cards,
  calendar: Calendar,
  usage: Usage,
  logs: Logs,
  files: Files,
  memory: Memory,
};

export function Shell() {
  const app = useApp();
  const route = useRoute();
  const connection = useValue(app.live.connection);
  const dialog = useValue(app.dialog);
  const { chrome } = app.options;
  const view = app.views.find((name) => name === route.view) ?? app.views[0] ?? "list";
  const View = VIEW[view];
  const lost = typeof connection === "string" ? undefined : connection;

  if (chrome && lost?.status === 401) return <Login why={lost.message} />;
  return (
    <div class={`shell ${route.task ? "with-task" : ""}`}>
      {chrome && <Sidebar view={view} />}
      <div class="main" role={chrome ? "main" : undefined}>
        {!chrome && app.views.length > 1 && <ViewTabs view={view} />}
        {lost && <Banner tone="amber" text={`${lost.message} What you see may be out of date.`} />}
        <div class="panes">
          <div class="pane" inert={Boolean(route.task)}>
            <View />
          </div>
          {route.task && <TaskView id={route.task} />}
        </div>
      </div>
      {dialog}
      <Toasts />
    </div>
  );
}

function ViewTabs({ view }: { view: ViewName }) {
  return (
    <nav class="tabs" aria-label="Views">
      {useApp().views.map((name) => (
        <Link key={name} to={toView(name)} aria-current={name === view}>
          {label(name)}
        </Link>
      ))}
    </nav>
  );
}
