import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { rootCertificates } from "node:tls";
import type { Host } from "./host.ts";
import { attempt } from "./paths.ts";

/** These replace a program's CA list, whereas NODE_EXTRA_CA_CERTS adds to Node's. */
const bundleVariables = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE"];
const systemBundles = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

/** Makes Codex, git, curl and Python trust NODE_EXTRA_CA_CERTS too, through a bundle in the scratch home. */
export function trustExtraAuthority({ env }: Host, scratchHome: string): Record<string, string> {
  const read = (path?: string): string | undefined => (path ? attempt(() => readFileSync(path, "utf8")) : undefined);
  const extra = read(env.NODE_EXTRA_CA_CERTS);
  if (!extra) return {};
  const usual = [env.SSL_CERT_FILE, ...systemBundles].map(read).find(Boolean) ?? rootCertificates.join("\n");
  const bundle = resolve(scratchHome, ".ca-bundle.pem");
  // "wx" refuses a link that an earlier program of the run may have left under that name.
  attempt(() => writeFileSync(bundle, `${usual}\n${extra}`, { flag: "wx" }));
  return Object.fromEntries(bundleVariables.map((name) => [name, bundle]));
}
