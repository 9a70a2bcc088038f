import { CircleCheck } from "lucide-preact";
import type { JSX } from "preact";
import { Link } from "wouter-preact";
import type { Fleet } from "../../../src/views/api-shapes.ts";
import { Deck } from "../deck/deck.tsx";
import { useStack } from "../deck/use-stack.ts";
import { Headline } from "../fleet/headline.tsx";
import { EveryoneSwitch } from "../parts/everyone-switch.tsx";
import { Empty } from "../parts/notes.tsx";
import { Page } from "../parts/page.tsx";
import { ReviewQueue } from "./review-queue.tsx";
import { Stopped } from "./stopped.tsx";

export function NeedsYouPage({ fleet }: { fleet: Fleet }): JSX.Element {
  const stack = useStack();
  const nothing = (
    <Empty icon={CircleCheck} title="Nothing needs you">
      <p>When an agent needs a key, a file or a decision, its card appears here.</p>
      {fleet.campaigns.length === 0 && <Link href="/fleet">Start a campaign</Link>}
    </Empty>
  );
  return (
    <Page title="Needs you" lead={<Headline fleet={fleet} />} tools={<EveryoneSwitch />}>
      <Deck stack={stack} empty={nothing} />
      <Stopped rows={fleet.stopped} total={fleet.headline.stopped} stack={stack} />
      <ReviewQueue />
    </Page>
  );
}
