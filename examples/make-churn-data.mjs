// Writes the example's made-up customers. The seed is fixed, so every run writes the same files.
import { writeFileSync } from "node:fs";

let state = 2024;

function uniform() {
  state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  return (state + 0.5) / 2 ** 32;
}

const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
const pick = (choices) => choices[Math.floor(uniform() * choices.length)];
const count = (mean) => Array.from({ length: 40 }, uniform).filter((draw) => draw < mean / 40).length;

function customer(number) {
  const customer_id = `C${String(number).padStart(4, "0")}`;
  const account = {
    customer_id,
    monthly_charge: Math.max(15, Math.round(65 + 22 * normal())),
    tenure_months: Math.ceil(72 * uniform() ** 2),
    contract: pick(["monthly", "monthly", "annual", "two_year"]),
    logins_30d: count(4 + 12 * uniform()),
    late_payments: count(0.7),
    region: pick(["north", "south", "east", "west"]),
  };
  // Only the support desk's records show how annoyed someone is.
  const annoyance = normal();
  const tickets = {
    customer_id,
    tickets_90d: count(2 * Math.exp(0.7 * annoyance)),
    longest_wait_hours: Math.round(10 * Math.exp(0.7 * annoyance + 0.2 * normal())),
  };
  const risk =
    0.9 +
    0.014 * (account.monthly_charge - 65) -
    0.65 * Math.log(account.tenure_months) +
    (account.contract === "monthly" ? 1.6 : 0) -
    0.16 * account.logins_30d +
    0.8 * account.late_payments +
    1.7 * annoyance;
  return { account: { ...account, churned: Number(uniform() < 1 / (1 + Math.exp(-risk))) }, tickets };
}

function write(path, rows) {
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.join(",")}\n`);
  writeFileSync(new URL(path, import.meta.url), lines.join(""));
}

const customers = Array.from({ length: 1200 }, (_, index) => customer(index + 1));
const accounts = customers.map(({ account }) => account);
const tickets = customers.map((each) => each.tickets);
write("churn/data/train.csv", accounts.slice(0, 800));
write("churn/kapso_evaluation/test.csv", accounts.slice(800));
write("support-desk/support_tickets.csv", tickets);
