import type { Dialect } from "../dialect.js";

export const dynamo: Dialect = {
  id: "dynamo",
  isYaml: true,
  recognises: () => false,
  resembles: () => false,
  lift: () => [],
};
