import type { PolicyOption } from "../../rules/policy/option.js";
import { type Shape, workerShape } from "../../schema/shape.js";
import type { Engine } from "../../version/version.js";
import { hint } from "./error.js";
import { plainFlag } from "./knowledge.js";
import type { UpstreamSchema } from "./upstream-schema.js";

/** The options that the settings add to our schemas. */
export interface Vocabulary {
  readonly knownKeys: readonly string[];
  readonly upstream: readonly UpstreamSchema[];
}

/** `isNegated`: it is written as `no-NAME`. */
export type NamedOption = PolicyOption & { readonly isNegated?: boolean };

function keyNamed(path: string): NamedOption | undefined {
  let shape: Shape | undefined = workerShape("trtllm");
  for (const step of path.split(".")) {
    const isOpenMap: boolean = shape?.types.includes("object") === true && shape.keys.length === 0;
    const inner: Shape | undefined = shape?.child(step);
    if (step === "" || (shape && !inner && !isOpenMap)) return undefined;
    shape = inner;
  }
  return { kind: "key", path, shape };
}

/** By any whole spelling. The prefixes that argparse accepts would let a slip pass. */
function flagNamed(written: string, engine: Engine): NamedOption | undefined {
  const typed = plainFlag(written);
  const flags = workerShape(engine);
  const { properties = {} } = flags.schema;
  const positive = typed.replace(/^no-/, "");
  const isNegated = !flags.property(typed) && flags.property(positive)?.schema["x-negatable"] === true;
  const own = isNegated ? positive : typed;
  const name = flags.property(own) ? own : flags.keys.find((key) => properties[key]?.["x-aliases"]?.includes(typed));
  return name ? { kind: "flag", path: name, shape: flags.property(name), isNegated } : undefined;
}

/** What a policy's name means to each engine that has it. */
export function optionsNamed(
  name: string,
  engines: readonly Engine[],
  { knownKeys, upstream }: Vocabulary,
): [Engine, NamedOption][] {
  const variable = /^env\.(\w+)$/.exec(name)?.[1];
  if (variable) return engines.map((engine) => [engine, { kind: "variable", path: variable, shape: undefined }]);
  const listed = engines.flatMap((engine): [Engine, NamedOption][] => {
    const option = engine === "trtllm" ? keyNamed(name) : flagNamed(name, engine);
    return option ? [[engine, option]] : [];
  });
  if (listed.length > 0) return listed;
  const isDeclared = knownKeys.some((known) => plainFlag(known) === plainFlag(name));
  if (engines.includes("trtllm") && !name.includes("-")) {
    const isKnown = isDeclared || upstream.some((schema) => schema.hasKey(name));
    return isKnown ? [["trtllm", { kind: "key", path: name, shape: undefined }]] : [];
  }
  const takers = isDeclared ? engines.filter((engine) => engine !== "trtllm") : [];
  return takers.map((engine) => [engine, { kind: "flag", path: plainFlag(name), shape: undefined }]);
}

function pathsBelow(shape: Shape | undefined, prefix: string): string[] {
  return (shape?.keys ?? []).flatMap((key) => [prefix + key, ...pathsBelow(shape?.property(key), `${prefix}${key}.`)]);
}

/** The end of a message about a name that no engine has. */
export function optionHint(name: string, engines: readonly Engine[], { knownKeys }: Vocabulary): string {
  const paths = [...engines.flatMap((engine) => pathsBelow(workerShape(engine), "")), ...knownKeys];
  // The same key at another depth, or below the format's own keys as in worker_config.ctx.max_batch_size.
  const leaf = `.${name.slice(name.lastIndexOf(".") + 1)}`;
  const homes = paths.filter((path) => `.${path}`.endsWith(leaf));
  const moved = homes.findLast((path) => name.endsWith(`.${path}`)) ?? (homes.length === 1 ? homes[0] : undefined);
  if (moved) return `; did you mean ${moved}?`;
  return hint(name.replace(/^-+/, ""), paths, "if it is new, list it under known-keys");
}
