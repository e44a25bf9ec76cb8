// Bundles the targets named on the command line, or all of them, into the Python package.
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";

const ROOT = resolve(import.meta.dirname, "..");
const STATIC = resolve(ROOT, "../src/sparetime/web/static");
const FORMATS = { app: "esm", plugin: "esm", embed: "esm", runtime: "iife" };
const BANNER = "/* Generated from ui/ by `npm run build`. Third-party licences: licenses.txt */";
const SHARED = {
  absWorkingDir: ROOT,
  bundle: true,
  minify: true,
  target: ["es2022", "chrome123", "firefox128", "safari17.5"],
  logLevel: "warning",
};

/** `import css from "./sheet.css?text"` gives the bundled sheet as a string, for a shadow root. */
const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path, suffix }) => {
      if (suffix !== "?text") return undefined;
      const { outputFiles } = await build({ ...SHARED, entryPoints: [path], write: false });
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

function entryOf(target) {
  return ["ts", "tsx"].map((ext) => join(ROOT, "src", target, `index.${ext}`)).find(existsSync);
}

/** Of every package that has a file among a bundle's inputs. */
function licences(inputs) {
  const names = Object.keys(inputs).flatMap((path) => /^node_modules\/([^/]+)/.exec(path)?.[1] ?? []);
  return [...new Set(names)]
    .sort()
    .map((name) => {
      const folder = join(ROOT, "node_modules", name);
      const { version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const files = readdirSync(folder).filter((file) => /^licen[sc]e/i.test(file));
      const texts = files.sort().map((file) => readFileSync(join(folder, file), "utf8").trim());
      return `${name} ${version}\n${"=".repeat(80)}\n${texts.join("\n\n")}\n`;
    })
    .join("\n\n");
}

const named = process.argv.slice(2);
for (const target of named.length ? named : Object.keys(FORMATS)) {
  if (!(target in FORMATS)) {
    console.error(`There is no target "${target}". The targets are ${Object.keys(FORMATS).join(", ")}.`);
    process.exit(2);
  }
  const { metafile } = await build({
    ...SHARED,
    metafile: true,
    entryPoints: { [target]: entryOf(target) },
    format: FORMATS[target],
    outdir: STATIC,
    banner: { js: BANNER, css: BANNER },
    plugins: [cssAsText],
  });
  if (target === "app") {
    for (const file of ["index.html", "icon.svg"])
      copyFileSync(join(ROOT, "src/app", file), join(STATIC, file));
    writeFileSync(join(STATIC, "licenses.txt"), licences(metafile.inputs));
  }
}
