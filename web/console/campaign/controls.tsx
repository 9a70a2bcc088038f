import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import type { Action, Job, JobActed, PullRequest } from "../../../src/views/api-shapes.ts";
import { send } from "../hub/request.ts";
import { Button, ExternalLink } from "../parts/button.tsx";
import { Confirm } from "../parts/confirm.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Said } from "../parts/notes.tsx";
import { campaignPath } from "../parts/places.ts";
import { useSending } from "../parts/use-sending.ts";

/** Stop, resume, open a pull request: what this person may do with the campaign as a whole. */
export function Controls({ job: { status, actions } }: { job: Job }): JSX.Element {
  const [, go] = useLocation();
  const { busy, outcome, attempt } = useSending();
  const [asking, setAsking] = useState<Action | null>(null);
  const [pullRequest, setPullRequest] = useState<string | null>(null);
  const cancel = (): void => setAsking(null);

  async function perform(action: Action): Promise<string> {
    cancel();
    const answer = await send<JobActed | PullRequest>(action);
    if ("url" in answer) setPullRequest(answer.url);
    else if (answer.id !== status.id) go(campaignPath(answer.id));
    return answer.said;
  }
  const run = (action: Action): unknown => attempt(() => perform(action));

  return (
    <>
      {pullRequest && <ExternalLink url={pullRequest}>See the pull request</ExternalLink>}
      {actions.map(
        (action) =>
          !action.input && (
            <Button
              key={action.label}
              look={action.style ?? undefined}
              off={busy}
              onPress={() => (action.confirm ? setAsking(action) : run(action))}
            >
              {action.label}
            </Button>
          ),
      )}
      <Said outcome={outcome} />
      {asking && (
        <Dialog title={`${asking.label}: ${status.id}`} onClose={cancel}>
          <Confirm
            question={asking.confirm}
            confirmLabel={asking.label}
            off={busy}
            onYes={() => run(asking)}
            onNo={cancel}
          />
        </Dialog>
      )}
    </>
  );
}
