import { expect, test } from "vitest";
import { priority } from "../../app/hub/priority.ts";

test("other work waits for what is urgent, but is not held for ever by a rush that never ends", async () => {
  const { urgently, giveWay } = priority();
  const done: string[] = [];
  const turn = () => new Promise((resolve) => setImmediate(resolve));

  await Promise.all([urgently(() => turn().then(() => done.push("reply"))), giveWay().then(() => done.push("card"))]);
  urgently(() => new Promise(() => {}));
  await Promise.all(["second card", "third card"].map((name) => giveWay().then(() => done.push(name))));

  expect(done).toEqual(["reply", "card", "second card", "third card"]);
});
