objective: Raise the churn model's ROC AUC to 0.85. README.md describes the data.
evaluate: node kapso_evaluation/evaluate.mjs
direction: maximize
target: 0.85
budget: { iterations: 6 }
rules:
  - Use plain Node, with no packages.
  - Never read kapso_evaluation/test.csv from the model, or train on it.
  - Never make up data.
