/** Ends a Vitest run with a plain `N passed, N failed` line. An error outside any test counts as a failure. */
export default class CountReporter {
  onTestRunEnd(modules, unhandledErrors) {
    const tests = (state) => modules.flatMap((module) => [...module.children.allTests(state)]).length;
    const suites = modules.flatMap((module) => [module, ...module.children.allSuites()]);
    const brokenSuites = suites.filter((suite) => suite.errors().length > 0).length;
    const line = `${tests("passed")} passed, ${tests("failed") + brokenSuites + unhandledErrors.length} failed`;
    process.once("exit", () => console.log(line));
  }
}
