import { UsageError } from "../lint/errors.js";
import type { RunOptions } from "../lint/workspace.js";
import { DIALECT_IDS } from "../model/deployment.js";
import { parseTarget, type Target } from "../version/target.js";
import type { Arguments, Command } from "./command.js";

/** The flags of every command that reads configs. */
export const READING_FLAGS: Command["flags"] = {
  target: { value: "ENGINE@VERSION", description: "judge by this version, such as trtllm@1.4; one per engine" },
  dialect: { value: "ID", description: `read named files in this format: ${DIALECT_IDS.join(", ")}` },
  config: { value: "FILE", description: "use these settings instead of the nearest .disagg-lint.yaml" },
};

export function targetsOf(texts: readonly string[]): Target[] {
  const targets = texts.map((text) => {
    const target = parseTarget(text);
    if ("problem" in target) throw new UsageError(`--target ${text}: ${target.problem}`);
    return target;
  });
  const twice = targets.find((a) => targets.some((b) => a.engine === b.engine && a.version !== b.version));
  if (twice) throw new UsageError(`--target gives ${twice.engine} two versions; give one per engine`);
  return targets;
}

export function runOptionsOf(args: Arguments): RunOptions {
  return {
    cwd: process.cwd(),
    targets: targetsOf(args.all("target")),
    dialect: args.choice("dialect", DIALECT_IDS),
    configFile: args.text("config"),
  };
}
