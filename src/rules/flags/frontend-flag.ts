import type { Deployment } from "../../model/deployment.js";
import type { Flag } from "../../model/flags.js";
import type { Worker } from "../../model/worker.js";
import { lookUp } from "../../schema/json-schema.js";
import { ENGINE_TITLES } from "../../version/version.js";
import { flagsExample } from "../examples.js";
import type { Report, Rule } from "../rule.js";
import { onFlags, parserOf } from "./launcher.js";

/** What Dynamo's worker has in place of a flag of vLLM's server. */
const UNDER_DYNAMO: Readonly<Record<string, string>> = {
  "tool-call-parser": "dyn-tool-call-parser",
  "chat-template": "custom-jinja-template",
};

const WITHOUT_DYNAMO: Readonly<Record<string, string>> = {
  "dyn-tool-call-parser": "tool-call-parser",
  "dyn-reasoning-parser": "reasoning-parser",
  "custom-jinja-template": "chat-template",
};

function refused({ entry, name = "" }: Flag, counterparts: Readonly<Record<string, string>>, message: string): Report {
  const counterpart = lookUp(counterparts, name);
  return {
    at: entry.key,
    message: `${entry.name} is a flag of ${message}`,
    help: `The worker exits on the unknown argument. ${counterpart ? `Use ${counterpart} instead` : "Remove it"}.`,
  };
}

function misplaced(flag: Flag, worker: Worker, deployment: Deployment): Report | undefined {
  const { "x-http-server": isServers, "x-dynamo": isDynamos } = flag.shape?.schema ?? {};
  if (!flag.passed || (!isServers && !isDynamos)) return undefined;
  const parser = parserOf(worker, deployment);
  const engine = ENGINE_TITLES[worker.engine];
  const frontend = deployment.recipe?.frontend;
  const related = frontend?.origin === "written" ? [{ at: frontend.at, message: "the frontend" }] : undefined;
  if (isServers && parser === "dynamo") {
    return { ...refused(flag, UNDER_DYNAMO, `${engine}'s HTTP server, which does not run under Dynamo`), related };
  }
  if (!isDynamos || parser !== "engine") return undefined;
  return { ...refused(flag, WITHOUT_DYNAMO, `Dynamo's worker, but frontend.type is ${frontend?.value}`), related };
}

export const frontendFlag: Rule = {
  id: "frontend-flag",
  severity: "error",
  summary: "A flag belongs to a frontend that the worker does not run under",
  explanation: `
    Under Dynamo, which is srt-slurm's default frontend, a vLLM worker takes the engine's flags but not those of
    vLLM's HTTP server, such as \`tool-call-parser\` and \`enable-auto-tool-choice\`. Under the \`sglang\` and \`vllm\`
    frontends, a worker does not know Dynamo's own flags, such as \`dyn-tool-call-parser\`. Either way it exits at
    start-up.

    Dynamo's SGLang worker takes all of SGLang's flags. The rule is silent where Dynamo runs as a sidecar.`,
  evidence: [
    "Dynamo `components/src/dynamo/vllm/args.py`, `parse_args`, which builds on `AsyncEngineArgs.add_cli_args` (0.7 on)",
    "SemiAnalysisAI/InferenceX@b92ef5aa5d2e removes such flags from workers under Dynamo",
  ],
  example: {
    bad: flagsExample("vllm", ["max-num-seqs: 8"], ["tool-call-parser: hermes"]),
    good: flagsExample("vllm", ["max-num-seqs: 8"], ["dyn-tool-call-parser: hermes"]),
  },
  ...onFlags(misplaced),
};
