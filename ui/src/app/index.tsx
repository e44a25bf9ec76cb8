import "../styles/index.css";
import { httpTransport } from "../api/http";
import { mount } from "../mount";
import { THEMES } from "../options";

const STORED_THEME = "sparetime-theme";

mount(document.body, {
  transport: httpTransport(),
  routing: "url",
  chrome: true,
  theme: THEMES.find((theme) => theme === localStorage.getItem(STORED_THEME)),
  onTheme: (theme) => localStorage.setItem(STORED_THEME, theme),
});
