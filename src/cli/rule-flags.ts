import { UsageError } from "../lint/errors.js";
import type { RunOptions } from "../lint/workspace.js";
import { RULES, ruleNamed } from "../rules/index.js";
import { SEVERITIES } from "../rules/rule.js";
import { didYouMean } from "../schema/spelling.js";
import type { Arguments } from "./command.js";

const LEVELS = ["off", ...SEVERITIES] as const;

export function unknownRule(id: string, others: readonly string[] = []): UsageError {
  const hint = didYouMean(id, [...RULES.map((rule) => rule.id), ...others]);
  return new UsageError(`there is no rule ${id}${hint || "; disagg-lint rules lists them"}`);
}

/** A policy's id can be checked only once the settings are read. */
function checked(id: string): string {
  if (!ruleNamed(id) && !id.startsWith("policy/")) throw unknownRule(id);
  return id;
}

export function ruleChoicesOf(args: Arguments): Pick<RunOptions, "severities" | "only"> {
  const severities = args.all("rule").map((text) => {
    const [id = "", written] = text.split("=");
    const level = LEVELS.find((known) => known === written);
    if (!level) throw new UsageError(`--rule ${text}: write ID=${LEVELS.join("|")}`);
    return [checked(id), level] as const;
  });
  const only = args.all("only").flatMap((text) => text.split(",").map((id) => checked(id.trim())));
  return { severities: new Map(severities), only: args.has("only") ? new Set(only) : undefined };
}
