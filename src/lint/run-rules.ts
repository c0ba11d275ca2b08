import { type Deployment, type DialectId, pairsOf, type YamlFile } from "../model/deployment.js";
import { spanOf } from "../model/place.js";
import type { Suite } from "../model/suite/suite.js";
import { RULES } from "../rules/index.js";
import type { Report, Rule, RuleContext, Severity } from "../rules/rule.js";
import type { Engine } from "../version/version.js";
import { type Diagnostic, diagnosticOf } from "./diagnostic.js";
import { reasonOf, UsageError } from "./errors.js";
import type { Settings } from "./settings/settings.js";
import type { Workspace } from "./workspace.js";

interface ActiveRule {
  readonly rule: Rule;
  readonly options: RuleContext["options"];
}

/** Runs the rules, and collects what they report at the severity that the user chose. */
export class RuleRunner {
  readonly diagnostics: Diagnostic[] = [];
  /** Rules that threw. The others still run. */
  readonly failures: { readonly path: string; readonly message: string }[] = [];
  private readonly activeBySettings = new Map<Settings, readonly ActiveRule[]>();

  constructor(private readonly workspace: Workspace) {}

  /** What the user chose for a rule in a file; undefined leaves it to the rule. */
  severityOf(id: string, settings: Settings): Severity | "off" | undefined {
    const { only, severities } = this.workspace.options;
    if (only && !only.has(id)) return "off";
    return severities?.get(id) ?? settings.rules.get(id)?.severity;
  }

  checkFile(file: YamlFile, dialect: DialectId, deployments: readonly Deployment[]): void {
    const { path } = file.source;
    const units = deployments.map((deployment) => ({ deployment, pairs: pairsOf(deployment) }));
    for (const { rule, options } of this.activeRules(path)) {
      let current: Deployment | undefined;
      const report = (found: Report): void => this.add(rule, tiedTo(current, found), current?.recipe && current.name);
      try {
        rule.file?.({ ...file, dialect }, { report, options });
        for (const { deployment, pairs } of units) {
          current = deployment;
          const context = { report, options, deployment };
          rule.deployment?.(deployment, context);
          if (rule.worker) {
            for (const worker of deployment.workers) if (serves(rule, worker.engine)) rule.worker(worker, context);
          }
          if (rule.pair) for (const pair of pairs) if (serves(rule, pair.prefill.engine)) rule.pair(pair, context);
        }
      } catch (error) {
        this.fail(rule, path, error);
      }
    }
  }

  /** `path` is a file of the suite, whose settings give the rules' options. */
  checkSuite(suite: Suite, path: string): void {
    for (const rule of RULES) {
      try {
        const { options } = activate(rule, this.workspace.settingsFor(path));
        rule.suite?.(suite, { report: (found) => this.add(rule, found, undefined), options });
      } catch (error) {
        this.fail(rule, path, error);
      }
    }
  }

  add(rule: Rule, report: Report, job: string | undefined): void {
    const chosen = this.severityOf(rule.id, this.workspace.settingsFor(spanOf(report.at).source.path));
    if (chosen === "off") return;
    this.diagnostics.push(diagnosticOf(rule.id, chosen ?? report.severity ?? rule.severity, report, job));
  }

  private fail(rule: Rule, path: string, error: unknown): void {
    if (error instanceof UsageError) throw error;
    const message = `the rule ${rule.id} failed, which is a bug of disagg-lint (${reasonOf(error)}); --rule ${rule.id}=off skips it`;
    this.failures.push({ path, message });
  }

  private activeRules(path: string): readonly ActiveRule[] {
    const settings = this.workspace.settingsFor(path);
    let active = this.activeBySettings.get(settings);
    if (!active) {
      active = [...RULES, ...settings.policies]
        .filter((rule) => this.severityOf(rule.id, settings) !== "off")
        .map((rule) => activate(rule, settings));
      this.activeBySettings.set(settings, active);
    }
    return active;
  }
}

/** A fault in a file that a config names, such as an expert table, is the config's fault too. */
function tiedTo(deployment: Deployment | undefined, report: Report): Report {
  const { path } = spanOf(report.at).source;
  const reference = deployment?.references.find((named) => named.path === path);
  if (!reference || report.related?.some(({ at }) => spanOf(at).source === reference.at.source)) return report;
  return { ...report, related: [...(report.related ?? []), { at: reference.at, message: "named here" }] };
}

function serves(rule: Rule, engine: Engine): boolean {
  return !rule.engines || rule.engines.includes(engine);
}

function activate(rule: Rule, settings: Settings): ActiveRule {
  const defaults = Object.entries(rule.options ?? {}).map(([name, schema]) => [name, schema.default]);
  return { rule, options: { ...Object.fromEntries(defaults), ...settings.rules.get(rule.id)?.options } };
}
