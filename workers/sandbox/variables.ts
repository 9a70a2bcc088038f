import { resolve } from "node:path";
import type { Host } from "./host.ts";
import { managerRoots } from "./version-managers.ts";

/** These name files or folders, which a run must then be able to read. */
const certificateVariables = [
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NIX_SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"],
  ...["CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE"],
];

const passedOn = new Set([
  ...["LANG", "LANGUAGE", "TZ", "TERM", "USER", "LOGNAME"],
  ...["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"],
  ...["VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "RUSTUP_TOOLCHAIN"],
  ...["JAVA_HOME", "GOROOT", "CUDA_HOME", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"],
  ...certificateVariables,
]);

/** The variables that a run with this scratch home gets before env files are applied. */
export function runVariables(host: Host, home: string): Record<string, string> {
  // In a fresh home npm checks for its own updates every time, which adds about 0.4 s to a timed `npm test`.
  return { ...hostVariables(host), ...managerRoots(host), HOME: resolve(home), npm_config_update_notifier: "false" };
}

/** The few of the worker's variables that a run gets. The rest may be its tokens. */
function hostVariables({ env, path }: Host): Record<string, string> {
  const variables: Record<string, string> = { PATH: path.join(":") };
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && (passedOn.has(name) || name.startsWith("LC_"))) variables[name] = value;
  }
  return variables;
}

export function certificatePaths({ env }: Host): string[] {
  return certificateVariables.flatMap((name) => env[name]?.split(":") ?? []).filter((path) => path.startsWith("/"));
}
