objective: Cut the time that multiply.mjs takes, in milliseconds. README.md describes it.
evaluate: node kapso_evaluation/time.mjs
direction: minimize
gates: [node kapso_evaluation/check.mjs]
budget: { iterations: 6 }
evaluation: { repeats: 5, exclusive: true }
rules:
  - Use plain Node, with no packages and one thread.
  - Compute every product afresh. Keep no result from an earlier call.
