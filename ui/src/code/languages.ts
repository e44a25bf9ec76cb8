/** The languages that get colours. Each adds a few kilobytes to every bundle. */
import bash from "refractor/bash";
import { refractor } from "refractor/core";
import cpp from "refractor/cpp";
import csharp from "refractor/csharp";
import css from "refractor/css";
import docker from "refractor/docker";
import go from "refractor/go";
import ini from "refractor/ini";
import java from "refractor/java";
import json from "refractor/json";
import kotlin from "refractor/kotlin";
import makefile from "refractor/makefile";
import markdown from "refractor/markdown";
import php from "refractor/php";
import python from "refractor/python";
import ruby from "refractor/ruby";
import rust from "refractor/rust";
import sql from "refractor/sql";
import swift from "refractor/swift";
import toml from "refractor/toml";
import tsx from "refractor/tsx";
import yaml from "refractor/yaml";

const LANGUAGES = {
  bash,
  cpp,
  csharp,
  css,
  docker,
  go,
  ini,
  java,
  json,
  kotlin,
  makefile,
  markdown,
  php,
  python,
  ruby,
  rust,
  sql,
  swift,
  toml,
  tsx,
  yaml,
};
/** The endings that the library does not know by itself. */
const ENDINGS = {
  c: "h",
  cpp: ["cc", "cxx", "hpp"],
  css: ["scss", "less"],
  ini: "cfg",
  javascript: ["mjs", "cjs"],
  markup: ["vue", "svelte"],
  python: "pyi",
  rust: "rs",
  typescript: ["mts", "cts"],
};

for (const language of Object.values(LANGUAGES)) refractor.register(language);
refractor.alias(ENDINGS);

export interface Span {
  text: string;
  /** Such as "keyword" or "string". */
  kind?: string;
  /** This part differs from the line's twin. */
  edited?: boolean;
}

type Node = ReturnType<typeof refractor.highlight>["children"][number];

/** The spans of each line of some code. */
export function highlight(code: string, path: string): Span[][] {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const known = refractor.listLanguages().includes(ending);
  const lines: Span[][] = [[]];
  const add = (node: Node, kind?: string) => {
    if (node.type === "element") for (const child of node.children) add(child, kindOf(node) ?? kind);
    if (node.type !== "text") return;
    for (const [at, text] of node.value.split("\n").entries()) {
      if (at) lines.push([]);
      const last = lines.at(-1)?.at(-1);
      if (last && last.kind === kind) last.text += text;
      else if (text) lines.at(-1)?.push({ text, kind });
    }
  };
  for (const node of known
    ? refractor.highlight(code, ending).children
    : [{ type: "text" as const, value: code }])
    add(node);
  return lines;
}

/** The library's many kinds of token, by the few colours that code.css has for them. */
const COLOURS = {
  remark: ["comment", "prolog", "doctype"],
  literal: ["string", "char", "regex", "attr-value", "url", "code-snippet"],
  keyword: ["keyword", "atrule", "important", "tag", "selector", "title"],
  value: ["number", "boolean", "constant", "builtin", "symbol", "variable", "property", "attr-name", "key"],
  name: ["function", "class-name", "annotation", "decorator", "macro"],
};
const COLOUR_OF = new Map(
  Object.entries(COLOURS).flatMap(([colour, kinds]) => kinds.map((kind) => [kind, colour])),
);

function kindOf(node: Extract<Node, { type: "element" }>): string | undefined {
  return (node.properties.className as string[]).map((name) => COLOUR_OF.get(name)).find(Boolean);
}
