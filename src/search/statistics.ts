/** A mean, and how far the true one lies from it at most, 19 times in 20. */
export interface Estimate {
  mean: number;
  margin: number;
}

/** Student's t at 97.5% for 1 to 12 degrees of freedom. Beyond them, 1.96 + 2.6 / df is within 0.01. */
const tTable = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179];

export function mean(values: number[]): number {
  // Equal values must give back exactly that value, which a sum would not.
  const [first = Number.NaN] = values;
  return first + values.reduce((sum, value) => sum + (value - first), 0) / values.length;
}

export function estimate(values: number[]): Estimate {
  return { mean: mean(values), margin: tAt(values.length - 1) * Math.sqrt(varianceOfMean(values)) };
}

/** The mean of `a` less that of `b`, by Welch's method, which does not take their spreads to be equal. */
export function difference(a: number[], b: number[]): Estimate {
  const ofA = varianceOfMean(a);
  const ofB = varianceOfMean(b);
  const freedom = (ofA + ofB) ** 2 / (ofA ** 2 / (a.length - 1) + ofB ** 2 / (b.length - 1));
  return { mean: mean(a) - mean(b), margin: ofA + ofB === 0 ? 0 : tAt(freedom) * Math.sqrt(ofA + ofB) };
}

export function standardError(a: number[], b: number[]): number {
  return Math.sqrt(varianceOfMean(a) + varianceOfMean(b));
}

function varianceOfMean(values: number[]): number {
  const centre = mean(values);
  const squares = values.reduce((sum, value) => sum + (value - centre) ** 2, 0);
  return values.length < 2 ? 0 : squares / (values.length - 1) / values.length;
}

function tAt(freedom: number): number {
  return tTable[Math.max(1, Math.floor(freedom)) - 1] ?? 1.96 + 2.6 / freedom;
}
