import type { Role } from "../../model/worker.js";

/** What one token of a name says. `role` is undefined where the name does not tell whose it is. */
export type Claim = { readonly token: string } & (
  | { readonly kind: "instances"; readonly role: Role; readonly count: number }
  | { readonly kind: "layout"; readonly role: Role | undefined; readonly layout: string; readonly size: number }
  | { readonly kind: "concurrency" | "slots" | "draft"; readonly count: number }
  | { readonly kind: "lengths"; readonly input: number; readonly output: number }
  | { readonly kind: "backend" | "gpu" | "precision"; readonly word: string }
);

const LAYOUT = /(dep|tep|tp|pp|ep|cp)(\d+)/g;
const SIDE = /^(ctx|gen)(\d*)((?:(?:dep|tep|tp|pp|ep|cp)\d+)*)$/;
const COUNTED = { con: "concurrency", eplb: "slots", mtp: "draft", dspark: "draft" } as const;

export function lengthsClaimOf(token: string): Claim | undefined {
  const [, input, output] = /^(\d+)k(\d+)k$/.exec(token) ?? [];
  return input ? { kind: "lengths", token, input: Number(input) * 1024, output: Number(output) * 1024 } : undefined;
}

function layoutClaims(text: string, role: Role | undefined): Claim[] {
  return [...text.matchAll(LAYOUT)].map(([token, layout = "", size]) => ({
    kind: "layout",
    token,
    role,
    layout,
    size: Number(size),
  }));
}

/** Reads a name token by token, and skips the tokens that it does not know. */
export function claimsOf(name: string): Claim[] {
  const claims: Claim[] = [];
  const tokens = name.toLowerCase().split(/[-_]/);
  let role: Role | undefined;
  for (const [index, token] of tokens.entries()) {
    const [, side, count, layouts = ""] = SIDE.exec(token) ?? [];
    if (side) {
      role = side === "ctx" ? "prefill" : "decode";
      if (count) claims.push({ kind: "instances", token: side + count, role, count: Number(count) });
      claims.push(...layoutClaims(layouts, role));
      continue;
    }
    if (token !== "" && token.replace(LAYOUT, "") === "") {
      claims.push(...layoutClaims(token, role));
      continue;
    }
    // A layout belongs to a side only right after it.
    role = undefined;
    const [, word, number] = /^(con|eplb|mtp|dspark)(\d+)$/.exec(token) ?? [];
    const [, prefills, decodes] = /^(\d+)p(\d+)d$/.exec(token) ?? [];
    const lengths = lengthsClaimOf(token);
    if (word) claims.push({ kind: COUNTED[word as keyof typeof COUNTED], token, count: Number(number) });
    else if (lengths) claims.push(lengths);
    else if (prefills) {
      claims.push({ kind: "instances", token, role: "prefill", count: Number(prefills) });
      claims.push({ kind: "instances", token, role: "decode", count: Number(decodes) });
    } else if (tokens[index - 1] === "ccb" && /^(nixl|ucx|mpi|mooncake)$/.test(token)) {
      claims.push({ kind: "backend", token: `ccb-${token.toUpperCase()}`, word: token.toUpperCase() });
    } else if (index === 0 && /^(gb|b|h)[123]00$/.test(token)) claims.push({ kind: "gpu", token, word: token });
    else if (/^(fp4|fp8|bf16)$/.test(token)) claims.push({ kind: "precision", token, word: token });
  }
  return claims;
}
