import { readFileSync } from "node:fs";

const { order, unroll, tile } = JSON.parse(readFileSync(new URL("tuning.json", import.meta.url), "utf8"));

/** The product of two n × n matrices, each a Float64Array of rows. */
export function multiply(a, b, n) {
  const product = new Float64Array(n * n);
  // Reading b down its columns misses the cache. A transposed copy is read along its rows.
  const [other, across, along] = order === "row" ? [transpose(b, n), n, 1] : [b, 1, n];
  const dot = { 1: dotByOne, 2: dotByTwo, 4: dotByFour }[unroll];
  for (let from = 0; from < n; from += tile) {
    for (let row = 0; row < n; row++) {
      for (let column = from; column < Math.min(from + tile, n); column++) {
        product[row * n + column] = dot(a, row * n, other, column * across, along, n);
      }
    }
  }
  return product;
}

function transpose(matrix, n) {
  return matrix.map((_, at) => matrix[(at % n) * n + Math.floor(at / n)]);
}

function dotByOne(a, i, b, j, step, n) {
  let sum = 0;
  for (const end = i + n; i < end; i++, j += step) sum += a[i] * b[j];
  return sum;
}

function dotByTwo(a, i, b, j, step, n) {
  let sum = 0;
  for (; n >= 2; n -= 2, i += 2, j += 2 * step) sum += a[i] * b[j] + a[i + 1] * b[j + step];
  return sum + dotByOne(a, i, b, j, step, n);
}

function dotByFour(a, i, b, j, step, n) {
  let sum = 0;
  for (; n >= 4; n -= 4, i += 4, j += 4 * step) {
    sum += a[i] * b[j] + a[i + 1] * b[j + step] + (a[i + 2] * b[j + 2 * step] + a[i + 3] * b[j + 3 * step]);
  }
  return sum + dotByOne(a, i, b, j, step, n);
}
