import { queryStages } from "../inspect/stages/query.js";
import { Workspace } from "../lint/workspace.js";
import { prettyStages } from "../report/stages.js";
import { toJson } from "../report/text.js";
import type { Command } from "./command.js";
import { paletteFor, print } from "./io.js";
import { READING_FLAGS, runOptionsOf } from "./shared-flags.js";

const FORMATS = ["pretty", "json"] as const;

export const command: Command = {
  operands: "[FILE|ID...]",
  flags: {
    "changed-since": { value: "REF", description: "add the tests whose config, waiver, list line or stage changed" },
    format: { value: "FORMAT", description: FORMATS.join(", ") },
    ...(READING_FLAGS.config && { config: READING_FLAGS.config }),
  },
  run(args) {
    const format = args.choice("format", FORMATS);
    const plan = queryStages(args.operands, args.text("changed-since"), new Workspace(runOptionsOf(args)));
    print(format === "json" ? toJson(plan) : prettyStages(plan, paletteFor("stdout")));
    return 0;
  },
};
