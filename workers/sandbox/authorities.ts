import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { rootCertificates } from "node:tls";
import type { Host } from "./host.ts";
import { attempt } from "./paths.ts";

/** Each of these replaces a program's list of authorities, where Node's variable adds to it. */
const BUNDLE_VARIABLES = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE"];
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

/** Makes the CA in NODE_EXTRA_CA_CERTS hold for Codex, git, curl and Python too, by a bundle in the scratch home. */
export function trustExtraAuthority({ env }: Host, scratchHome: string): Record<string, string> {
  const read = (path?: string): string | undefined => (path ? attempt(() => readFileSync(path, "utf8")) : undefined);
  const extra = read(env.NODE_EXTRA_CA_CERTS);
  if (!extra) return {};
  const usual = [env.SSL_CERT_FILE, ...SYSTEM_BUNDLES].map(read).find(Boolean) ?? rootCertificates.join("\n");
  const bundle = resolve(scratchHome, ".ca-bundle.pem");
  // Never through whatever an earlier program of the run left under that name.
  attempt(() => writeFileSync(bundle, `${usual}\n${extra}`, { flag: "wx" }));
  return Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, bundle]));
}
