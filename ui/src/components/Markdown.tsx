import DOMPurify from "dompurify";
import { Marked } from "marked";
import { useMemo, useState } from "preact/hooks";
import { count } from "../text/words";
import { Button } from "./Button";

const LONGEST = 20_000;
const ALLOWED = {
  ALLOWED_TAGS: "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong ul"
    .concat(" table tbody td th thead tr")
    .split(" "),
  ALLOWED_ATTR: ["align", "href", "rel", "start", "tabindex", "target"],
  ADD_URI_SAFE_ATTR: ["align", "rel", "start", "tabindex", "target"],
  ALLOWED_URI_REGEXP: /^(https?|mailto):/i,
};

const asText = (text: string) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
const link = (href: string, html: string) =>
  `<a href="${asText(href)}" target="_blank" rel="noopener noreferrer">${html}</a>`;

// HTML is not recognised, so it stays text. An image becomes a link: loading it would tell its host.
const parser = new Marked({
  breaks: true,
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    image: ({ href, text }) => link(href, asText(`Image: ${text || href}`)),
    link({ href, tokens }) {
      return link(href, this.parser.parseInline(tokens));
    },
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

export function Markdown({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? text : text.slice(0, LONGEST);
  const html = useMemo(() => DOMPurify.sanitize(parser.parse(shown, { async: false }), ALLOWED), [shown]);
  return (
    <>
      {/* biome-ignore lint/security/noDangerouslySetInnerHtml: DOMPurify has cleaned it. */}
      <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />
      {shown !== text && (
        <Button onClick={() => setWhole(true)}>Show {count(text.length - LONGEST)} more characters</Button>
      )}
    </>
  );
}
