/** ROC AUC: how often a customer who left is given a higher risk than one who stayed. A tie counts half. */
export function auc(predict, customers) {
  const left = [];
  const stayed = [];
  for (const { churned, ...customer } of customers) {
    const risk = predict(customer);
    if (!Number.isFinite(risk)) throw new Error(`The model gave ${customer.customer_id} a risk of ${risk}.`);
    (churned ? left : stayed).push(risk);
  }

  let wins = 0;
  for (const high of left) {
    for (const low of stayed) wins += (1 + Math.sign(high - low)) / 2;
  }
  return wins / (left.length * stayed.length);
}
