import { Marked, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo, useState } from "preact/hooks";
import { count } from "../text/words";
import { Button } from "./Button";

const LONGEST = 20_000;
const LINKABLE = /^(https?|mailto):/i;
const TAGS = {
  paragraph: "p",
  blockquote: "blockquote",
  strong: "strong",
  em: "em",
  del: "del",
  list_item: "li",
};

// HTML is not recognised, so it stays text.
const parser = new Marked({ breaks: true, tokenizer: { html: () => undefined, tag: () => undefined } });

/** Elements are made from the parsed text one by one, so nothing in it is ever read as HTML. */
export function Markdown({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? text : text.slice(0, LONGEST);
  const drawn = useMemo(() => drawAll(parser.lexer(shown)), [shown]);
  return (
    <>
      <div class="markdown">{drawn}</div>
      {shown !== text && (
        <Button onClick={() => setWhole(true)}>Show {count(text.length - LONGEST)} more characters</Button>
      )}
    </>
  );
}

function drawAll(tokens: Token[]): ComponentChildren {
  return (tokens as MarkedToken[]).map(draw);
}

function draw(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
    case "blockquote":
    case "strong":
    case "em":
    case "del":
    case "list_item":
      return h(TAGS[token.type], null, drawAll(token.tokens));
    case "heading":
      return h(`h${token.depth}`, null, drawAll(token.tokens));
    case "list":
      return token.ordered ? (
        <ol start={token.start || undefined}>{drawAll(token.items)}</ol>
      ) : (
        <ul>{drawAll(token.items)}</ul>
      );
    case "table":
      return table(token);
    case "code":
      return (
        <pre>
          <code>{token.text}</code>
        </pre>
      );
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return link(token.href, drawAll(token.tokens));
    case "image": // Loading it would tell its host.
      return link(token.href, `Image: ${token.text || token.href}`);
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "br":
    case "hr":
      return h(token.type, null);
    case "text":
      return token.tokens ? drawAll(token.tokens) : token.text;
    case "escape":
      return token.text;
    default:
      return null;
  }
}

function link(href: string, content: ComponentChildren) {
  if (!LINKABLE.test(href)) return content;
  return (
    <a href={href} target="_blank" rel="noopener noreferrer">
      {content}
    </a>
  );
}

function table({ header, rows }: Tokens.Table) {
  const row = (cells: Tokens.TableCell[]) => (
    <tr>
      {cells.map(({ header, align, tokens }) =>
        h(header ? "th" : "td", { style: { textAlign: align } }, drawAll(tokens)),
      )}
    </tr>
  );
  return (
    <table>
      <thead>{row(header)}</thead>
      <tbody>{rows.map(row)}</tbody>
    </table>
  );
}
