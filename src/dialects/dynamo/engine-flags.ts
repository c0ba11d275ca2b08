import { effectiveFlags, type Flag, resolveFlag, takesFlagsFromFile } from "../../model/flags.js";
import { type Shape, workerShape } from "../../schema/shape.js";
import type { Node } from "../../yaml/tree.js";
import { type Argument, commandMap, entryFor, numberIn, readArguments, switchValue, typed } from "./arguments.js";
import type { Launch } from "./command.js";
import type { EngineSettings } from "./engine-settings.js";
import { nodeOf, type Text } from "./shell/text.js";

/** The operator adds these to a worker of several pods. */
const MULTINODE_FLAG =
  /^(nnodes|node-rank|dist-init-addr|master-(addr|port)|headless|distributed-executor-backend|data-parallel-(?!size$).*)$/;

function flagShape(name: string, shape: Shape): Shape | undefined {
  const flag = resolveFlag(name, shape);
  return flag.field === undefined ? flag.shape : undefined;
}

function arityOf(shape: Shape | undefined): "none" | "one" | "many" | undefined {
  if (!shape || shape.types.length === 0) return undefined;
  if (shape.types.includes("boolean")) return shape.types.length === 1 ? "none" : undefined;
  return shape.types.includes("array") ? "many" : "one";
}

function valueNodeOf({ name, key, values }: Argument, shape: Shape | undefined): Node {
  const takesNumbers = [shape, shape?.items].some((part) => part?.types.some((type) => /integer|number/.test(type)));
  const scalarOf = (word: Text): Node =>
    typed(nodeOf(word, name), (takesNumbers ? numberIn(word.text) : undefined) ?? word.text);
  const items = values.map(scalarOf);
  const [first] = items;
  if (!first) return switchValue(key, true);
  if (items.length === 1) return first;
  const { source, start, end, parent, slot } = first;
  return { kind: "seq", source, start, end, parent, slot, anchor: undefined, flow: false, items };
}

/** The settings of `dynamo.sglang` or `dynamo.vllm`, which are the engine's own flags. */
export function flagSettings(launch: Launch, isMultinode: boolean): EngineSettings {
  const shape = workerShape(launch.engine);
  const { list, isOpen, faults } = readArguments(launch.words, (name) => arityOf(flagShape(name, shape)));
  const flags = list.map(
    (argument): Flag => ({
      entry: entryFor(argument.key, valueNodeOf(argument, flagShape(argument.name, shape))),
      ...resolveFlag(argument.name, shape),
      passed: true,
    }),
  );
  const root = effectiveFlags(commandMap(nodeOf(launch.module), new Map()), flags);
  const hasMore = isOpen || takesFlagsFromFile(flags);
  const variableFor = (name: string): string => `DYN_${launch.engine}_${name}`.replaceAll("-", "_").toUpperCase();
  const mayComeFromVariable = (name: string): boolean =>
    launch.variables.has(variableFor(name)) ||
    (launch.hasHiddenVariables && shape.property(name)?.schema["x-dynamo"] === true);
  const maybeSupplied = (name: string): boolean =>
    hasMore || (isMultinode && MULTINODE_FLAG.test(name)) || mayComeFromVariable(name);
  return {
    root,
    flags,
    faults,
    maybeSupplied,
    dynamoFlag(name) {
      const entry = root.entries.get(name);
      if (entry) return entry;
      const value = hasMore ? undefined : launch.variables.get(variableFor(name));
      if (value) return entryFor(nodeOf(value), nodeOf(value), variableFor(name));
      return maybeSupplied(name) ? "unknown" : undefined;
    },
  };
}
