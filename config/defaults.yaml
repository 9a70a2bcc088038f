# What Kapso does where the operator's config is silent. docs/config.md explains each key.
projects: {}
people: []
agents:
  implement: { kind: claude-code }
  ideate: true
  judge: true
inbox:
  enabled: true
  stop_grace_seconds: 120
tools:
  notify_user: true
  ask_user: true
approvals:
  mode: auto
  allow_self: false
  expire: 15m
guests: refuse
limits:
  daily_cost_usd: none
sandbox: auto
concurrency:
  sessions: 4
  evaluations: 1
