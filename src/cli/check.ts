import { UsageError } from "../lint/errors.js";
import { lint, type Run } from "../lint/lint.js";
import { displayPath, resultOf } from "../lint/result.js";
import { pretty } from "../report/pretty.js";
import { skipLines, summaryOf } from "../report/summary.js";
import { printable, toJson } from "../report/text.js";
import type { Arguments, Command, ExitCode } from "./command.js";
import { applyFixes, printFixes } from "./fixing.js";
import { inputsOf } from "./inputs.js";
import { paletteFor, print, printError } from "./io.js";
import { ruleChoicesOf } from "./rule-flags.js";
import { READING_FLAGS, runOptionsOf } from "./run-options.js";

const FORMATS = ["pretty", "json"] as const;

async function run(args: Arguments): Promise<ExitCode> {
  const format = args.choice("format", FORMATS) ?? "pretty";
  if (args.has("diff") && format !== "pretty") throw new UsageError("--diff and --format both need standard output");
  const inputs = inputsOf(args, { ...runOptionsOf(args), ...ruleChoicesOf(args) });
  const { cwd } = inputs.workspace.options;
  let result: Run = lint(inputs.inputs, inputs.workspace);
  if (args.has("diff")) result = await printFixes(result, inputs, args.has("unsafe-fixes"));
  else if (args.has("fix")) result = applyFixes(result, inputs, args.has("unsafe-fixes"));
  result = {
    ...result,
    skipped: [...result.skipped, ...inputs.ignored.map((path) => ({ path, reason: "ignored" }) as const)],
    failures: [
      ...inputs.unlisted.map(({ path, problem }) => ({ path, message: `cannot be read: ${problem}` })),
      ...result.failures,
    ],
  };
  const isEmpty = result.files.length === 0 && result.failures.length === 0 && !args.has("allow-empty");
  const isOutputTaken = args.has("diff") || (args.has("fix") && inputs.piped !== undefined);
  const options = { cwd, palette: paletteFor(isOutputTaken ? "stderr" : "stdout"), verbose: args.has("verbose") };
  const show = isOutputTaken ? printError : print;
  if (format === "json") show(toJson(resultOf(result, cwd)));
  else if (args.has("diff")) show(`${summaryOf(result, options).join("\n")}\n`);
  else if (!isEmpty) show(pretty(result, options));
  for (const { path, message } of result.failures) {
    printError(`disagg-lint: ${printable(`${displayPath(path, cwd)}: ${message}`)}\n`);
  }
  if (isEmpty) {
    for (const line of skipLines(result, cwd)) printError(`${line}\n`);
    throw new UsageError("found no config to lint; --allow-empty accepts that");
  }
  if (result.failures.length > 0) return 2;
  return result.diagnostics.some(({ severity }) => severity === "error") ? 1 : 0;
}

export const command: Command = {
  operands: "[PATH...]",
  flags: {
    fix: { description: "apply the safe fixes" },
    "unsafe-fixes": { description: "with --fix or --diff: also those that may change what a file does" },
    diff: { description: "print the fixes as a patch, and write nothing" },
    format: { value: "FORMAT", description: FORMATS.join(", ") },
    ...READING_FLAGS,
    rule: { value: "ID=LEVEL", description: "set a rule to off, info, warning or error; may repeat" },
    only: { value: "ID[,ID]", description: "report and fix only these rules" },
    "stdin-filename": { value: "NAME", description: "the name of the file that - reads from standard input" },
    "allow-empty": { description: "exit 0 if no config is found" },
    verbose: { description: "list info findings, and every place of a repeated finding" },
  },
  run,
};
