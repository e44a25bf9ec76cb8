export const count = (amount: number) => amount.toLocaleString();
export const percent = (share: number, decimals = 0) => `${Number((share * 100).toFixed(decimals))}%`;
export const dollars = (usd: number) => (usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`);
export const plural = (amount: number, noun: string) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
export const list = (typed: string) => typed.split(",").flatMap((part) => part.trim() || []);
export const baseName = (path: string) => path.split("/").findLast(Boolean) ?? path;

/** "usage_limit" as "Usage limit". */
export function label(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${Math.round(size / 1000)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

/** The first few names, as code in a sentence. */
export function some(names: readonly string[], most = 5): string {
  const shown = names.slice(0, most).map((name) => `\`${name}\``);
  return shown.join(", ") + (names.length > most ? ` and ${count(names.length - most)} more` : "");
}
