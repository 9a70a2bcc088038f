/** Small whole numbers, so that a product is exact in whatever order it is summed. */
export function randomMatrix(n) {
  return Float64Array.from({ length: n * n }, () => Math.floor(Math.random() * 19) - 9);
}

/** Freivalds' check: a·(b·v) must equal product·v. It takes n² steps, where the product took n³. */
export function assertProduct(a, b, product, n) {
  const times = (matrix, vector) =>
    vector.map((_, row) => vector.reduce((sum, value, column) => sum + matrix[row * n + column] * value, 0));
  const vector = Array.from({ length: n }, () => Math.ceil(Math.random() * 1e6));
  if (times(a, times(b, vector)).join() !== times(product, vector).join()) {
    throw new Error(`The ${n} × ${n} product is wrong.`);
  }
}
