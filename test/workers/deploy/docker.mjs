// Stands in for the docker command: records each call, and runs a container's CMD as a plain process.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";

const args = process.argv.slice(2);
const at = (name) => join(process.env.ENGINE, name);
const option = (name) => args[args.indexOf(name) + 1];
const read = (name) =>
  fs.existsSync(at(name)) ? JSON.parse(fs.readFileSync(at(name), "utf8")) : fail("No such object");
const save = (name, value) => fs.writeFileSync(at(name), JSON.stringify(value));
const name = args.at(-1);
fs.appendFileSync(at("calls"), `${JSON.stringify(args)}\n`);

const commands = {
  version: () => console.log("28.0.0"),
  build() {
    const dockerfile = fs.readFileSync(option("--file"), "utf8");
    if (dockerfile.includes("exit 3")) fail("process did not complete successfully: exit code: 3");
    save(`${option("--tag")}.image`, { dockerfile, context: name });
  },
  run() {
    const { dockerfile, context } = read(`${name}.image`);
    const lines = fs.readFileSync(option("--env-file"), "utf8").trimEnd().split("\n");
    const Env = lines.map((line) => (line.includes("=") ? line : `${line}=${process.env[line]}`));
    const given = Object.fromEntries(Env.map((line) => line.split(/=(.*)/s)));
    const env = { ...given, PATH: process.env.PATH, PORT: option("--publish").split(":")[1] };
    const [program, ...rest] = JSON.parse(/^CMD (.*)$/m.exec(dockerfile)[1]);
    const log = fs.openSync(at(`${name}.log`), "a");
    const child = spawn(program, rest, { cwd: context, env, detached: true, stdio: ["ignore", log, log] });
    save(`${name}.container`, { State: { Status: "running", Pid: child.pid }, Config: { Env } });
    child.unref();
  },
  container: () => console.log(JSON.stringify(read(`${name}.container`))),
  logs: () => console.log(fs.readFileSync(at(`${name}.log`), "utf8")),
  stop: () => process.kill(-read(`${name}.container`).State.Pid, "SIGKILL"),
  rm: () => fs.rmSync(at(`${name}.container`)),
  image: () => fs.rmSync(at(`${name}.image`)),
};
commands[args[0]]();

function fail(message) {
  console.error(message);
  process.exit(1);
}
