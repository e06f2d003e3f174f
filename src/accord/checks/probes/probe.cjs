// Loaded by each Node that a check starts, however it is wrapped (npm, make, a script). It asks jest, vitest, mocha
// and `node --test` for per-test results, and to run only the wanted tests.
"use strict";

const fs = require("fs");
const path = require("path");

const { ACCORD_PROBE_REPORTS: reports, ACCORD_PROBE_ONLY: wanted } = process.env;
const only = (option) => (wanted ? [`--${option}=${wanted}`] : []);

function report(name, line) {
  try {
    fs.appendFileSync(`${reports}/${name}`, `${line}\n`);
  } catch {
    // The check has outlived its run, and nobody is listening.
  }
}

function tell(test, state, error) {
  const file = test.file ?? test.parent?.file ?? "";
  report("tests", JSON.stringify([`${file}::${test.fullTitle()}`, state, error?.stack ?? "", file]));
}

// A hook that fails stops its tests from running, so no `afterEach` hears of it.
function overhearHooks(program) {
  const { prototype } = require(path.resolve(program, "../..")).Runner;
  const { emit } = prototype;
  prototype.emit = function (event, test, error) {
    if (event === "fail" && test.type === "hook") tell(test, "unloaded", error);
    return emit.apply(this, arguments);
  };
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
  if (!/\/mocha\/bin\/_?mocha(\.js)?$/.test(program)) return [];
  overhearHooks(program);
  return ["--require", __filename, ...only("grep")];
}

exports.mochaHooks = {
  afterEach() {
    const test = this.currentTest;
    const state = test.pending ? "skipped" : test.state; // none yet, if it is to be retried
    if (state) tell(test, state, test.err);
  },
};

if (reports && require("worker_threads").isMainThread) {
  process.on("accord:reached", () => report("reached", ""));
  if (process.execArgv.includes("--test")) {
    process.execArgv.push(...only("test-name-pattern")); // the process for each file inherits these
  } else if (process.env.NODE_TEST_CONTEXT && !process.env.ACCORD_PROBE_IN_TEST) {
    process.env.ACCORD_PROBE_IN_TEST = "1"; // a program that the test starts is not a test file
    report("files", process.argv[1]);
  }
  if (fs.existsSync(process.argv[1] ?? "")) process.argv.push(...optionsFor(fs.realpathSync(process.argv[1])));
}
