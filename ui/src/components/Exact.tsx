// Controls other than tab and newline, invisible and reordering characters, and spaces that are not a space.
const HIDDEN = /([^\P{C}\t\n]|[^\P{Z} ]|\p{Default_Ignorable_Code_Point}|\u2800)/u;

/** Text to be judged character by character. What a reader could not see is shown as its code point. */
export function Exact({ text }: { text: string }) {
  return <>{exactly(text)}</>;
}

/** The same without a component, for the thousands of pieces in a diff. */
export function exactly(text: string) {
  if (!HIDDEN.test(text)) return text;
  return text.split(HIDDEN).map((part, index) =>
    index % 2 ? (
      <mark key={index} class="code-point" title="An invisible character">
        U+{part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}
      </mark>
    ) : (
      part
    ),
  );
}
