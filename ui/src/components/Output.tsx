/** What a command printed. */
export function Output({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <pre class="output" tabIndex={0}>
      {text}
    </pre>
  );
}
