/** Keys come from users' files, and a language server runs for days. */
const MOST_ANSWERS = 5000;

/** A pure function of a name that works each answer out once. */
export function remembered<T extends NonNullable<unknown>>(compute: (name: string) => T): (name: string) => T {
  const answers = new Map<string, T>();
  return (name) => {
    let answer = answers.get(name);
    if (answer === undefined) {
      if (answers.size >= MOST_ANSWERS) answers.clear();
      answer = compute(name);
      answers.set(name, answer);
    }
    return answer;
  };
}
