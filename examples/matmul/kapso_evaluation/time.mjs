import { multiply } from "../multiply.mjs";
import { assertProduct, randomMatrix } from "./matrices.mjs";

const n = 512;
const a = randomMatrix(n);
const b = randomMatrix(n);
const start = performance.now();
const product = multiply(a, b, n);
const elapsed = performance.now() - start;

assertProduct(a, b, product, n);
console.log(`score: ${elapsed.toFixed(2)} ms`);
