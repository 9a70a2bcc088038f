agents:
  implement: { kind: command, command: [node, ./tune.mjs] }
  ideate: false
  judge: false
