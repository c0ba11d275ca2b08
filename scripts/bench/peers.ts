import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Program } from "./measure.js";

function onPath(program: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}

/** Each peer does the least that it can: it checks that every file is a map, or applies one trivial rule. */
export function peersOn(
  folder: string,
  files: readonly string[],
  scratch: string,
): { peers: Program[]; absent: string[] } {
  const schema = join(scratch, "schema.json");
  const ruleset = join(scratch, "ruleset.yaml");
  writeFileSync(schema, '{ "type": "object" }');
  writeFileSync(ruleset, "rules:\n  is-there:\n    given: $\n    then:\n      function: truthy\n");
  const candidates = [
    { name: "ajv-cli", program: "ajv", args: ["validate", "-s", schema, ...files.flatMap((file) => ["-d", file])] },
    { name: "check-jsonschema", program: "check-jsonschema", args: ["--schemafile", schema, ...files] },
    { name: "Spectral", program: "spectral", args: ["lint", "--ruleset", ruleset, "**/*.{yaml,yml}"] },
    { name: "yamllint", program: "yamllint", args: ["-d", "relaxed", "."] },
  ].map(({ name, program, args }) => ({ name, cwd: folder, command: onPath(program) ?? "", args }));
  return {
    peers: candidates.filter(({ command }) => command),
    absent: candidates.filter(({ command }) => !command).map(({ name }) => name),
  };
}
