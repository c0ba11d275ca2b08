import type { Dialect } from "../dialect.js";

export const SUITE_DIALECTS: readonly Dialect[] = [];
