import { useEffect, useRef } from "preact/hooks";
import { Button } from "../components/Button";
import { Icon } from "../components/Icon";
import { Link } from "../components/Link";
import { THEMES, type ViewName } from "../options";
import { useApp, useRoute } from "../state/app";
import { useAttention } from "../state/counts";
import { toView } from "../state/router";
import { useValue } from "../state/value";
import { count, label } from "../text/words";
import { Shortcuts } from "./Shortcuts";

export function Sidebar({ view }: { view: ViewName }) {
  const app = useApp();
  const theme = useValue(app.theme);
  const waiting = useAttention().total;
  const nav = useRef<HTMLElement>(null);
  useEffect(() => {
    nav.current?.children[app.views.indexOf(view)]?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [app, view]);
  const { task } = useRoute();
  // Bookmarks and the browser's history are named by this.
  useEffect(() => {
    document.title = `${task ? `Task ${task}` : label(view)} · Sparetime`;
  }, [task, view]);
  const switchTheme = () => {
    app.theme.set(THEMES[THEMES.indexOf(theme) + 1] ?? "system");
    app.options.onTheme?.(app.theme.current);
  };
  const logOut = async () => {
    if (!(await app.attempt(app.options.transport.request("POST", "/logout")))) return;
    app.drafts.clear();
    app.live.connect();
  };
  return (
    <header class="sidebar">
      <div class="brand wide-only">
        <Icon name="logo" />
        Sparetime
      </div>
      <nav ref={nav} aria-label="Views">
        {app.views.map((name, index) => (
          <Link key={name} to={toView(name)} aria-current={name === view} aria-keyshortcuts={`${index + 1}`}>
            <Icon name={name} />
            {label(name)}
            {name === "home" && waiting > 0 && (
              <span class="badge" title="Tasks that need you">
                {count(waiting)}
              </span>
            )}
          </Link>
        ))}
      </nav>
      <div class="line">
        <Button look="quiet" icon="theme" label={`Theme: ${theme}`} onClick={switchTheme} />
        <Button
          look="quiet"
          icon="keys"
          label="Keyboard shortcuts"
          shortcut="?"
          onClick={() => app.dialog.set(<Shortcuts />)}
        />
        <Button look="quiet" icon="leave" label="Log out" onClick={logOut} />
      </div>
    </header>
  );
}
