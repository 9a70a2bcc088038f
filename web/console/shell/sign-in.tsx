import type { JSX } from "preact";
import { signedOut } from "../hub/request.ts";
import { signIn, signInProblem } from "../hub/session.ts";
import { Button } from "../parts/button.tsx";
import { Problem } from "../parts/notes.tsx";
import mark from "./mark.svg";

export function SignIn(): JSX.Element {
  return (
    <main class="sign-in">
      <img src={mark} alt="" width={40} height={40} />
      <h1>Sign in to Kapso</h1>
      <Problem text={signInProblem.value} />
      {signedOut.value ? (
        <p>
          Type <code>/kapso console</code> in Slack or Discord, and open the link that you are sent. At the hub,{" "}
          <code>kapso serve</code> prints one when it starts. A link works once.
        </p>
      ) : (
        <Button onPress={signIn}>Try again</Button>
      )}
    </main>
  );
}
