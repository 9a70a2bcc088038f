import { multiply } from "../multiply.mjs";
import { assertProduct, randomMatrix } from "./matrices.mjs";

for (const n of [1, 2, 7, 64, 131]) {
  const a = randomMatrix(n);
  const b = randomMatrix(n);
  assertProduct(a, b, multiply(a, b, n), n);
}
