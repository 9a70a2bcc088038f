name: node-speed
version: 1.0.0
description: Speeds up Node code without changing its behaviour
verifier: node "$KAPSO_HARNESS/verify.mjs"
