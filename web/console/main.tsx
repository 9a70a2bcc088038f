import { render } from "preact";
import { signIn } from "./hub/session.ts";
import { App } from "./shell/app.tsx";

render(<App />, document.body);
signIn();
// A link that is pasted into an open tab changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#code=") && signIn());
