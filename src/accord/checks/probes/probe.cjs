// Loaded by each Node that a check starts, however it is wrapped (npm, make, a script). It asks jest, vitest and
// mocha for per-test results, and tells which files were loaded from the original tree instead of the copy.
"use strict";

const fs = require("fs");

const { ACCORD_PROBE_ORIGINAL: original, ACCORD_PROBE_COPY: copy, ACCORD_PROBE_REPORTS: reports } = process.env;
const only = (option) => (process.env.ACCORD_PROBE_ONLY ? [`--${option}=${process.env.ACCORD_PROBE_ONLY}`] : []);

function report(name, line) {
  try {
    fs.appendFileSync(`${reports}/${name}`, `${line}\n`);
  } catch {
    // The check has outlived its run, and nobody is listening.
  }
}

function reportLeaks() {
  for (const file of Object.keys(require.cache)) {
    if (file.startsWith(`${original}/`) && !file.startsWith(`${copy}/`)) {
      report("leaks", file.slice(original.length + 1));
    }
  }
}

function optionsFor(program) {
  const json = `${reports}/${Date.now()}-${process.pid}.json`;
  if (process.argv.some((word) => word === "--" || word.startsWith("--outputFile"))) return [];
  if (/\/(jest|jest-cli)\/bin\/jest\.js$/.test(program)) {
    return ["--json", `--outputFile=${json}`, ...only("testNamePattern")];
  }
  if (/\/vitest\/vitest\.mjs$/.test(program)) {
    return ["--reporter=default", "--reporter=json", `--outputFile.json=${json}`, ...only("testNamePattern")];
  }
  return /\/mocha\/bin\/_?mocha(\.js)?$/.test(program) ? ["--require", __filename, ...only("grep")] : [];
}

exports.mochaHooks = {
  afterEach() {
    const test = this.currentTest;
    const state = test.pending ? "skipped" : test.state; // none yet, if it is to be retried
    if (state) report("tests", JSON.stringify([`${test.file}::${test.fullTitle()}`, state, test.err?.stack ?? ""]));
  },
};

if (reports && require("worker_threads").isMainThread) {
  process.on("exit", reportLeaks);
  process.on("accord:reached", () => report("reached", ""));
  if (fs.existsSync(process.argv[1] ?? "")) process.argv.push(...optionsFor(fs.realpathSync(process.argv[1])));
}
