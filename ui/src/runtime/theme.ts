/** What a `ui()` frame posts to its parent to learn the theme, and the type of each reply. */
export const THEME = "sparetime:theme";

const DARK = matchMedia("(prefers-color-scheme: dark)");

/** Tells each frame that asks whether this page is light or dark, and again when that changes. */
export function shareTheme(): void {
  const frames = new Map<Window, string>();
  let told = "";
  const tell = () => {
    told = theme();
    for (const [frame, origin] of frames) {
      if (frame.closed) frames.delete(frame);
      else frame.postMessage({ type: THEME, theme: told }, origin);
    }
  };
  const review = () => frames.size && theme() !== told && tell();
  const observer = new MutationObserver(review);
  DARK.addEventListener("change", review);
  addEventListener("message", ({ data, source, origin }) => {
    if (data !== THEME || !source || origin === "null") return;
    frames.set(source as Window, origin);
    for (const root of roots()) observer.observe(root, { attributes: true });
    tell();
  });
}

function roots(): HTMLElement[] {
  return [document.documentElement, document.body].filter(Boolean);
}

/** What the page says of itself, else how it looks. */
function theme(): string {
  for (const root of roots()) {
    const names = [root.dataset.theme, ...root.classList, getComputedStyle(root).colorScheme];
    const named = names.find((name) => name === "light" || name === "dark");
    if (named) return named;
  }
  for (const root of roots().reverse()) {
    const [red = 0, green = 0, blue = 0, opacity = 0] = painted(getComputedStyle(root).backgroundColor);
    if (opacity >= 128) return 0.3 * red + 0.59 * green + 0.11 * blue < 128 ? "dark" : "light";
  }
  return DARK.matches && getComputedStyle(document.documentElement).colorScheme.includes("dark")
    ? "dark"
    : "light";
}

/** Red, green, blue and opacity, from 0 to 255. The browser does the sums, for any way of writing a colour. */
function painted(colour: string): Iterable<number> {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  if (!canvas) return [];
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  return canvas.getImageData(0, 0, 1, 1).data;
}
