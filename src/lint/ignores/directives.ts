import type { YamlFile } from "../../model/deployment.js";
import { lineEnd } from "../../yaml/chars.js";
import { commentsOf } from "../../yaml/comments.js";
import type { Span } from "../../yaml/tree.js";
import { YAML_NAME } from "../workspace.js";
import { Reach } from "./reach.js";

export interface Word extends Span {
  readonly text: string;
}

/** A comment that addresses the linter, well formed or not. */
export interface Directive {
  /** From the `#` or `//` to the end of the line. */
  readonly span: Span;
  /** What follows "disagg-lint": `ignore` or `ignore-file`, if it is right. */
  readonly verb: Word;
  readonly rules: readonly Word[];
  /** What follows the rules. */
  readonly rest: string;
  /** The text whose findings it ignores; undefined if the verb is wrong. */
  readonly reach: Span | undefined;
}

const START = /(?:#|\/\/)[ \t]{0,20}disagg-lint(?=[ \t:])/g;
const VERB = /[ \t]*((?::[ \t]*)?[\w-]*)/dy;
const FIRST_RULE = /[ \t]+(\w(?:[\w./]|-(?!-))*)/dy;
const NEXT_RULE = /[ \t]*,[ \t]*(\w(?:[\w./]|-(?!-))*)/dy;
/** No real comment is longer, and the patterns above recurse over their match. */
const LONGEST = 2000;

/** Where comments start, with the text of each. In a file of lines, any line may end in one. */
function commentSpans({ source, parsed }: YamlFile): Span[] {
  const isYaml = YAML_NAME.test(source.path) || parsed.documents.some(({ kind }) => kind !== "scalar");
  return isYaml ? commentsOf(source, parsed).map(({ span }) => span) : [{ source, start: 0, end: source.text.length }];
}

function wordsOf(span: Span, from: number): Pick<Directive, "verb" | "rules" | "rest"> {
  const { source } = span;
  const line = source.text.slice(from, Math.min(span.end, from + LONGEST));
  let done = 0;
  const take = (pattern: RegExp): Word | undefined => {
    pattern.lastIndex = done;
    const range = pattern.exec(line)?.indices?.[1];
    if (!range) return undefined;
    done = range[1];
    return { source, start: from + range[0], end: from + done, text: line.slice(range[0], done) };
  };
  const verb = take(VERB) ?? { ...span, text: "" };
  const rules: Word[] = [];
  for (let rule = take(FIRST_RULE); rule; rule = take(NEXT_RULE)) rules.push(rule);
  return { verb, rules, rest: line.slice(done).trim() };
}

export function endsAfterRules({ rest }: Directive): boolean {
  return rest === "" || rest === "--";
}

export function directivesOf(file: YamlFile): Directive[] {
  const { source } = file;
  const reach = new Reach(file);
  const directives: Directive[] = [];
  for (const comment of commentSpans(file)) {
    for (const { 0: mark, index } of source.text.slice(comment.start, comment.end).matchAll(START)) {
      const start = comment.start + index;
      if (start < (directives.at(-1)?.span.end ?? 0)) continue;
      const span = { source, start, end: lineEnd(source.text, start) };
      const words = wordsOf(span, start + mark.length);
      const verb = words.verb.text;
      const whole = verb === "ignore-file" ? { source, start: 0, end: source.text.length } : undefined;
      directives.push({ span, ...words, reach: verb === "ignore" ? reach.of(span) : whole });
    }
  }
  return directives;
}
