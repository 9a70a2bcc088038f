import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Service } from "../release/release.ts";

export const containerPort = 8080;

/** The generated image's home, and the folders that its possible bases keep their programs in. */
export const containerVariables = {
  HOME: "/home/app",
  PATH: "/home/app/.local/bin:/usr/local/cargo/bin:/usr/local/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
};

/** The full images, which have the compilers that native packages need. */
const baseImages = [
  { image: "node:22-bookworm", programs: /\b(node|npm|npx|yarn)\b/, files: ["package.json"] },
  {
    image: "python:3.12-bookworm",
    programs: /\b(python3?|pip3?|uvicorn|gunicorn|flask)\b/,
    files: ["requirements.txt", "pyproject.toml"],
  },
  { image: "golang:1-bookworm", programs: /\bgo (run|build)\b/, files: ["go.mod"] },
  { image: "rust:1-bookworm", programs: /\bcargo\b/, files: ["Cargo.toml"] },
];

export function dockerfileFor(code: string, { start, setup }: Service): string {
  const base =
    baseImages.find(({ programs }) => programs.test(start)) ??
    baseImages.find(({ programs }) => programs.test(setup ?? "")) ??
    baseImages.find(({ files }) => files.some((file) => existsSync(join(code, file))));
  // As JSON, a command of several lines cannot add an instruction.
  const shell = (command: string): string => JSON.stringify(["/bin/sh", "-c", command]);
  return [
    `FROM ${base?.image ?? "buildpack-deps:bookworm"}`,
    "RUN useradd --create-home --uid 10001 app && install -d -o app -g app /app",
    "USER 10001",
    `ENV HOME=/home/app CARGO_HOME=/home/app/.cargo PATH=/home/app/.local/bin:$PATH HOST=0.0.0.0 PORT=${containerPort}`,
    "WORKDIR /app",
    "COPY --chown=app:app . .",
    ...(setup ? [`RUN ${shell(setup)}`] : []),
    `EXPOSE ${containerPort}`,
    `CMD ${shell(start)}`,
    "",
  ].join("\n");
}
