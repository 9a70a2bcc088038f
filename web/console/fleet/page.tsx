import { Sprout } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import type { Fleet, JobActed, Projects } from "../../../src/views/api-shapes.ts";
import { Deck } from "../deck/deck.tsx";
import { useStack } from "../deck/use-stack.ts";
import { request } from "../hub/request.ts";
import { useAnswer } from "../hub/use-answer.ts";
import { Button } from "../parts/button.tsx";
import { EveryoneSwitch } from "../parts/everyone-switch.tsx";
import { Empty, Said } from "../parts/notes.tsx";
import { Page, Section } from "../parts/page.tsx";
import { campaignPath } from "../parts/places.ts";
import { useSending } from "../parts/use-sending.ts";
import { Campaigns } from "./campaigns.tsx";
import { Headline } from "./headline.tsx";
import { NewCampaign } from "./new-campaign.tsx";
import { Workers } from "./workers.tsx";

export function FleetPage({ fleet }: { fleet: Fleet }): JSX.Element {
  const stack = useStack();
  const [, go] = useLocation();
  const { projects = [], example = false } = useAnswer<Projects>("/api/projects").answer ?? {};
  const [starting, setStarting] = useState(false);
  const { busy, outcome, attempt } = useSending();

  async function start(build: object): Promise<string> {
    const { id, said } = await request<JobActed>("/api/jobs", "POST", build);
    go(campaignPath(id));
    return said;
  }

  const tools = (
    <>
      <EveryoneSwitch />
      {projects.length > 0 && (
        <Button look="primary" hotkey="n" onPress={() => setStarting(true)}>
          New campaign
        </Button>
      )}
    </>
  );
  const noCampaigns = (
    <Empty icon={Sprout} title="No campaigns yet">
      {example ? (
        <>
          <p>The example improves a small churn model, and stops once to ask you for a file.</p>
          <Button off={busy} onPress={() => attempt(() => start({ example: true }))}>
            Run the example
          </Button>
          <Said outcome={outcome} />
        </>
      ) : (
        <p>
          One begins with <code>/kapso build</code> in chat, and appears here.
        </p>
      )}
    </Empty>
  );
  return (
    <Page title="Fleet" lead={<Headline fleet={fleet} />} tools={tools}>
      <Deck stack={stack} />
      <Section title="Campaigns">
        <Campaigns latest={fleet.campaigns} empty={noCampaigns} />
      </Section>
      <Workers fleet={fleet} />
      {starting && <NewCampaign projects={projects} start={start} onClose={() => setStarting(false)} />}
    </Page>
  );
}
