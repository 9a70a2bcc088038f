import { memoryStores } from "../support/memory-stores.ts";
import { storeContract } from "./contract.ts";

storeContract(async () => memoryStores());
