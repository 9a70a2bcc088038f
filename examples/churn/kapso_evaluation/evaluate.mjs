import { train } from "../model.mjs";
import { auc } from "./auc.mjs";
import { readCsv } from "./csv.mjs";

const predict = train(readCsv(new URL("../data/train.csv", import.meta.url)));
const customers = readCsv(new URL("test.csv", import.meta.url));
console.log(`score: ${auc(predict, customers).toFixed(4)}`);
