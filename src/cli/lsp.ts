import { UsageError } from "../lint/errors.js";
import type { Command } from "./command.js";

export const command: Command = {
  operands: "",
  flags: {},
  run() {
    throw new UsageError("lsp is not available yet");
  },
};
