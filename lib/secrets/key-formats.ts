// Each pattern is anchored at the start of a word and stops at the shortest convincing match, so a search is linear.
const formats = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/,
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16}/, // Anthropic, OpenAI, OpenRouter
  /sk-[A-Za-z0-9]{20}/,
  /[sr]k_(?:live|test)_[A-Za-z0-9]{10}|whsec_[A-Za-z0-9]{16}/, // Stripe
  /gh[pousr]_[A-Za-z0-9]{20}|github_pat_\w{20}|glpat-[\w-]{16}/,
  /xox[a-z][-.][\w.-]{10}|xapp-\d-[\w-]{10}/, // Slack
  /hooks\.slack\.com\/(?:services|workflows|triggers)\/[\w/]{20}/,
  /discord(?:app)?\.com\/api\/webhooks\/\d{1,20}\/[\w-]{20}/,
  /[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27}/, // A Discord bot
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/, // AWS
  /AIza[\w-]{30}|ya29\.[\w-]{20}|GOCSPX-[\w-]{20}/, // Google
  /(?:hf|npm|gsk|r8|dop_v1|shpat|lin_api)_[A-Za-z0-9]{28}|(?:xai|pplx)-[A-Za-z0-9]{28}|pypi-AgE[\w-]{20}/,
  /dapi[0-9a-f]{32}/, // Databricks
  /SG\.[\w-]{22}\.[\w-]{20}/, // SendGrid
  /\d{8,10}:AA[\w-]{30}/, // Telegram
  /eyJ[\w-]{8,}\.[\w-]{3,}\./, // A JSON Web Token
];

const anyFormat = new RegExp(`(?<![\\w-])(?:${formats.map(({ source }) => source).join("|")})`);

export function hasKnownKey(text: string): boolean {
  return anyFormat.test(text);
}

/** The passwords of the `scheme://user:password@host` URLs in a text. */
export function urlPasswords(text: string): string[] {
  return [...text.matchAll(/:\/\/[^\s:/@]{0,200}:([^\s/]{1,500})@/g)].map(([, password = ""]) => password);
}
