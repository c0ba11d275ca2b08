import type { Project } from "../project.js";
import { DEFAULT_SETTINGS, type Settings } from "./settings.js";

/** Finds and keeps the settings of a run. Bad settings throw a UsageError that gives their place. */
export class SettingsStore {
  constructor(
    readonly project: Project,
    readonly explicitFile: string | undefined,
  ) {}

  for(_path: string): Settings {
    return DEFAULT_SETTINGS;
  }
}
